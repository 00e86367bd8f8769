"""Put what several sources saw into one order, in which each event stands once."""

from collections import deque
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from prsearch.assemble.conversation import LONG_AGO
from prsearch.assemble.links import same_commit
from prsearch.model import Event

# A bot may report a landing hours late, and under the commit that it had on another branch.
_SAME_LANDING = timedelta(days=1)
_CLOSED_FOR_LANDING = timedelta(hours=1)
_FAR_AHEAD = datetime.max.replace(tzinfo=UTC)


class Witness(IntEnum):
    """Who saw an event. The first is believed most."""

    FORGE = 0
    COMMIT = 1
    OTHER_PULL = 2
    COMMENT = 3
    HINT = 4  # indirect evidence, which makes the outcome inferred


class Step(NamedTuple):
    event: Event
    witness: Witness
    # It happened to another change, so it counts only as the answer to the step before it.
    indirect: bool = False


def weave(accounts: Iterable[Sequence[Step]]) -> list[Step]:
    """One timeline from the accounts of several sources, each of which is in order."""
    timeline: list[Step] = []
    last: int | None = None  # where the latest landing or revert is
    for step in _in_order(_reconciled([*accounts])):
        kind = step.event.kind
        if kind in ("closed", "reopened"):
            if not timeline or timeline[-1].event.kind != kind:
                timeline.append(step)
        elif last is not None and _repeats(timeline[last], step):
            timeline[last] = _combined(timeline[last], step)
        elif _follows(None if last is None else timeline[last], step):
            last = len(timeline)
            timeline.append(step)
    return _without_closing_for_landing(timeline)


def _reconciled(accounts: list[Sequence[Step]]) -> list[list[Step]]:
    """The same accounts, in which all who name one commit tell the same story of it."""
    best: dict[tuple[str, str], Step] = {}
    for step in (step for account in accounts for step in account):
        if key := _commit_key(step.event):
            best[key] = _combined(best[key], step) if key in best else step
    return [
        [best[key] if (key := _commit_key(step.event)) else step for step in account]
        for account in accounts
    ]


def _commit_key(event: Event) -> tuple[str, str] | None:
    return (event.kind, event.commit[:7]) if event.commit else None


def _in_order(accounts: list[list[Step]]) -> list[Step]:
    """A step is never earlier than the one before it in its account, whatever its clock says."""
    placed: list[tuple[datetime, Step]] = []
    seen: set[tuple[str, str] | None] = set()
    for account in accounts:
        moment = LONG_AGO
        first_known = next((step.event.time for step in account if step.event.time), _FAR_AHEAD)
        for step in account:
            event = step.event
            if event.time:
                moment = max(moment, event.time)
            elif moment == LONG_AGO and event.kind != "landed":
                moment = first_known
            key = _commit_key(event)
            if not key or key not in seen:
                placed.append((moment, step))
            seen.add(key)
    placed.sort(key=lambda pair: pair[0])
    ordered: list[Step] = []
    landed = False
    for _, tied in groupby(placed, key=lambda pair: pair[0]):
        landed = _take_turns([step for _, step in tied], landed, ordered)
    return ordered


def _take_turns(tied: list[Step], landed: bool, ordered: list[Step]) -> bool:
    """Append steps of the same moment: a landing can only be followed by a revert, and so on."""
    landings = deque(step for step in tied if step.event.kind == "landed")
    reverts = deque(step for step in tied if step.event.kind == "reverted")
    while landings or reverts:
        landed = not reverts or bool(landings and not landed)
        ordered.append((landings if landed else reverts).popleft())
    ordered += [step for step in tied if step.event.kind in ("closed", "reopened")]
    return landed


def _repeats(before: Step, step: Step) -> bool:
    one, other = before.event, step.event
    if one.kind != other.kind:
        return False
    if one.commit and other.commit and same_commit(one.commit, other.commit):
        return True
    if step.indirect:
        return False
    if one.kind == "reverted" or not (one.commit and other.commit and one.time and other.time):
        return True
    return abs(other.time - one.time) <= _SAME_LANDING


def _follows(before: Step | None, step: Step) -> bool:
    if before is None:
        # Another change may name a number or a title that this one had not yet landed under.
        return step.witness != Witness.OTHER_PULL
    if not step.indirect:
        return True
    if step.event.kind == "landed":
        return before.event.kind == "reverted"
    return before.event.kind == "landed" and before.witness == Witness.OTHER_PULL


def _combined(earlier: Step, later: Step) -> Step:
    """The better witness's account, with its gaps filled. Of two equal landings, the later."""
    first, second = (later, earlier) if earlier.event.kind == "landed" else (earlier, later)
    if second.witness < first.witness:
        first, second = second, first
    best, other = first.event, second.event
    commit = best.commit or other.commit
    if commit and other.commit and other.commit.startswith(commit):
        commit = other.commit
    # A comment names the person for whom a bot made the commit.
    named = second.witness == Witness.COMMENT and first.witness != Witness.FORGE
    event = replace(
        best,
        time=best.time or other.time,
        actor=(other.actor if named else None) or best.actor or other.actor,
        commit=commit,
        evidence=best.evidence or other.evidence,
        url=best.url or other.url,
        through=best.through or other.through,
    )
    return Step(event, first.witness, first.indirect and second.indirect)


def _without_closing_for_landing(timeline: list[Step]) -> list[Step]:
    """A landing closes the pull request, which is not a second event."""
    kept = []
    for index, step in enumerate(timeline):
        if step.event.kind == "closed":
            before = timeline[index - 1].event if index else None
            after = timeline[index + 1].event if index + 1 < len(timeline) else None
            if before and before.kind == "landed":
                continue
            if after and after.kind == "landed" and _soon_after(step.event, after):
                continue
        kept.append(step)
    return kept


def _soon_after(one: Event, other: Event) -> bool:
    return bool(one.time and other.time and other.time - one.time <= _CLOSED_FOR_LANDING)
