"""Copy what can still be read of a damaged store into a sound one."""

import contextlib
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from prsearch.errors import DamagedError
from prsearch.store import database
from prsearch.store.entries import Keys, pack, unpack
from prsearch.store.sources import File
from prsearch.store.store import WritableStore

DAMAGED_FILE = "store.damaged.sqlite"
_LAST_ROWID = 1 << 62
_GARBLED = (sqlite3.IntegrityError, DamagedError, KeyError, ValueError, TypeError)


def salvage(folder: Path) -> Path | None:
    """If the store is damaged, put a sound one in its place and return where the old one is kept.

    The caller holds the lock, and has the store closed. The new store has a new identity, and its
    records have no keys until `prsearch.ingest.repair.renew` makes them.
    """
    file, scratch = folder / database.STORE_FILE, folder / "salvage"
    if not file.exists():
        return None
    try:
        with database.explained(folder), closing(sqlite3.connect(file)) as old:
            if _is_sound(old, folder):
                return None
            old.execute("PRAGMA writable_schema = ON")  # lets a file that is cut short be read
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            with WritableStore.make(scratch) as new, new.transaction():
                _copy_records(old, new)
                _copy_the_rest(old, new.connection)
                if not new.sources():
                    raise DamagedError(f"{file} is damaged; {database.REPLACE}")
        # Copied rather than moved, so that a kill at any point leaves a store in place.
        shutil.copyfile(file, folder / DAMAGED_FILE)
        with contextlib.suppress(FileNotFoundError):
            Path(f"{file}-wal").replace(folder / f"{DAMAGED_FILE}-wal")
        Path(f"{file}-shm").unlink(missing_ok=True)
        (scratch / database.STORE_FILE).replace(file)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return folder / DAMAGED_FILE


def _is_sound(connection: sqlite3.Connection, folder: Path) -> bool:
    with contextlib.suppress(DamagedError), database.explained(folder):
        database.read_format(connection, folder)
        return database.first_fault(connection) is None
    return False


def _copy_records(old: sqlite3.Connection, new: WritableStore) -> None:
    sources, files = {}, dict[int, File]()
    for id_, name, kind, path, repo in _rows(old, "sources", "id, name, kind, path, repo"):
        with contextlib.suppress(*_GARBLED):
            source = new.sources.add(name, kind, Path(os.fsdecode(path)) if path else None)
            sources[id_] = new.sources.update(source, repo=repo)
    for id_, source_id, location in _rows(old, "files", "id, source, location"):
        with contextlib.suppress(*_GARBLED):
            files[id_] = new.claim(sources[source_id], os.fsdecode(location))
    for file_id, data in _rows(old, "records", "file, data"):
        with contextlib.suppress(*_GARBLED):
            new.records.add(files[file_id], [pack(unpack(data), Keys())])


def _copy_the_rest(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    """What was synced, and the secret. A column that an older store lacks has its default."""
    for (secret,) in _rows(old, "state", "secret"):
        new.execute("UPDATE state SET secret = ?", (secret,))
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'mirror%'"
    for (table,) in new.execute(query).fetchall():
        columns = [name for _, name, *_ in new.execute(f"PRAGMA table_info({table})")]
        for row in _rows(old, table, "*"):
            with contextlib.suppress(*_GARBLED):
                names, marks = ", ".join(columns[: len(row)]), ", ".join("?" * len(row))
                new.execute(f"INSERT INTO {table} ({names}) VALUES ({marks})", row)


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
