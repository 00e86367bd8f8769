"""Sends changes to one index in bulk, and commits by making them searchable."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from prsearch.engines.opensearch import commits, documents
from prsearch.engines.opensearch.connection import (
    WRITE_PATIENCE,
    ClusterError,
    Connection,
    attempts,
    explain,
    is_transient,
)
from prsearch.engines.opensearch.documents import Action
from prsearch.engines.opensearch.indexes import Indexes, write_alias
from prsearch.engines.opensearch.queries import Json
from prsearch.model import IndexInfo, PullRequest
from prsearch.text.terminal import printable

REQUEST_BYTES = 5 << 20


class OpenSearchWriter:
    """A cluster cannot take back a write: what a live index was sent shows at its next commit."""

    def __init__(self, connection: Connection, indexes: Indexes, index: str, *, live: bool) -> None:
        self._connection = connection
        self._indexes = indexes
        self._index = index
        self._live = live

    @property
    def encode(self) -> Callable[[Sequence[PullRequest]], list[Action]]:
        return documents.encode

    def add(self, batch: Iterable[Action]) -> None:
        _send(self._connection, write_alias(self._index), batch)

    def delete(self, ids: Iterable[str]) -> None:
        self.add(map(documents.removal, ids))

    def commit(self, info: IndexInfo) -> None:
        # Whoever sees the new commit must see its documents, whichever shard they are on.
        self._refresh()
        self.add([commits.action(info)])
        self._refresh()
        if not self._live:
            self._indexes.switch_to(self._index)
            self._live = True

    def _refresh(self) -> None:
        self._connection.ask("POST", f"/{self._index}/_refresh", patience=WRITE_PATIENCE)


def _send(connection: Connection, alias: str, actions: Iterable[Action]) -> None:
    """The actions are about distinct documents, so a retry may change their order."""
    for pending in _requests(actions):
        for _ in attempts(WRITE_PATIENCE):
            failed = _failures(connection, alias, pending)
            lasting = [pair for pair in failed if not is_transient(pair[1]["status"])]
            if lasting or not failed:
                break
            pending = [action for action, _ in failed]
        if failed:
            action, outcome = (lasting or failed)[0]
            raise ClusterError(
                f"{connection.name} did not take {printable(action.subject)} "
                f"({explain(outcome)}). Nothing is lost: `prsearch index` tries again."
            )


def _failures(
    connection: Connection, alias: str, actions: list[Action]
) -> list[tuple[Action, Json]]:
    """A bulk request has status 200 even if every action in it failed."""
    answer = connection.ask(
        "POST",
        f"/{alias}/_bulk",
        b"".join(action.lines for action in actions),
        patience=WRITE_PATIENCE,
        require_alias="true",  # or writing to a deleted index would make one without our mapping
        filter_path="items.*.status,items.*.error",
    )
    outcomes = (outcome for item in answer["items"] for outcome in item.values())
    return [pair for pair in zip(actions, outcomes, strict=True) if "error" in pair[1]]


def _requests(actions: Iterable[Action]) -> Iterator[list[Action]]:
    request: list[Action] = []
    size = 0
    for action in actions:
        if request and size + len(action.lines) > REQUEST_BYTES:
            yield request
            request, size = [], 0
        request.append(action)
        size += len(action.lines)
    if request:
        yield request
