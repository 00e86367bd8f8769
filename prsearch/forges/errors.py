"""The ways in which a forge fails, by what can be done about each."""

from collections.abc import Iterator
from contextlib import contextmanager

from httpx import InvalidURL

from prsearch.errors import PrsearchError


class ForgeError(PrsearchError):
    """The sync cannot go on."""


class MissingError(ForgeError):
    """There is no such thing, or the token may not see it."""


class RefusedError(ForgeError):
    """The forge will not take this request as it is."""


class ServerError(ForgeError):
    """The forge keeps failing on this request, though it may answer others."""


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
