"""The SQLite file: its format, its transactions, and the lock that admits one writer."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from prsearch.errors import BusyError, NoIndexError, UnavailableError

FORMAT = 1  # of the whole data folder: it also goes up when the format of the index does
STORE_FILE = "store.sqlite"
LOCK_FILE = "writer.lock"
RESTORE = "restore it from a backup, or move it away, index the sources and run `prsearch rebuild`"

_SETTINGS = (
    "foreign_keys = ON",
    "synchronous = FULL",  # the index must never be ahead of what survives a power cut
    "cache_size = -262144",  # KiB at most; it holds the keys of a million records
    "journal_size_limit = 16777216",
    "temp_store = MEMORY",
)


def connect(folder: Path, *, create: bool) -> sqlite3.Connection:
    """Open the store of a data folder. Only the holder of the lock may `create` it."""
    file = folder / STORE_FILE
    if not create and not file.exists():
        raise missing(folder)
    with explained(folder):
        connection = sqlite3.connect(
            file, timeout=30, isolation_level=None, check_same_thread=False
        )
        try:
            version = read_format(connection, folder)
            if not version and not create:
                raise missing(folder)
            if not version:
                _lay_out(connection)
            # After the layout, since the size of the cache is reckoned in pages.
            for setting in _SETTINGS:
                connection.execute(f"PRAGMA {setting}")
        except BaseException:
            connection.close()
            raise
    return connection


def missing(folder: Path) -> NoIndexError:
    return NoIndexError(f"nothing is indexed in {folder}; run `prsearch index PATH` first")


def read_format(connection: sqlite3.Connection, folder: Path) -> int:
    """Zero for a store that is not laid out yet. A newer format is refused."""
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise UnavailableError(
            f"{folder} was written by a newer prsearch (store format {version}, and this "
            f"one reads {FORMAT}); upgrade prsearch, or use another data folder"
        )
    return version


def first_fault(connection: sqlite3.Connection) -> str | None:
    """What SQLite finds wrong with the file, having read all of it."""
    query = "SELECT CAST(integrity_check AS BLOB) FROM pragma_integrity_check LIMIT 1"
    verdict: bytes = connection.execute(query).fetchone()[0]
    return None if verdict == b"ok" else verdict.decode(errors="replace").splitlines()[-1]


def _lay_out(connection: sqlite3.Connection) -> None:
    schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
    connection.executescript(f"""
        PRAGMA page_size = 8192;
        PRAGMA journal_mode = WAL;
        BEGIN;
        {schema}
        INSERT INTO state (identity) VALUES ('{os.urandom(8).hex()}');
        PRAGMA user_version = {FORMAT};
        COMMIT;
    """)


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """All of the changes or none. Inside another transaction it is a part of that one."""
    if connection.in_transaction:
        yield
        return
    connection.execute("BEGIN")
    try:
        yield
        connection.commit()
    except BaseException:
        connection.rollback()
        raise


@contextmanager
def locked(folder: Path, wait: float) -> Iterator[None]:
    """Be the only writer of a data folder, after waiting up to `wait` seconds for another.

    SQLite's lock on an empty file works on every system, holds between threads too, and ends with
    its process. A locking library would be the slowest import of a run that finds nothing to do.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with explained(folder):
        lock = sqlite3.connect(folder / LOCK_FILE, timeout=wait, check_same_thread=False)
    with closing(lock):
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN IMMEDIATE")
        except sqlite3.DatabaseError as error:
            if _code(error) != sqlite3.SQLITE_BUSY:
                raise UnavailableError(f"cannot lock {folder / LOCK_FILE}: {error}") from None
            raise BusyError(
                f"another prsearch is writing to {folder}; try again when it has finished"
            ) from None
        yield


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn SQLite's failures into messages that say what to do."""
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise  # our own mistakes, which no user can act on
    except sqlite3.DatabaseError as error:
        if _code(error) == sqlite3.SQLITE_NOTADB:
            advice = RESTORE
        elif is_damage(error):
            advice = "restore it from a backup, or let `prsearch rebuild` save what it can"
        else:
            advice = "see that the disk has room and the folder is writable, then run again"
        raise UnavailableError(f"{folder / STORE_FILE}: {error}; {advice}") from None


def is_damage(error: sqlite3.DatabaseError) -> bool:
    # An error without a code is Python's own, on text that does not decode.
    return _code(error) in (sqlite3.SQLITE_CORRUPT, 0)


def _code(error: sqlite3.Error) -> int:
    """The primary result code; the higher bits only refine it."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
