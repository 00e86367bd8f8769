"""Requests to one host, one at a time: its token, its rate limits, retries and redirects."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from prsearch.forges.errors import ForgeError, MissingError, RefusedError, ServerError, TooSlowError
from prsearch.forges.tokens import Token, how_to_give_a_token

MAX_REPLY_BYTES = 200_000_000
MAX_REDIRECTS = 5
MAX_WAIT_SECONDS = 7200
TIMEOUT = httpx.Timeout(60, connect=15)
RETRY_SECONDS = (1, 4, 15, 60)
LIMIT_SECONDS = (60, 120, 240, 480, 960)  # when a limit does not say how long it lasts

Wait = Callable[[float, str], None]  # lets this many seconds pass, for this reason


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


class Client:
    """It speaks to the origin of `api` alone, so no reply can lead its token anywhere else."""

    def __init__(
        self,
        host: str,
        api: str,
        token: Token | None,
        wait: Wait,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        self.host = host
        self.token = token
        self.wait = wait
        self.now = datetime.now(UTC)  # by the forge's clock, at its latest reply
        self.requests = 0
        self.hourly_limit: int | None = None
        self._has_answered = False
        self._spent_until: dict[str, int] = {}  # REST and GraphQL have a budget each
        headers = {
            "Accept": "application/vnd.github+json, application/json",
            "User-Agent": "prsearch",
            "X-GitHub-Api-Version": "2022-11-28",  # the next one has no merge_commit_sha
            **({"Authorization": f"token {token.secret}"} if token else {}),
        }
        try:
            self._api = httpx.URL(api)
            # Without TLS, a proxy named in the environment would read the token.
            may_use_proxy = self._api.scheme == "https" or not token
            self._http = httpx.Client(
                headers=headers, timeout=TIMEOUT, transport=transport, trust_env=may_use_proxy
            )
        except (httpx.InvalidURL, ValueError, ImportError, OSError) as error:
            raise ForgeError(
                f"cannot connect to {api} ({type(error).__name__}); check that address, "
                "and the variables HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE"
            ) from None

    def close(self) -> None:
        self._http.close()

    def get(
        self, url: str, params: Mapping[str, str | int] | None = None, *, can_shrink: bool = False
    ) -> Reply:
        """With `can_shrink`, a timeout raises `TooSlowError` at once and is not retried."""
        address = httpx.URL(url, params=params) if params else httpx.URL(url)
        return self._request("GET", address, None, can_shrink)

    def post(self, url: str, body: object, *, can_shrink: bool = False) -> Reply:
        return self._request("POST", httpx.URL(url), body, can_shrink)

    def quote(self, message: str) -> str:
        """A forge's own words, fit to be shown and kept."""
        if self.token:
            message = message.replace(self.token.secret, "[token]")
        return " ".join(message.split())[:300]

    def _request(self, method: str, url: httpx.URL, body: object, can_shrink: bool) -> Reply:
        # Behind a proxy, a forge's links name its public address and not the one that we use.
        url = self._api.copy_with(raw_path=url.raw_path)
        # An address that has never sent JSON is more likely wrong than briefly down.
        retries = iter(RETRY_SECONDS if self._has_answered else RETRY_SECONDS[:1])
        limits = iter(LIMIT_SECONDS)
        while True:
            self._wait_for_budget(method)
            try:
                reply = self._exchange(method, url, body)
                if not reply.is_rate_limited:
                    return self._checked(reply, url)
            except (ServerError, httpx.RequestError) as error:
                self._wait_to_retry(error, next(retries, None), can_shrink)
            else:
                self._wait_out_limit(reply, method, next(limits, None))

    def _exchange(self, method: str, url: httpx.URL, body: object) -> Reply:
        for _ in range(MAX_REDIRECTS):
            reply = self._send(method, url, body)
            if reply.status not in (301, 302, 307, 308) or "location" not in reply.headers:
                return reply
            url = url.join(reply.headers["location"])
            if (url.scheme, url.netloc) != (self._api.scheme, self._api.netloc):
                elsewhere = self.quote(f"{url.scheme}://{url.netloc.decode()}")
                raise ForgeError(
                    f"{self.host} redirects to {elsewhere}, and a sync never leaves its host; "
                    "if the repository has moved, sync it by its new URL"
                )
        raise ForgeError(f"{self.host} redirects in a circle")

    def _send(self, method: str, url: httpx.URL, body: object) -> Reply:
        self.requests += 1
        content = bytearray()
        with self._http.stream(method, url, json=body) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_REPLY_BYTES:
                    raise ForgeError(f"{self.host} sent a reply of over {MAX_REPLY_BYTES:,} bytes")
        links = {str(relation): link["url"] for relation, link in response.links.items()}
        reply = Reply(response.status_code, response.headers, _decode(content), links)
        self._has_answered |= reply.body is not None
        self.now = _http_date(reply.headers.get("date")) or datetime.now(UTC)
        self.hourly_limit = reply.number("x-ratelimit-limit") or self.hourly_limit
        if reply.number("x-ratelimit-remaining") == 0 and (
            end := reply.number("x-ratelimit-reset")
        ):
            self._spent_until[method] = end
        return reply

    def _checked(self, reply: Reply, url: httpx.URL) -> Reply:
        if reply.status == 200 and reply.body is not None:
            return reply
        said = f"{self.host} answered {reply.status} to {url.path}"
        if reply.status == 200:
            raise ServerError(f"{said}, but not in JSON")
        if reply.message:
            said += f" ({self.quote(reply.message)})"
        if reply.status in (401, 403):
            raise ForgeError(f"{said}; {self.advice_on_access(reply.status)}")
        if reply.status in (404, 410):
            raise MissingError(said)
        if reply.status in (502, 504):
            raise TooSlowError(said)
        raise (ServerError if reply.status >= 500 else RefusedError)(said)

    def advice_on_access(self, status: int) -> str:
        if not self.token:
            return f"it needs a token: {how_to_give_a_token(self.host)}"
        if status == 401:
            return f"the token from {self.token.origin} is wrong or has expired; make a new one"
        return f"let the token from {self.token.origin} read the repository, its issues and pulls"

    def _wait_to_retry(self, error: Exception, seconds: int | None, can_shrink: bool) -> None:
        if isinstance(error, httpx.ReadTimeout):
            error = TooSlowError(f"{self.host} did not answer in time")
        elif isinstance(error, httpx.RemoteProtocolError | httpx.ReadError) and can_shrink:
            error = ServerError(f"{self.host} broke off its reply")  # a smaller batch may do
        elif isinstance(error, httpx.RequestError):
            cause = self.quote(str(error))
            error = ForgeError(
                f"cannot reach {self.host}: {cause}; check the network and its address"
            )
        if seconds is None or (can_shrink and isinstance(error, TooSlowError)):
            raise error from None
        self.wait(seconds, str(error))

    def _wait_for_budget(self, method: str) -> None:
        if (end := self._spent_until.pop(method, None)) is not None:
            seconds = min(max(end - self.now.timestamp(), 0) + 1, MAX_WAIT_SECONDS)
            self.wait(seconds, f"the hourly rate limit of {self.host} is used up")

    def _wait_out_limit(self, reply: Reply, method: str, fallback: int | None) -> None:
        reason = f"{self.host} asks for a pause"
        if fallback is None:
            raise ForgeError(f"{self.host} keeps refusing for its rate limit; try again later")
        if (seconds := reply.number("retry-after")) is not None:
            self.wait(min(max(seconds, 1), MAX_WAIT_SECONDS), reason)
        elif self._spent_until.get(method, 0) <= self.now.timestamp():
            self.wait(fallback, reason)


def _decode(content: bytearray) -> Any:
    """Half an emoji or a stray byte in one comment must not cost the whole page."""
    try:
        loose = json.loads(content.decode(errors="replace"))
        if loose is None:
            return []  # how Gitea writes some empty lists
        return json.loads(json.dumps(loose, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return None


def _http_date(header: str | None) -> datetime | None:
    try:
        return parsedate_to_datetime(header or "").replace(tzinfo=UTC)
    except ValueError:
        return None
