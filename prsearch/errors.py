"""Failures that a user can act on. They are shown as a message, never as a traceback."""


class PrsearchError(Exception):
    """Something failed, and the message says what to do about it."""


class ConfigError(PrsearchError):
    """The configuration file cannot be used."""


class InputError(PrsearchError):
    """A file is broken, of no known format, or past a limit."""


class QueryError(PrsearchError):
    """A query is refused. `span` is the place in it that is at fault, if there is one."""

    def __init__(self, message: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.span = span


class NotFoundError(PrsearchError):
    """No single pull request or source goes by that name."""


class UnavailableError(PrsearchError):
    """The index cannot answer: it is damaged, from a newer version, or out of reach."""


class NoIndexError(UnavailableError):
    """Nothing has been indexed in this data folder."""


class DamagedError(UnavailableError):
    """The store or the index, or a record in one of them, cannot be read."""


class OutdatedError(UnavailableError):
    """The data folder or its index was made by an earlier version, and needs an upgrade."""


class BusyError(PrsearchError):
    """Another process is writing to this data folder."""
