"""What a forge answered, read within bounds on its size, nesting and time."""

import json
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from prsearch.forges.errors import RefusedError, TooLargeError

MAX_BYTES = 64_000_000  # unpacked
MAX_DEPTH = 64
MAX_SECONDS = 300
# httpx unpacks each piece whole before its size can be seen, and gzip grows it 1,000-fold at most.
ENCODING = "gzip"


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: Any  # None when it is not JSON
    links: dict[str, str]  # by relation

    def number(self, header: str) -> int | None:
        value = self.headers.get(header, "")
        return int(value) if value.isdecimal() and len(value) < 20 else None

    @property
    def date(self) -> datetime | None:
        try:
            return parsedate_to_datetime(self.headers.get("date", "")).replace(tzinfo=UTC)
        except ValueError:
            return None

    @property
    def errors(self) -> list[dict[str, Any]]:
        errors = self.body.get("errors") if isinstance(self.body, dict) else None
        return [e for e in errors if isinstance(e, dict)] if isinstance(errors, list) else []

    @property
    def message(self) -> str:
        sayers = [self.body, *self.errors] if isinstance(self.body, dict) else []
        return next((str(one["message"]) for one in sayers if one.get("message")), "")

    @property
    def is_rate_limited(self) -> bool:
        if self.status == 200:  # GraphQL
            return any(e.get("type") in ("RATE_LIMITED", "RATE_LIMIT") for e in self.errors) or (
                bool(self.errors) and "rate limit" in self.message.lower()
            )
        return self.status == 429 or (
            self.status == 403
            and (
                "retry-after" in self.headers
                or self.number("x-ratelimit-remaining") == 0
                or "rate limit" in self.message.lower()
            )
        )


def read_reply(response: httpx.Response, host: str) -> Reply:
    if response.headers.get("content-encoding", ENCODING).lower() not in (ENCODING, "identity"):
        raise RefusedError(f"{host} sent a reply that is packed with other than {ENCODING}")
    content, deadline = bytearray(), time.monotonic() + MAX_SECONDS
    for piece in response.iter_bytes():
        content += piece
        if len(content) > MAX_BYTES:
            raise TooLargeError(f"{host} sent a reply of over {MAX_BYTES:,} bytes")
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("the reply only trickles")
    try:
        body = _decode(content)
    except RecursionError:
        raise RefusedError(f"{host} sent JSON that is nested over {MAX_DEPTH} deep") from None
    links = {str(relation): link["url"] for relation, link in response.links.items()}
    return Reply(response.status_code, response.headers, body, links)


def _decode(content: bytearray) -> Any:
    """Half an emoji or a stray byte in one comment must not cost the whole page."""
    try:
        loose = json.loads(content.decode(errors="replace"))
    except ValueError:
        return None
    return [] if loose is None else _mended(loose, MAX_DEPTH)  # Gitea writes some lists as null


def _mended(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if not isinstance(value, list | dict):
        return value
    if not depth:
        raise RecursionError
    if isinstance(value, list):
        return [_mended(item, depth - 1) for item in value]
    return {_mended(key, 0): _mended(item, depth - 1) for key, item in value.items()}
