"""Sends changes in bulk, and sees each one through."""

from collections.abc import Iterable, Iterator

from prsearch.engines.opensearch.connection import Connection
from prsearch.engines.opensearch.documents import Action
from prsearch.engines.opensearch.failures import (
    WRITE_PATIENCE,
    ClusterError,
    attempts,
    explain,
    may_pass,
)
from prsearch.engines.opensearch.queries import Json
from prsearch.text.terminal import printable

REQUEST_BYTES = 5 << 20


def send(connection: Connection, alias: str, actions: Iterable[Action]) -> None:
    """The actions are about distinct documents, so a retry may change their order."""
    for pending in _requests(actions):
        for _ in attempts(WRITE_PATIENCE):
            failed = _failures(connection, alias, pending)
            lasting = [pair for pair in failed if not may_pass(pair[1]["status"])]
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
