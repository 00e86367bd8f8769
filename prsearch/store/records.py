"""Records grouped into pull requests, and the pull requests that each change reaches."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from prsearch.errors import UnavailableError
from prsearch.model import Record
from prsearch.store.entries import LOOSE, Entry, unpack, unpacked_size
from prsearch.store.sources import File

_TARGETS = """
    SELECT DISTINCT other.pull FROM records AS this
    CROSS JOIN undoes ON undoes.record = this.id
    CROSS JOIN names ON names.key = undoes.key
    CROSS JOIN records AS other ON other.id = names.record
    WHERE this.pull = ?
"""
_UNDOERS = """
    SELECT DISTINCT other.pull FROM records AS this
    CROSS JOIN names ON names.record = this.id
    CROSS JOIN undoes ON undoes.key = names.key
    CROSS JOIN records AS other ON other.id = undoes.record
    WHERE this.pull = ?
"""


class Dossier(NamedTuple):
    """All that is needed to assemble one pull request, still packed."""

    id: str
    records: list[bytes]
    undoers: list[bytes]

    @property
    def size(self) -> int:
        return sum(map(unpacked_size, self.records + self.undoers))


class Records:
    """Each change also updates `pending` and the counts, so neither ever needs a scan."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self._execute_many = connection.executemany

    def add(self, file: File, entries: Iterable[Entry]) -> set[bytes]:
        """Store those that the file has not given before. Returns the digests of them all."""
        digests = set()
        query = "SELECT 1 FROM records WHERE file = ? AND slot = ? AND digest = ?"
        for entry in entries:
            digests.add(entry.digest)
            if not self._execute(query, (file.id, entry.slot, entry.digest)).fetchone():
                self._insert(file, entry)
        return digests

    def keep_only(self, file: File, digests: set[bytes]) -> None:
        rows = self._execute("SELECT id, digest FROM records WHERE file = ?", (file.id,))
        for record in [record for record, digest in rows if digest not in digests]:
            self._delete(record)

    def drop_superseded(self, file: File, digests: set[bytes]) -> None:
        """After a partial read, drop only the records that one of `digests` stands in for."""
        query = "SELECT id, slot, digest FROM records WHERE file = ?"
        slots = {slot for _, slot, digest in self._execute(query, (file.id,)) if digest in digests}
        rows = self._execute(query, (file.id,))
        for record in [r for r, slot, digest in rows if slot in slots and digest not in digests]:
            self._delete(record)

    def any_from(self, file: File) -> bool:
        return bool(self._execute("SELECT 1 FROM records WHERE file = ?", (file.id,)).fetchone())

    def follow(self, file: File) -> None:
        """Count the records of a file towards the source that it has moved to."""
        query = "SELECT id, pull, source FROM records WHERE file = ? AND source != ?"
        for record, pull, source in self._execute(query, (file.id, file.source)).fetchall():
            self._move(record, (pull, source), (pull, file.source))

    def repack(self, file: File, pack: Callable[[Record], Entry]) -> int:
        """Work out the keys of a file's records again. Drops the damaged ones, and counts them."""
        damaged = 0
        rows = self._execute("SELECT id, digest FROM records WHERE file = ?", (file.id,))
        for record, digest in rows.fetchall():
            (data,) = self._execute("SELECT data FROM records WHERE id = ?", (record,)).fetchone()
            try:
                entry = pack(unpack(data))
            except UnavailableError:
                damaged += 1
                self._delete(record)
                continue
            if entry.digest != digest:
                self._delete(record)
                self.add(file, [entry])
        return damaged

    def damaged(self) -> Iterator[str]:
        """The pull request of each record that cannot be unpacked."""
        for pull, data in self._execute("SELECT pull, data FROM records"):
            try:
                unpack(data)
            except UnavailableError:
                yield pull

    def count(self) -> int:
        """The number of pull requests."""
        return int(self._execute("SELECT pulls FROM state").fetchone()[0])

    def ids(self) -> list[str]:
        """The folded id of each pull request, in the order in which they lie on the disk."""
        rows = self._execute("SELECT pull FROM records GROUP BY pull ORDER BY min(id)")
        return [pull for (pull,) in rows if not pull.startswith(LOOSE)]

    def dossier(self, pull: str) -> Dossier:
        """It has no records if the pull request is gone."""
        others = sorted(self._reach(_UNDOERS, pull) - {pull})
        return Dossier(pull, self._data(pull), [data for o in others for data in self._data(o)])

    def _data(self, pull: str) -> list[bytes]:
        rows = self._execute("SELECT data FROM records WHERE pull = ?", (pull,))
        return [data for (data,) in rows]

    def _reach(self, step: str, pull: str) -> set[str]:
        """This pull request, and all that any number of steps lead to."""
        reached, frontier = {pull}, [pull]
        while frontier:
            found = {other for (other,) in self._execute(step, (frontier.pop(),))} - reached
            reached |= found
            frontier += found
        return reached

    def _insert(self, file: File, entry: Entry) -> None:
        self._tally(entry.own, file.source, +1)
        record = self._execute(
            "INSERT INTO records (file, source, digest, own, pull, nameless, likeness, slot, data)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(file.id, file.source, entry.digest, entry.own, entry.own),
                *(entry.nameless, entry.likeness, entry.slot, entry.data),
            ),
        ).lastrowid
        for table, keys in (("names", entry.names), ("undoes", entry.undoes)):
            if keys:
                self._execute_many(
                    f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", [(record, k) for k in keys]
                )
        self._touch(entry.own)
        self._join_nameless(entry.likeness)

    def _delete(self, record: int) -> None:
        query = "SELECT pull, source, likeness FROM records WHERE id = ?"
        pull, source, likeness = self._execute(query, (record,)).fetchone()
        self._touch(pull)
        self._execute("DELETE FROM records WHERE id = ?", (record,))
        self._tally(pull, source, -1)
        self._join_nameless(likeness)

    def _move(self, record: int, old: tuple[str, int], new: tuple[str, int]) -> None:
        """Give a record another pull request or source."""
        self._touch(old[0])
        self._execute("UPDATE records SET pull = ? WHERE id = ?", (LOOSE, record))
        self._tally(*old, -1)
        self._tally(*new, +1)
        self._execute("UPDATE records SET pull = ?, source = ? WHERE id = ?", (*new, record))
        self._touch(new[0])

    def _join_nameless(self, likeness: int | None) -> None:
        """A nameless record belongs to the named one that it is like, if there is exactly one."""
        query = "SELECT id, own, pull, source FROM records WHERE likeness = ? AND nameless = 1"
        nameless = self._execute(query, (likeness,)).fetchall()
        if not nameless:
            return
        query = "SELECT DISTINCT own FROM records WHERE likeness = ? AND nameless = 0 LIMIT 2"
        named = self._execute(query, (likeness,)).fetchall()
        for record, own, pull, source in nameless:
            home = named[0][0] if len(named) == 1 else own
            if home != pull:
                self._move(record, (pull, source), (home, source))

    def _tally(self, pull: str, source: int, step: int) -> None:
        """Count a record in or out. It is called while that record is absent."""
        if pull.startswith(LOOSE):
            return
        query = "SELECT 1 FROM records WHERE pull = ? AND source = ?"
        if self._execute(query, (pull, source)).fetchone():
            return
        self._execute("UPDATE sources SET pulls = pulls + ? WHERE id = ?", (step, source))
        if not self._execute("SELECT 1 FROM records WHERE pull = ?", (pull,)).fetchone():
            self._execute("UPDATE state SET pulls = pulls + ?", (step,))
            self._execute("INSERT OR IGNORE INTO pending (pull, existed) VALUES (?, 0)", (pull,))

    def _touch(self, pull: str) -> None:
        """Make a pull request pending, and with it all that it reverts or relands."""
        for reached in self._reach(_TARGETS, pull):
            if not reached.startswith(LOOSE):
                self._execute(
                    "REPLACE INTO pending (pull, existed)"
                    " VALUES (?, coalesce((SELECT existed FROM pending WHERE pull = ?), 1))",
                    (reached, reached),
                )
