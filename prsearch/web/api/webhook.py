"""POST /webhook: a forge says that a pull request changed, and the background sync refetches it.

Nothing of a delivery is indexed, so one that is replayed or out of order does no harm.
"""

import hashlib
import hmac
import os
from typing import Annotated
from urllib.parse import unquote_to_bytes

import msgspec
from flask import Blueprint, request
from msgspec import Meta, Struct

from prsearch.errors import ConfigError
from prsearch.forges.address import parse_address
from prsearch.ingest.sync.inbox import Inbox
from prsearch.web.context import current_config

_SIGNATURE_HEADERS = ("X-Hub-Signature-256", "X-Forgejo-Signature", "X-Gitea-Signature")

blueprint = Blueprint("webhook", __name__)


class _Subject(Struct):
    number: Annotated[int, Meta(gt=0, lt=2**31)]
    pull_request: dict[str, object] | None = None  # set when an issue is a pull request


class _Repository(Struct):
    html_url: str


class _Delivery(Struct):
    repository: _Repository | None = None
    pull_request: _Subject | None = None
    issue: _Subject | None = None

    @property
    def number(self) -> int | None:
        if self.pull_request:
            return self.pull_request.number
        return self.issue.number if self.issue and self.issue.pull_request is not None else None


@blueprint.post("/webhook")
def receive() -> tuple[dict[str, object], int]:
    config = current_config()
    secret = os.environ.get(config.sync.webhook_secret_env, "").strip()
    if not secret:
        return {"error": "The webhook is off: see webhook_secret_env in [sync]."}, 404
    body = request.get_data()
    payload = _payload(body)
    # Of a form, GitHub signs the body and Gitea the JSON inside it.
    if not _is_signed(body, secret) and not _is_signed(payload, secret):
        return {"error": "The signature is missing, or made with another secret."}, 401
    try:
        delivery = msgspec.json.decode(payload, type=_Delivery)
        if delivery.repository is None:  # an organisation's ping
            return {"queued": None}, 200
        address = parse_address(delivery.repository.html_url, config.sync)
    except (msgspec.DecodeError, UnicodeError, RecursionError, ConfigError) as error:
        return {"error": f"This is no delivery from a forge: {error}"}, 400
    if address.key not in {parse_address(repo, config.sync).key for repo in config.sync.repos}:
        return {"error": f"{address.source} is not among the repos in [sync]."}, 403
    if delivery.number is None:
        return {"queued": None}, 200
    Inbox(config.index, address).add(delivery.number)
    return {"queued": delivery.number}, 202


def _is_signed(body: bytes, secret: str) -> bool:
    expected = hmac.new(os.fsencode(secret), body, hashlib.sha256).hexdigest()
    given = next(filter(None, map(request.headers.get, _SIGNATURE_HEADERS)), "")
    return hmac.compare_digest(given.removeprefix("sha256=").encode(), expected.encode())


def _payload(body: bytes) -> bytes:
    """The JSON of a delivery, which may come as a form of one field."""
    if not body.startswith(b"payload="):
        return body
    return unquote_to_bytes(body.removeprefix(b"payload=").partition(b"&")[0].replace(b"+", b" "))
