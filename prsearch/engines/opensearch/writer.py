"""Writes to one index, and commits by making it searchable."""

from collections.abc import Callable, Iterable, Sequence

from prsearch.engines.opensearch import bulk, commits, documents
from prsearch.engines.opensearch.connection import Connection
from prsearch.engines.opensearch.documents import Action
from prsearch.engines.opensearch.failures import WRITE_PATIENCE
from prsearch.engines.opensearch.generations import Generations, write_alias
from prsearch.model import IndexInfo, PullRequest


class OpenSearchWriter:
    """A cluster cannot take back a write: what a live index was sent shows at its next commit."""

    def __init__(
        self, connection: Connection, generations: Generations, index: str, *, live: bool
    ) -> None:
        self._connection = connection
        self._generations = generations
        self._index = index
        self._live = live

    @property
    def encode(self) -> Callable[[Sequence[PullRequest]], list[Action]]:
        return documents.encode

    def add(self, batch: Iterable[Action]) -> None:
        bulk.send(self._connection, write_alias(self._index), batch)

    def delete(self, ids: Iterable[str]) -> None:
        self.add(map(documents.removal, ids))

    def commit(self, info: IndexInfo) -> None:
        # Whoever sees the new commit must see its documents, whichever shard they are on.
        self._refresh()
        self.add([commits.action(info)])
        self._refresh()
        if not self._live:
            self._generations.switch_to(self._index)
            self._live = True

    def _refresh(self) -> None:
        self._connection.ask("POST", f"/{self._index}/_refresh", patience=WRITE_PATIENCE)
