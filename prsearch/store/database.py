"""The SQLite file: opening it, its migrations, its transactions and its failures.

A change of the tables is a new file in migrations/, numbered with the format that it leads to. A
released migration never changes.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from prsearch.errors import DamagedError, NoIndexError, OutdatedError, UnavailableError

STORE_FILE = "store.sqlite"
MIGRATIONS = {
    int(file.name.partition("_")[0]): file
    for file in Path(__file__).with_name("migrations").glob("*.sql")
}
FORMAT = max(MIGRATIONS)
SALVAGE = "restore it from a backup, or let `prsearch rebuild` save what it can"
REPLACE = (
    "restore it from a backup, or move it away and run `prsearch rebuild`, "
    "which saves what the index holds"
)

_POSSIBLE_FORMATS = range(1, 100)  # any other number in the header is damage
_CANNOT_WRITE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR)
_SETTINGS = (
    "foreign_keys = ON",
    "synchronous = FULL",  # the index must never be ahead of what survives a power cut
    "cache_size = -262144",  # KiB at most; it holds the keys of a million records
    "journal_size_limit = 16777216",
    "temp_store = MEMORY",
)


def missing(folder: Path) -> NoIndexError:
    return NoIndexError(f"nothing is indexed in {folder}; run `prsearch index PATH` first")


@contextmanager
def open_for_writing(folder: Path) -> Iterator[sqlite3.Connection]:
    """Make the store, or bring it up to the current format. The caller holds the folder's lock."""
    with explained(folder), closing(_connect(folder)) as connection:
        found = read_format(connection, folder)
        if not found:
            connection.executescript("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL;")
        for number in sorted(MIGRATIONS)[found:]:
            _migrate(connection, number)
        for setting in _SETTINGS:  # last, since the size of the cache is reckoned in pages
            connection.execute(f"PRAGMA {setting}")
        yield connection


@contextmanager
def open_for_reading(folder: Path) -> Iterator[sqlite3.Connection]:
    """It needs no lock, and works in a read-only folder or on a full disk."""
    if not (folder / STORE_FILE).exists():
        raise missing(folder)
    with explained(folder), ExitStack() as stack:
        try:
            connection = stack.enter_context(closing(_connect(folder)))
            found = read_format(connection, folder)
        except sqlite3.OperationalError as error:
            if _code(error) not in _CANNOT_WRITE:
                raise
            # A reader of a WAL journal writes a file beside it. Where it cannot, nor can a writer.
            connection = stack.enter_context(closing(_connect(folder, "?immutable=1")))
            found = read_format(connection, folder)
        if not found:
            raise missing(folder)
        if found < max(MIGRATIONS):
            raise OutdatedError(
                f"{folder} was written by an earlier prsearch; `prsearch index` upgrades it"
            )
        yield connection


def _connect(folder: Path, options: str = "") -> sqlite3.Connection:
    address = (folder / STORE_FILE).absolute().as_uri() + options
    return sqlite3.connect(
        address, timeout=30, isolation_level=None, check_same_thread=False, uri=True
    )


def _migrate(connection: sqlite3.Connection, number: int) -> None:
    """One transaction, so that a kill leaves the store in this format or the one before."""
    script = MIGRATIONS[number].read_text("utf-8")
    connection.executescript(f"BEGIN; {script}\nPRAGMA user_version = {number}; COMMIT;")


def read_format(connection: sqlite3.Connection, folder: Path) -> int:
    """Zero for a store that has no tables yet. A newer format is refused."""
    if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        return 0
    found: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if found not in _POSSIBLE_FORMATS:
        raise DamagedError(f"{folder / STORE_FILE}: its header is damaged; {SALVAGE}")
    if found > max(MIGRATIONS):
        raise UnavailableError(
            f"{folder} was written by a newer prsearch (store format {found}, and this "
            f"one reads {FORMAT}); upgrade prsearch, or use another data folder"
        )
    return found


def first_fault(connection: sqlite3.Connection) -> str | None:
    """What SQLite finds wrong with the file, having read all of it."""
    query = "SELECT CAST(integrity_check AS BLOB) FROM pragma_integrity_check LIMIT 1"
    verdict: bytes = connection.execute(query).fetchone()[0]
    return None if verdict == b"ok" else verdict.decode(errors="replace").splitlines()[-1]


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
def explained(folder: Path) -> Iterator[None]:
    """Turn SQLite's failures into messages that say what to do."""
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise  # our own mistakes, which no user can act on
    except sqlite3.DatabaseError as error:
        failure = f"{folder / STORE_FILE}: {error}"
        if _code(error) == sqlite3.SQLITE_NOTADB or str(error) == "unsupported file format":
            raise DamagedError(f"{failure}; {REPLACE}") from None
        # An error without a code is Python's own, on text that does not decode.
        if _code(error) in (sqlite3.SQLITE_CORRUPT, 0):
            raise DamagedError(f"{failure}; {SALVAGE}") from None
        raise UnavailableError(
            f"{failure}; see that the disk has room and the folder is writable, then run again"
        ) from None


def _code(error: sqlite3.Error) -> int:
    """The primary result code; the higher bits only refine it."""
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
