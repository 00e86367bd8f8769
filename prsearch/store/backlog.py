"""How far the index is behind the store.

The two cannot commit together. So a new revision is noted here first, then committed with the
index, and only then is the pending work struck off. After a kill at any point the index holds one
of two revisions that the store knows, and doing the pending work again is harmless.
"""

import os
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple


class Changes(NamedTuple):
    added: int
    updated: int
    removed: int


class Backlog:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def after(self, turn: int, limit: int = -1) -> list[tuple[int, str]]:
        """The turn and id of the pull requests that changed later than `turn`, oldest first."""
        query = "SELECT turn, pull FROM pending WHERE turn > ? ORDER BY turn LIMIT ?"
        return self._execute(query, (turn, limit)).fetchall()

    def count(self, after: int = 0) -> int:
        query = "SELECT count(*) FROM pending WHERE turn > ?"
        return int(self._execute(query, (after,)).fetchone()[0])

    def last_turn(self) -> int:
        return int(self._execute("SELECT coalesce(max(turn), 0) FROM pending").fetchone()[0])

    def changes(self) -> Changes:
        rows = self._execute("""
            SELECT existed, EXISTS (SELECT 1 FROM records WHERE pull = pending.pull), count(*)
            FROM pending GROUP BY 1, 2
        """)
        counts = {(existed, exists): count for existed, exists, count in rows}
        return Changes(counts.get((0, 1), 0), counts.get((1, 1), 0), counts.get((1, 0), 0))

    def is_ours(self, revision: str) -> bool:
        """Whether an index at this revision was made from this store, at any time."""
        return revision.startswith(self._identity())

    def continues(self, revision: str) -> bool:
        """Whether the pending work is all that an index at this revision lacks."""
        known = self._execute("SELECT published, attempted FROM state").fetchone()
        return bool(revision) and revision in known

    def ever_published(self) -> bool:
        return bool(self._execute("SELECT published FROM state").fetchone()[0])

    def attempt(self, current: str | None) -> str:
        """Note that the index is about to take the revision returned.

        `current` is the one that it has, unless it is being replaced whole.
        """
        revision = f"{self._identity()}-{os.urandom(8).hex()}"
        self._execute(
            "UPDATE state SET published = coalesce(?, published), attempted = ?",
            (current, revision),
        )
        return revision

    def settle(self, failed: Iterable[str]) -> None:
        """The attempt succeeded, except for these pull requests."""
        self._execute("UPDATE state SET published = attempted")
        self._execute("DELETE FROM pending")
        for pull in failed:
            self._execute("INSERT OR IGNORE INTO pending (pull, existed) VALUES (?, 1)", (pull,))

    def _identity(self) -> str:
        return str(self._execute("SELECT identity FROM state").fetchone()[0])
