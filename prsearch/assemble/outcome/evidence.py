"""What the records of a pull request themselves say about its landing."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from prsearch.assemble.identity import resolves, squashed_number, title_key
from prsearch.assemble.links import same_commit
from prsearch.assemble.outcome.markers import MAX_EVIDENCE, Markers, Sighting
from prsearch.assemble.outcome.timeline import Step, Witness
from prsearch.model import DEFAULT_HOST, Event, Record

_CLOSED_IN_ERROR = re.compile(
    r"why (?:is|was|has|did)\b.{0,40}\bclosed?\b|(?:accidentally|mistakenly|wrongly) closed"
    r"|closed\b.{0,30}\b(?:by accident|by mistake|in error|accidentally)",
    re.IGNORECASE,
)


def own_accounts(
    records: Sequence[Record], markers: Markers, closing_commits: bool
) -> list[list[Step]]:
    """The steps that the records show, as lists that are each in order."""
    accounts = []
    undated: list[tuple[Sighting, Record]] = []
    for record in records:
        labels = markers.undated(record)
        undated += [(seen, record) for seen in labels]
        accounts.append(_landing(record))
        if record.events and not _only_closed_by_merge(record):
            accounts.append(
                [
                    _stated(event, closing_commits and _closes_by_landing(event, record, markers))
                    for event in record.events
                ]
            )
        if sightings := list(markers.in_comments(record)):
            has_landed = any(seen.marker.event == "landed" for seen in labels)
            accounts.append(_conversation(sightings, record, has_landed))
    accounts = [account for account in accounts if account]
    return accounts + _undated_accounts(undated, accounts) if undated else accounts


def _landing(record: Record) -> list[Step]:
    if commit := record.landing:
        event = Event(
            kind="landed",
            time=record.merged or commit.time,
            actor=record.merged_by,
            commit=commit.sha,
            evidence=(commit.message.partition("\n")[0] or record.title or "")[:MAX_EVIDENCE],
            url=_commit_url(record, commit.sha),
        )
        return [Step(event, Witness.COMMIT)]
    has_timeline = any(event.kind == "landed" for event in record.events)
    if has_timeline or not (record.state == "merged" or record.merged):
        return []
    event = Event(
        kind="landed",
        time=record.merged,
        actor=record.merged_by,
        commit=record.merge_commit,
        evidence=f"Merged into {record.base}" if record.base else "Merged",
        url=record.url,
    )
    return [Step(event, Witness.FORGE)]


def _only_closed_by_merge(record: Record) -> bool:
    return record.state == "merged" and [event.kind for event in record.events] == ["closed"]


def _commit_url(record: Record, sha: str | None) -> str | None:
    known = record.repo and sha and (record.url or record.host == DEFAULT_HOST)
    return f"https://{record.host}/{record.repo}/commit/{sha}" if known else None


def _stated(event: Event, is_landing: bool) -> Step:
    if event.kind == "closed" and event.commit:
        # A reader gives the closing commit's message, if it has it.
        evidence = _subject(event)[:MAX_EVIDENCE] or f"Closed by commit {event.commit[:7]}"
        event = replace(event, evidence=evidence)
    if is_landing:
        return Step(replace(event, kind="landed"), Witness.HINT)
    return Step(event, Witness.OTHER_PULL if event.through else Witness.FORGE)


def _closes_by_landing(event: Event, record: Record, markers: Markers) -> bool:
    """A maintainer's "Closes #1" is as often on a change that replaces #1 as on #1 itself."""
    if event.kind != "closed" or not event.commit:
        return False
    if resolves(event.evidence, record.number):
        return True
    if number := squashed_number(event.evidence):
        return number == record.number
    if record.title and title_key(_subject(event)) == title_key(record.title):
        return True
    if any(same_commit(own.sha, event.commit) for own in record.commits or () if own.sha):
        return True
    is_likely = (
        not event.actor
        or event.actor == record.author
        or markers.is_bot(event.actor)
        or bool(record.approved_by)
        or any(comment.verdict == "approved" for comment in record.comments or ())
        or any(seen.marker.event == "landed" for seen in markers.undated(record))
    )
    return is_likely and not _is_disputed(event, record)


def _is_disputed(closing: Event, record: Record) -> bool:
    """Another change's "Fixes" with a link to a comment closes the comment's pull request too."""
    return any(
        _CLOSED_IN_ERROR.search(comment.body)
        for comment in record.comments or ()
        if comment.created and closing.time and comment.created >= closing.time
    )


def _subject(event: Event) -> str:
    return event.evidence.partition("\n")[0].strip()


def _conversation(sightings: list[Sighting], record: Record, has_landed: bool) -> list[Step]:
    """PyTorch's bot announces a merge and a failure, but no success, and its label stays on.

    So with that label, a merge that did not fail has landed once it is reverted or closed.
    """
    steps = []
    attempt = None
    for seen in sightings:
        kind = seen.marker.event
        if kind == "landed":
            steps.append(Step(_event(seen), Witness.COMMENT))
        elif kind == "reverted":
            if attempt:
                steps.append(Step(_event(attempt), Witness.HINT))
            steps.append(Step(_event(seen), Witness.COMMENT))
        attempt = seen if kind == "merge-started" else None
    if attempt and has_landed and record.state == "closed":
        event = _event(attempt)
        steps.append(Step(replace(event, time=record.closed or event.time), Witness.HINT))
    return steps


def _event(seen: Sighting) -> Event:
    comment = seen.comment
    speaks_for_self = comment and seen.marker.by == "anyone"
    return Event(
        kind="reverted" if seen.marker.event == "reverted" else "landed",
        time=comment.created if comment else None,
        actor=seen.actor or (comment.author if comment and speaks_for_self else None),
        commit=seen.commit,
        evidence=seen.evidence,
        url=comment.url if comment else None,
    )


def _undated_accounts(
    undated: list[tuple[Sighting, Record]], accounts: list[list[Step]]
) -> list[list[Step]]:
    """A label says that something happened at least once, so it only fills a gap."""
    events = [step.event for account in accounts for step in account]
    first = {seen.marker.event: (seen, record) for seen, record in reversed(undated)}
    reverted = "reverted" in first or any(event.kind == "reverted" for event in events)
    if "landed" not in first or any(event.kind == "landed" for event in events):
        return []
    seen, record = first["landed"]
    time = record.closed if record.state == "closed" and not reverted else None
    return [[Step(replace(_event(seen), time=time, url=record.url), Witness.HINT)]]


def labelled_revert(records: Sequence[Record], markers: Markers) -> Step | None:
    """The revert that a label shows, for when nothing tells when it was."""
    for record in records:
        for seen in markers.undated(record):
            if seen.marker.event == "reverted":
                return Step(replace(_event(seen), url=record.url), Witness.HINT)
    return None
