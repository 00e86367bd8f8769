from itertools import permutations

import pytest
from msgspec.structs import replace

from prsearch.model import Commit, Event
from tests.assemble.histories import commit, day, outcome, pull, sha, story

STARTED = "### Merge started\nYour change will be merged once all checks pass."
FAILED = "## Merge failed\n**Reason**: a check failed"
REVERTED = "@kim your PR has been successfully reverted."


def merged_in(when, by=None):
    return (by or when, "bot", f"@raj merged this pull request in {sha(when)[:7]}.")


def revert_of(when, landed):
    return commit(when, None, "Revert it", f"This reverts commit {sha(landed)}.")


@pytest.mark.parametrize(
    ("fields", "state"),
    [
        ({"state": "open"}, "open"),
        ({"state": "open", "draft": True}, "draft"),
        ({"state": "closed", "draft": True}, "closed"),
        ({"state": None}, "unknown"),
        ({"state": "merged"}, "merged"),
    ],
)
def test_without_other_evidence_the_forge_is_right(fields, state):
    assert outcome(pull(**fields)).state == state


def test_one_landing_seen_by_a_page_an_export_and_a_commit_is_one_event():
    page = pull((None, None, merged_in(3)[2]), kind="page", source="page", labels=("Merged",))
    closed = Event(kind="closed", time=day(3), commit=sha(3))
    export = pull(merged_in(3, by=3.5), events=(closed,), closed=day(3))
    results = {outcome(*order) for order in permutations([page, export, commit(3, 1)])}
    (result,) = results
    assert story(result) == "landed" and not result.inferred
    assert (result.merged, result.merged_by, result.merge_commit) == (day(3), "raj", sha(3))


def test_a_late_report_of_the_landing_does_not_undo_the_revert():
    result = outcome(pull(merged_in(3, by=5)), commit(3, 1), revert_of(4, 3))
    assert (story(result), result.state, result.reverted) == ("landed reverted", "merged", True)


def test_the_commits_of_one_push_are_one_landing():
    result = outcome(commit(3, 1), commit(3.001, 1))
    assert (story(result), result.merge_commit) == ("landed", sha(3.001))


def test_a_reland_under_its_own_number():
    result = outcome(commit(1, 1), revert_of(2, 1), commit(3, 1))
    assert (result.reverted, result.relanded) == (False, True)
    assert (result.merged, result.merge_commit) == (day(3), sha(3))


@pytest.mark.parametrize(
    ("said", "fields", "expected"),
    [
        ([STARTED], {}, ("merged", "landed")),
        ([STARTED], {"labels": ()}, ("closed", "")),
        ([STARTED, FAILED], {"labels": ()}, ("closed", "")),
        ([STARTED, REVERTED], {"state": "open"}, ("open", "landed reverted")),
        ([STARTED, REVERTED, STARTED], {"state": "open"}, ("open", "landed reverted")),
        ([STARTED, REVERTED, STARTED, FAILED], {}, ("merged", "landed reverted")),
        ([STARTED, REVERTED, STARTED], {}, ("merged", "landed reverted landed")),
        ([REVERTED], {}, ("merged", "landed reverted")),
    ],
)
def test_a_bot_that_announces_merges_but_no_success(said, fields, expected):
    comments = [(when, "pytorchmergebot", text) for when, text in enumerate(said)]
    result = outcome(pull(*comments, **{"labels": ("Merged",)} | fields))
    assert (result.state, story(result)) == expected


def test_a_page_without_dates_keeps_its_order():
    reverted = (None, None, "This pull request has been reverted by 1234abc.")
    first, second = ((None, None, merged_in(when)[2]) for when in (1, 3))
    assert outcome(pull(first, reverted, kind="page")).reverted
    again = pull(first, reverted, second, kind="page")
    assert story(outcome(again)) == "landed reverted landed"
    assert story(outcome(again, commit(1, 1), commit(3, 1))) == "landed reverted landed"


def test_the_reverted_label_counts_only_when_nothing_else_tells():
    labelled = pull(labels=("Merged", "Reverted"))
    assert outcome(labelled).reverted and "reverted" in outcome(labelled).inferred
    for between in ([], [revert_of(2, 1)]):
        result = outcome(labelled, commit(1, 1), *between, commit(5, 1))
        assert story(result) == "landed reverted landed"


def test_reopened_after_a_revert_and_then_given_up():
    events = (Event(kind="reopened", time=day(2.1)), Event(kind="closed", time=day(9)))
    result = outcome(pull(events=events), commit(1, 1), revert_of(2, 1))
    assert (result.state, story(result)) == ("closed", "landed reverted reopened closed")
    assert result.reverted


def test_an_export_from_before_the_landing_is_out_of_date():
    history = (commit(3, 1), revert_of(4, 3))
    assert outcome(pull(state="open", updated=day(2)), *history).state == "merged"
    assert outcome(pull(state="open", updated=day(4)), *history).state == "open"


@pytest.mark.parametrize(
    ("message", "config", "state"),
    [
        ("", {}, "merged"),
        ("Fan (#1)\n\nSigned-off-by: Kim <kim@example.com>", {}, "merged"),
        ("A better fan (#2)\n\nCloses #1", {}, "closed"),
        ("", {"closing_commits": False}, "closed"),
    ],
)
def test_the_commit_that_closed_it(message, config, state):
    closed = Event(kind="closed", time=day(3), commit=sha(3), evidence=message)
    result = outcome(pull(events=(closed,)), **config)
    assert result.state == state and "@" not in result.timeline[0].evidence


@pytest.mark.parametrize(
    ("actor", "message", "fields", "state"),
    [
        ("raj", "", {}, "closed"),
        ("raj", "Cool the lid with water\n\nCloses #1", {}, "closed"),
        ("raj", "Fan\n\nCloses #1", {}, "merged"),
        ("raj", "", {"commits": (Commit(sha=sha(3)[:7]),)}, "merged"),
        ("raj", "", {"approved_by": ("kim",)}, "merged"),
        ("raj", "", {"labels": ("Merged",)}, "merged"),
        ("raj", "", {"author": "raj"}, "merged"),
        ("bot", "", {}, "merged"),
    ],
)
def test_a_maintainers_closing_commit_needs_a_second_sign(actor, message, fields, state):
    closed = Event(kind="closed", time=day(3), actor=actor, commit=sha(3), evidence=message)
    result = outcome(pull(events=(closed,), **fields))
    assert (result.state, result.timeline[0].commit) == (state, sha(3))


@pytest.mark.parametrize(
    ("when", "words", "fields", "state"),
    [
        (4, "Why was it closed? I had more to push.", {}, "closed"),
        (4, "Sorry, my merge closed this by mistake.", {}, "closed"),
        (4, "Thanks for landing it.", {}, "merged"),
        (2, "Why was it closed?", {}, "merged"),
        (4, "Why is this closed and not merged?", {"commits": (Commit(sha=sha(3)),)}, "merged"),
    ],
)
def test_a_closing_that_is_disputed_needs_a_firm_sign(when, words, fields, state):
    closed = Event(kind="closed", time=day(3), actor="raj", commit=sha(3))
    approved = pull((when, "kim", words), events=(closed,), approved_by=("eve",), **fields)
    assert outcome(approved).state == state


def test_an_exported_commit_that_a_page_refers_to():
    def state(number, trailer):
        message = f"Fan Pull Request resolved: acme#{number} {trailer}: 12ab"
        return outcome(pull(kind="page", commits=(Commit(message=message),))).state

    assert state(1, "fbshipit-source-id") == "merged"
    assert state(1, "ghstack-source-id") == state(12, "fbshipit-source-id") == "closed"


@pytest.mark.parametrize(
    "records",
    [
        [commit(1, 1), revert_of(2, 1), revert_of(3, 2)],
        [commit(1, 1), commit(2, 2, "Revert #1"), commit(3, 3, "Revert #2"), revert_of(4, 3)],
        [pull(labels=("Merged", "Reverted"))],
        [pull(merged_in(1), (2, "bot", REVERTED), state="open", updated=day(2))],
        [pull(state="merged", merged=day(1), merged_by="raj", merge_commit=sha(1))],
    ],
)
def test_our_own_export_gives_the_same_outcome(records):
    first = outcome(*records)
    exported = pull(
        state=records[0].state,
        updated=records[0].updated,
        labels=records[0].labels,
        merged=first.merged,
        merge_commit=first.merge_commit,
        events=first.timeline,
    )
    for beside in ([], records):
        again = outcome(replace(exported, source="ours"), *beside)
        assert again._replace(inferred=()) == first._replace(inferred=())
