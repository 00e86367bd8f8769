"""What other pull requests and commits did to a pull request: reverts, and reverts of those."""

import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import NamedTuple

from msgspec.structs import replace

from prsearch.assemble import links
from prsearch.assemble.outcome.markers import MAX_EVIDENCE
from prsearch.assemble.outcome.timeline import Source, Step, merge_steps
from prsearch.model import Event, Record, pull_id
from prsearch.text.reverts import Claim

MAX_CHAIN = 50  # reverts of reverts that are followed
MAX_TITLE_AGE = timedelta(days=30)  # titles repeat, so one names only a recent landing

_RELEASE_BRANCH = re.compile(r"release|stable|maint|^v?[0-9]+\.[0-9x]")
_ON_BEHALF = re.compile(r"on behalf of (?:@|https://github\.com/)([\w-]++).{0,1000}")
_TRAILING_LINK = re.compile(r" \(\[comment\]\(.*")

StepLists = list[list[Step]]


class _Change(NamedTuple):
    """A pull request, or a commit that has none."""

    id: str | None
    records: list[Record]
    claims: list[Claim]
    undoes: frozenset[str]


class Reverts:
    """The changes that may have undone one pull request, or one another."""

    def __init__(
        self, reverting: Sequence[Record], own_steps: Callable[[Sequence[Record]], StepLists]
    ) -> None:
        self._own_steps = own_steps
        self._changes = _changes(reverting)
        self._timelines: dict[int, list[Event]] = {}

    def steps(self, records: Sequence[Record], own: StepLists, depth: int = 0) -> StepLists:
        """What the changes did to the pull request of `records`, whose own steps are `own`."""
        names = frozenset[str]().union(*map(links.names, records))
        landings = [step for steps in own for step in steps if step.event.kind == "landed"]
        step_lists = []
        for index, change in enumerate(self._changes):
            if change.records is records or change.undoes.isdisjoint(names):
                continue
            claims = [
                claim
                for claim in change.claims
                if any(links.refers_to(claim.target, record) for record in records)
            ]
            if claims and not _on_release_branch_only(change.records, records):
                events = self._timeline(index, depth + 1)
                step_lists.append(_effect(change, claims, events, landings))
        return [steps for steps in step_lists if steps]

    def _timeline(self, index: int, depth: int) -> list[Event]:
        if index not in self._timelines:
            self._timelines[index] = []  # two changes may claim to revert each other
            records = self._changes[index].records
            own = self._own_steps(records)
            others = self.steps(records, own, depth) if depth < MAX_CHAIN else []
            events = (step.event for step in merge_steps(own + others))
            self._timelines[index] = [e for e in events if e.kind in ("landed", "reverted")]
        return self._timelines[index]


def _changes(reverting: Sequence[Record]) -> list[_Change]:
    groups: dict[tuple[str, str], list[Record]] = {}
    for record in reverting:
        commit = record.landing.sha if record.landing and record.number is None else None
        key = (_id(record) or "").lower(), commit or str(record.number)
        groups.setdefault(key, []).append(record)
    return [
        _Change(
            _id(records[0]),
            records,
            [claim for record in records for claim in links.claims_of(record)],
            frozenset[str]().union(*map(links.undoes, records)),
        )
        for records in (in_fixed_order(groups[key]) for key in sorted(groups))
    ]


def in_fixed_order(records: Sequence[Record]) -> list[Record]:
    """Ties between sources are settled the same way, whichever arrived first."""
    return sorted(
        records, key=lambda r: (r.kind, r.source, r.landing.sha or "" if r.landing else "")
    )


def _id(record: Record) -> str | None:
    if record.repo and record.number is not None:
        return pull_id(record.host, record.repo, record.number)
    return None


def _on_release_branch_only(revert: Sequence[Record], undone: Sequence[Record]) -> bool:
    """A revert on a release branch leaves the change on the main branch."""

    def on_release_branch(records: Sequence[Record]) -> bool:
        return any(_RELEASE_BRANCH.search(record.base or "") for record in records)

    in_history = any(record.landing for record in revert)
    return not in_history and on_release_branch(revert) and not on_release_branch(undone)


def _effect(
    change: _Change, claims: list[Claim], events: list[Event], landings: list[Step]
) -> list[Step]:
    """The change's own landings and reverts, as they bear on what it names."""
    if not events:
        return []
    if all(claim.target.kind == "title" for claim in claims) and not any(
        _is_recent(landing.event, events[0]) for landing in landings
    ):
        return []
    restores = claims[0].action == "restores"  # the title, if it says anything
    events = [_explained(events[0], change.records), *events[1:]]
    # A revert that names a commit comes after it, even in a log that has only authors' dates.
    commits = [claim.target.value for claim in claims if claim.target.kind == "commit"]
    steps = [
        landing
        for landing in landings
        if any(links.same_commit(landing.event.commit or "-", commit) for commit in commits)
    ]
    for event in events:
        effect = replace(
            event,
            kind="landed" if (event.kind == "landed") == restores else "reverted",
            through=event.through or (change.id if event.kind == "landed" else None),
        )
        indirect = restores or effect.kind == "landed"
        steps.append(Step(effect, Source.OTHER_PULL, indirect))
    return steps


def _explained(landing: Event, records: list[Record]) -> Event:
    """The landing of a revert, with its title or, from a bot, who asked for it and why."""
    if asked := next(filter(None, (_ON_BEHALF.search(r.body or "") for r in records)), None):
        evidence = _TRAILING_LINK.sub("", asked[0])[:MAX_EVIDENCE]
        return replace(landing, actor=asked[1], evidence=f"Reverted {evidence}")
    title = next((record.title for record in records if record.title), landing.evidence)
    return replace(landing, evidence=title[:MAX_EVIDENCE])


def _is_recent(landing: Event, revert: Event) -> bool:
    if not (landing.time and revert.time):
        return False
    return timedelta() <= revert.time - landing.time <= MAX_TITLE_AGE
