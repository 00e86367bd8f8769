"""The ways in which a forge fails, by what can be done about each."""

from collections.abc import Iterator
from contextlib import contextmanager

from httpx import InvalidURL

from prsearch.errors import PrsearchError


class ForgeError(PrsearchError):
    """The sync cannot go on."""


class BadTokenError(ForgeError):
    """The forge does not know the token. GitHub now and then says so of a valid one."""


class DeniedError(ForgeError):
    """The token lacks a permission, or there is none."""


class RequestError(ForgeError):
    """One request failed, and others may still succeed."""


class MissingError(RequestError):
    """There is no such thing, or the token may not see it."""


class RefusedError(RequestError):
    """The forge will not take this request as it is."""


class TooLargeError(RefusedError):
    """The reply is larger than we take."""


class ServerError(RequestError):
    """The forge keeps failing on this request."""


class TooSlowError(ServerError):
    """The forge timed out, and may manage a smaller page."""


@contextmanager
def expecting_api(host: str) -> Iterator[None]:
    """Around the reading of replies: whatever answers at an address may send any JSON at all."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError, InvalidURL) as error:
        raise ForgeError(
            f"{host} sent a reply that does not fit its API ({type(error).__name__}); "
            "check its `kind` and `api` under [[sync.hosts]] in config.toml"
        ) from error
