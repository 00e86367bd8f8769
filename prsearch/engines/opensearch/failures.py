"""What a cluster's failures mean, and how long to wait for one to pass."""

import random
import time
from collections.abc import Iterator
from typing import Any

from prsearch.errors import UnavailableError
from prsearch.text.terminal import printable

READ_PATIENCE = 1.5  # seconds; someone is waiting for the answer
WRITE_PATIENCE = 120.0  # long enough for an election and for a replica to take over

TOO_MANY_CLAUSES = frozenset(("too_many_clauses", "too_many_nested_clauses"))  # with status 500

_FIRST_PAUSE = 0.1
_LONGEST_PAUSE = 8.0
_REASON_LENGTH = 300


class ClusterError(UnavailableError):
    """`kinds` are OpenSearch's names for the failure and its causes."""

    def __init__(self, message: str, *, passing: bool = False, kinds: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.passing = passing
        self.kinds = kinds


def attempts(patience: float) -> Iterator[None]:
    """Yields at once, and again after ever longer pauses, until they add up to `patience`."""
    yield
    deadline = time.monotonic() + patience
    pause = _FIRST_PAUSE
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(left, pause * random.uniform(0.5, 1)))
        yield
        pause = min(2 * pause, _LONGEST_PAUSE)


def may_pass(status: int) -> bool:
    """Overload, or a node that is leaving or joining."""
    return status == 429 or status >= 500


def causes(error: Any) -> list[dict[str, Any]]:
    """The exception in an error body and all that are nested in it, outermost first."""
    if isinstance(error, list):
        return [cause for each in error for cause in causes(each)]
    if not isinstance(error, dict):
        return []
    return ([error] if "type" in error else []) + causes(list(error.values()))


def explain(error: Any) -> str:
    """The innermost cause in an error body, fit to be shown."""
    cause = (causes(error) or [{"type": "no reason given"}])[-1]
    text = ": ".join(str(cause[key]) for key in ("type", "reason") if cause.get(key))
    return printable(" ".join(text.split())[:_REASON_LENGTH])
