"""The store of one data folder."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from prsearch.store import database
from prsearch.store.backlog import Backlog
from prsearch.store.entries import Entry
from prsearch.store.records import Records
from prsearch.store.sources import File, Files, Source, Sources


class Store:
    """Its parts, and the changes that concern more than one of them."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self.connection = connection
        self.sources = Sources(connection)
        self.files = Files(connection)
        self.records = Records(connection)
        self.backlog = Backlog(connection)

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / database.STORE_FILE).exists()

    @staticmethod
    def require(folder: Path) -> None:
        """Raise `NoIndexError` unless there is a store, so that a mistyped folder is not made."""
        if not Store.exists(folder):
            raise database.missing(folder)

    @staticmethod
    @contextmanager
    def open(folder: Path) -> Iterator["Store"]:
        """For reading, which needs no lock. Raises `NoIndexError` if there is no store."""
        with closing(database.connect(folder, create=False)) as db, database.explained(folder):
            yield Store(folder, db)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with database.explained(self.folder), database.transaction(self.connection):
            yield

    def verify(self) -> list[str]:
        """Read the whole store, and describe any damage."""
        if fault := database.first_fault(self.connection):
            return [f"{self.folder / database.STORE_FILE} is damaged: {fault}"]
        return [f"a stored record of {pull} is damaged" for pull in self.records.damaged()]


class WritableStore(Store):
    """The store in the hands of its one writer."""

    @staticmethod
    @contextmanager
    def make(folder: Path) -> Iterator["WritableStore"]:
        """Open the store, or make it if there is none. The caller holds the folder's lock."""
        with closing(database.connect(folder, create=True)) as db, database.explained(folder):
            yield WritableStore(folder, db)

    def checkpoint(self) -> None:
        """Within a long transaction, make the changes so far durable."""
        self.connection.commit()
        self.connection.execute("BEGIN")

    def claim(self, source: Source, location: str) -> File:
        """The file at this location. It belongs to one source, however many lead to it."""
        file = self.files.at(location) or self.files.add(source, location)
        if file.source != source.id:
            file = self.files.update(file, source=source.id)
            self.records.follow(file)
        return file

    def drop(self, file: File) -> None:
        self.records.keep_only(file, set())
        self.files.delete(file)

    def forget(self, source: Source) -> None:
        """Delete a source with its records, and what the mirror keeps of it."""
        with self.transaction():
            for file in self.files.of(source):
                self.drop(file)
            self.sources.delete(source)

    def add_forge(self, name: str) -> Source:
        return self.sources.named(name) or self.sources.add(name, "forge")

    def put_fetched(self, source: str, key: str, entries: Sequence[Entry]) -> None:
        """Replace what one payload of a forge gave before."""
        with self.transaction():
            file = self.claim(self.add_forge(source), f"{source} {key}")
            if not entries:
                self.drop(file)
                return
            self.records.keep_only(file, self.records.add(file, entries))

    def set_status(
        self, source: str, refreshed: datetime | None = None, error: str | None = None
    ) -> None:
        """Note how a sync ended. Without `refreshed`, the time of the last good one stays."""
        with self.transaction():
            forge = self.add_forge(source)
            self.sources.update(forge, refreshed=refreshed or forge.refreshed, error=error)
