"""Copy what can still be read of a store that SQLite finds damaged."""

import contextlib
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from prsearch.errors import UnavailableError
from prsearch.model import Record
from prsearch.store import database
from prsearch.store.entries import Entry, unpack
from prsearch.store.sources import File
from prsearch.store.store import WritableStore

DAMAGED_FILE = "store.damaged.sqlite"
_LAST_ROWID = 1 << 62
_GARBLED = (sqlite3.IntegrityError, UnavailableError, ValueError, TypeError)


def salvage(folder: Path, pack: Callable[[Record], Entry]) -> Path | None:
    """If the store is damaged, put a sound one in its place and return where the old one is kept.

    The caller holds the lock, and has the store closed.
    """
    file, scratch = folder / database.STORE_FILE, folder / "salvage"
    if not file.exists():
        return None
    try:
        with database.explained(folder), closing(sqlite3.connect(file)) as old:
            if not _is_damaged(old):
                return None
            old.execute("PRAGMA writable_schema = ON")  # lets a file that is cut short be read
            database.read_format(old, folder)
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            with WritableStore.make(scratch) as new, new.transaction():
                _copy_records(old, new, pack)
                _copy_mirror(old, new.connection)
                if not new.sources():
                    raise UnavailableError(f"{file} is damaged; {database.RESTORE}")
        # Copied rather than moved, so that a kill at any point leaves a store in place.
        shutil.copyfile(file, folder / DAMAGED_FILE)
        with contextlib.suppress(FileNotFoundError):
            Path(f"{file}-wal").replace(folder / f"{DAMAGED_FILE}-wal")
        Path(f"{file}-shm").unlink(missing_ok=True)
        (scratch / database.STORE_FILE).replace(file)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return folder / DAMAGED_FILE


def _is_damaged(connection: sqlite3.Connection) -> bool:
    try:
        return database.first_fault(connection) is not None
    except sqlite3.DatabaseError as error:
        if database.is_damage(error):
            return True
        raise


def _copy_records(
    old: sqlite3.Connection, new: WritableStore, pack: Callable[[Record], Entry]
) -> None:
    """Only what was read is copied. The groups, links and counts are worked out again."""
    sources, files = {}, dict[int, File]()
    for id_, name, kind, path, repo in _rows(old, "sources", "id, name, kind, path, repo"):
        with contextlib.suppress(*_GARBLED):
            source = new.sources.add(name, kind, Path(os.fsdecode(path)) if path else None)
            sources[id_] = new.sources.update(source, repo=repo)
    for id_, source_id, location in _rows(old, "files", "id, source, location"):
        with contextlib.suppress(KeyError, *_GARBLED):
            files[id_] = new.claim(sources[source_id], os.fsdecode(location))
    for file_id, data in _rows(old, "records", "file, data"):
        with contextlib.suppress(KeyError, *_GARBLED):
            new.records.add(files[file_id], [pack(unpack(data))])


def _copy_mirror(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    for table in ("mirror_cursors", "mirror_pulls"):
        for row in _rows(old, table, "*"):
            with contextlib.suppress(*_GARBLED):
                new.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _rows(connection: sqlite3.Connection, table: str, columns: str) -> Iterator[list[Any]]:
    """The rows that can be read. Ever longer leaps find the far side of each damaged stretch."""
    query = f"SELECT rowid, {columns} FROM {table} NOT INDEXED WHERE rowid >= ?"
    start, leap = 0, 1
    while start < _LAST_ROWID:
        try:
            for rowid, *row in connection.execute(query, (start,)):
                if rowid >= start:
                    start, leap = rowid + 1, 1
                yield row
            return
        except sqlite3.DatabaseError:
            start, leap = start + leap, leap * 2
