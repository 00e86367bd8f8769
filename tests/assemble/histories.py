"""Invented records, and their outcomes as the store and the assembler would have them decided."""

import hashlib
from collections import defaultdict
from datetime import UTC, datetime, timedelta

from prsearch.assemble import links
from prsearch.assemble.merge import merge
from prsearch.assemble.outcome import OutcomeRules
from prsearch.config import OutcomeConfig
from prsearch.model import Comment, Commit, Record


def day(number):
    return None if number is None else datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=number)


def sha(seed):
    return "c" + hashlib.sha1(str(seed).encode()).hexdigest()[1:]


def commit(when, number, title="Add a fan to the lid", body="", **fields):
    """The commit `sha(when)`, made on that day."""
    landing = Commit(sha=sha(when), message=f"{title}\n\n{body}", time=day(when))
    stated = {"repo": "acme/kiln", "source": "log", "merged": day(when), "landing": landing}
    return Record(kind="commit", number=number, title=title, body=body, **stated | fields)


def pull(*comments, **fields):
    """An export of #1. Each comment is its day, author and text."""
    turns = tuple(Comment(created=day(when), author=by, body=text) for when, by, text in comments)
    stated = {"kind": "export", "repo": "acme/kiln", "number": 1, "state": "closed"}
    return Record(**stated | {"source": "export", "title": "Fan", "comments": turns} | fields)


def outcomes(records, only=None, **config):
    rules = OutcomeRules(OutcomeConfig(**config), "bot".__eq__)
    changes = defaultdict(list)
    for record in records:
        changes[record.number or record.landing.sha].append(record)
    return {
        number: rules.decide(merge(own).record, own, _reverting(own, changes))
        for number, own in changes.items()
        if isinstance(number, int) and only in (None, number)
    }


def outcome(*records, **config):
    return outcomes(records, only=1, **config)[1]


def story(outcome):
    return " ".join(event.kind for event in outcome.timeline)


def _reverting(own, changes):
    found = [own]
    for undone in found:
        names = {name for record in undone for name in links.names(record)}
        found += [
            change
            for change in changes.values()
            if change not in found and any(names & links.undoes(record) for record in change)
        ]
    return [record for change in found[1:] for record in change]
