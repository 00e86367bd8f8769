"""A data folder's indexes on a shared cluster, and the alias by which readers find the live one.

A data folder has a random mark. Each rebuild fills a new index, `NAME.MARK.RANDOM`, so its name
says which folder made it. Writers reach an index by an alias of its own.
"""

import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

from prsearch.config import EngineConfig
from prsearch.engines.opensearch import schema
from prsearch.engines.opensearch.connection import WRITE_PATIENCE, ClusterError, Connection
from prsearch.errors import UnavailableError

MARK_FILE = "opensearch-id"
_MARK = re.compile(r"[0-9a-f]{12}")

NOT_FOUND = "index_not_found_exception"


def read_mark(folder: Path) -> str | None:
    try:
        mark = (folder / MARK_FILE).read_text("utf-8-sig", errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise UnavailableError(f"{folder / MARK_FILE}: {error.strerror}") from None
    if mark and not _MARK.fullmatch(mark):
        raise UnavailableError(
            f"{folder / MARK_FILE} is damaged. Restore it, or delete it to start a new index."
        )
    return mark or None  # empty if a crash cut its writing short


def make_mark(folder: Path) -> str:
    mark = secrets.token_hex(6)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MARK_FILE).write_text(mark + "\n")
    except OSError as error:
        raise UnavailableError(f"{folder / MARK_FILE}: {error.strerror}") from None
    return mark


def write_alias(index: str) -> str:
    return f"{index}.write"


class Indexes:
    def __init__(self, connection: Connection, name: str, mark: str) -> None:
        self._connection = connection
        self._name = name
        self._prefix = f"{name}.{mark}."

    def live(self) -> str | None:
        """The index that readers see. Refuses if this data folder did not make it."""
        indexes = self._list(self._name)
        if any(not index.startswith(self._prefix) for index in indexes):
            raise UnavailableError(
                f"The index {self._name} on {self._connection.name} was not made from this data "
                "folder, and is left as it is. Choose another [engine] index, or delete "
                f"{', '.join(indexes)} on the cluster."
            )
        return next(iter(indexes), None)

    def create(self, config: EngineConfig) -> str:
        index = self._prefix + secrets.token_hex(4)
        definition: dict[str, Any] = schema.definition(config) | {
            "aliases": {write_alias(index): {}}
        }
        self._change("PUT", f"/{index}", definition, done_if="resource_already_exists_exception")
        return index

    def switch_to(self, index: str) -> None:
        """One step points the name at the new index and deletes the old."""
        old = self.live()
        # An alias has one write index at most, so of two folders that race for it, one fails.
        actions = [{"add": {"index": index, "alias": self._name, "is_write_index": True}}]
        if old and old != index:
            actions.append({"remove_index": {"index": old}})
        self._change("POST", "/_aliases", {"actions": actions}, done_if=NOT_FOUND)
        if self.live() != index:
            raise ClusterError(f"{self._connection.name} did not switch {self._name} to {index}.")

    def remove_unused(self) -> None:
        """Delete what an abandoned or killed rebuild has left. The next writer tries again."""
        with suppress(ClusterError):
            for index, facts in self._list(f"{self._prefix}*").items():
                if self._name not in facts["aliases"]:
                    self._connection.ask("DELETE", f"/{index}")

    def _list(self, pattern: str) -> dict[str, Any]:
        try:
            indexes = self._connection.ask("GET", f"/{pattern}/_alias")
        except ClusterError as error:
            if NOT_FOUND in error.kinds:
                return {}
            raise
        if not all(isinstance(facts, dict) and "aliases" in facts for facts in indexes.values()):
            raise self._connection.not_opensearch()
        return indexes

    def _change(self, method: str, path: str, body: dict[str, Any], *, done_if: str) -> None:
        """`done_if` is how a retry fails when only the answer to the first attempt was lost."""
        try:
            self._connection.ask(method, path, body, patience=WRITE_PATIENCE)
        except ClusterError as error:
            if done_if not in error.kinds:
                raise
