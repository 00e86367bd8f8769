"""What was fetched from each forge, and how far its sync has come."""

import sqlite3
from datetime import UTC, datetime
from typing import Any, NamedTuple

import msgspec
import zstandard
from msgspec import Struct

Payload = dict[str, Any]

# The column `wanted` is null for a current pull request, and else counts its failed fetches, or is:
_INCOMPLETE = -1  # fetched, but for a part that the forge failed to give


class Cursor(Struct, frozen=True, kw_only=True):
    """Where the sync of one repository stands. Times are by the forge's clock."""

    scheme: str
    host: str
    repo: str
    id: str  # the forge's, which outlasts a rename
    style: str  # of the API that `page` is for
    former_names: tuple[str, ...] = ()
    since: datetime | None = None  # pull requests last changed earlier are left out
    listed: datetime | None = None  # every change before this has been seen in the list
    listing_began: datetime | None = None  # while a pass through the list is unfinished
    page: str | None = None  # where that pass goes on
    # Where each list of comments, and that of issues, goes on.
    read_until: dict[str, datetime] = msgspec.field(default_factory=dict, name="feeds")

    @property
    def source(self) -> str:
        return f"{self.host}/{self.repo}"

    def goes_by(self, host: str, repo: str) -> bool:
        names = {name.lower() for name in (self.repo, *self.former_names)}
        return host == self.host and repo.lower() in names


class PullTimes(NamedTuple):
    updated: datetime  # as it was last listed
    fetched: datetime | None  # None while there is only a summary from the list


def cursors(connection: sqlite3.Connection) -> list[Cursor]:
    """One for each synced repository. It writes nothing, so it needs no lock."""
    rows = connection.execute("SELECT cursor FROM mirror_cursors ORDER BY source")
    return [msgspec.json.decode(data, type=Cursor) for (data,) in rows]


class Mirror:
    """The rows of one repository. They go when its source does."""

    def __init__(self, connection: sqlite3.Connection, source: str) -> None:
        self._execute = connection.execute
        self._source = source

    def save(self, cursor: Cursor) -> None:
        self._execute(
            "INSERT INTO mirror_cursors VALUES (?, ?)"
            " ON CONFLICT (source) DO UPDATE SET cursor = excluded.cursor",
            (self._source, msgspec.json.encode(cursor)),
        )

    def adopt(self, former_source: str) -> None:
        query = "UPDATE mirror_pulls SET source = ? WHERE source = ?"
        self._execute(query, (self._source, former_source))

    def numbers(self) -> list[int]:
        return [number for (number,) in self._select("number", "1 ORDER BY number")]

    def times(self, number: int) -> PullTimes | None:
        for updated, fetched in self._select("updated, fetched", "number = ?", number):
            return PullTimes(_time(updated), None if fetched is None else _time(fetched))
        return None

    def payload(self, number: int) -> Payload:
        """Empty if there is none, or if it is damaged, and then the next sync fetches it again."""
        row = self._select("payload", "number = ?", number).fetchone()
        try:
            return msgspec.json.decode(zstandard.decompress(row[0]), type=Payload) if row else {}
        except (zstandard.ZstdError, msgspec.DecodeError, MemoryError):
            self._update("wanted = 0", "number = ?", number)
            return {}

    def put_summary(self, number: int, updated: datetime, payload: Payload) -> None:
        """What a list shows of a pull request. The rest of it is wanted."""
        self._execute(
            "INSERT INTO mirror_pulls VALUES (?, ?, ?, NULL, 0, ?) ON CONFLICT (source, number)"
            " DO UPDATE SET updated = excluded.updated, payload = excluded.payload",
            (self._source, number, updated.timestamp(), _packed(payload)),
        )

    def put_fetched(
        self, number: int, fetched: datetime, payload: Payload, *, complete: bool
    ) -> None:
        time, wanted = fetched.timestamp(), None if complete else _INCOMPLETE
        self._execute(
            "INSERT INTO mirror_pulls VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (source, number)"
            " DO UPDATE SET fetched = excluded.fetched, wanted = excluded.wanted,"
            " payload = excluded.payload",
            (self._source, number, time, time, wanted, _packed(payload)),
        )

    def rewrite(self, number: int, payload: Payload) -> None:
        self._update("payload = ?", "number = ?", _packed(payload), number)

    def delete(self, number: int) -> None:
        query = "DELETE FROM mirror_pulls WHERE source = ? AND number = ?"
        self._execute(query, (self._source, number))

    def want(self, number: int, updated: datetime) -> None:
        changes = "wanted = max(coalesce(wanted, 0), 0), updated = ?"
        self._update(changes, "number = ?", updated.timestamp(), number)

    def want_all(self) -> None:
        self._update("wanted = 0", "1")

    def want_oldest(self, count: int, fetched_before: datetime) -> None:
        condition = "fetched < ? AND wanted IS NULL ORDER BY fetched LIMIT ?"
        oldest = self._select("number", condition, fetched_before.timestamp(), count).fetchall()
        for (number,) in oldest:
            self._update("wanted = 0", "number = ?", number)

    def note_failure(self, number: int) -> None:
        """It goes to the back of the queue, so that it cannot hold up the others."""
        self._update("wanted = max(coalesce(wanted, 0), 0) + 1", "number = ?", number)

    def wanted(self, since: datetime | None) -> list[int]:
        """What is to be fetched, the most recently changed first."""
        condition = "wanted >= 0 AND updated >= ? ORDER BY wanted, updated DESC"
        floor = since.timestamp() if since else 0
        return [number for (number,) in self._select("number", condition, floor)]

    def incomplete(self) -> list[int]:
        """Those that lack a part, the longest untried first."""
        rows = self._select("number", "wanted = ? ORDER BY fetched", _INCOMPLETE)
        return [number for (number,) in rows]

    def has_summaries(self) -> bool:
        return bool(self._select("1", "fetched IS NULL").fetchone())

    def earliest_fetch(self) -> datetime | None:
        (fetched,) = self._select("min(fetched)", "1").fetchone()
        return None if fetched is None else _time(fetched)

    def _select(self, columns: str, condition: str, *values: object) -> sqlite3.Cursor:
        query = f"SELECT {columns} FROM mirror_pulls WHERE source = ? AND {condition}"
        return self._execute(query, (self._source, *values))

    def _update(self, changes: str, condition: str, *values: object) -> None:
        query = f"UPDATE mirror_pulls SET {changes} WHERE {condition} AND source = ?"
        self._execute(query, (*values, self._source))


def _packed(payload: Payload) -> bytes:
    return zstandard.ZstdCompressor(write_checksum=True).compress(msgspec.json.encode(payload))


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
