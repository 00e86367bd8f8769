"""Migration archives, Perceval and Bitbucket, and comments in lists that are not known."""

import gzip
import json
from collections import Counter
from datetime import UTC, datetime

import pytest

from prsearch.assemble.merge import merge
from prsearch.model import Commit, Record, Skipped
from prsearch.readers.exports import read_payload
from tests.readers.payloads import SHA, SITE, gh_pull, json_lines, problems, read, rest_pull, user
from tests.readers.test_archives import tarred

PULL = f"{SITE}/pull/7"
WHEN = "2023-04-02T00:00:00Z"
DAY = datetime(2023, 4, 2, tzinfo=UTC)


def merged(items):
    return merge([item for item in items if isinstance(item, Record)]).record


def turns(record):
    return {(c.author, c.kind, c.verdict, c.body) for c in record.comments}


def test_a_migration_archive_is_put_together_from_its_files(tmp_path):
    def entry(kind, link, **more):
        by = dict.fromkeys(["actor" if kind == "issue_event" else "user"], "https://github.com/bo")
        return {"type": kind, "url": link, "pull_request": PULL, "created_at": WHEN} | by | more

    pull = {
        "type": "pull_request",
        "url": PULL,
        "user": "https://github.com/ada",
        "title": "Cool the kiln slowly",
        "labels": [f"{SITE}/labels/good%20first%20issue", f"{SITE}/labels/area%2Fglaze"],
        "assignees": ["https://github.com/cy"],
        "milestone": f"{SITE}/milestones/1",
        "review_requests": [{"reviewer": "https://github.com/di", "reviewer_type": "User"}],
        "close_issue_references": [{"issue": f"{SITE}/issues/3"}],
        "merged_at": WHEN,
        "closed_at": WHEN,
    }
    inline = {"body": "Typo", "state": 1, "path": "a.c", "diff_hunk": "@@ -1 +1,2 @@\n a\n+b"}
    files = {
        "issue_comments": [
            entry("issue_comment", f"{PULL}#issuecomment-1", body="Hi"),
            entry("issue_comment", f"{SITE}/issues/3#issuecomment-2", body="Elsewhere"),
        ],
        "issue_events": [entry("issue_event", f"{PULL}#event-9", event="merged", commit_id=SHA)],
        "pull_request_reviews": [
            entry("pull_request_review", f"{PULL}/files#pullrequestreview-4", body="", state=40)
        ],
        "pull_request_review_comments": [
            entry("review_comment", f"{PULL}/files#r5", **inline),
            entry("review_comment", f"{PULL}/files#r6", in_reply_to=f"{PULL}/files#r5", **inline),
        ],
        "pull_requests": [pull],
    }
    packed = tarred({f"{name}_000001.json": json.dumps(v).encode() for name, v in files.items()})
    items = read(tmp_path, gzip.compress(packed))
    record = merged(items)
    assert problems(items) == []
    assert (record.author, record.assignees, record.review_requested) == ("ada", ("cy",), ("di",))
    assert (record.labels, record.milestone) == (("good first issue", "area/glaze"), None)
    assert (record.state, record.merged_by, record.merge_commit) == ("merged", "bo", SHA)
    assert record.closes == ("github.com/acme/kiln#3",)
    assert {(c.id, c.author, c.verdict, c.reply_to, c.line) for c in record.comments} == {
        ("issuecomment-1", "bo", None, None, None),
        ("pullrequestreview-4", "bo", "approved", None, None),
        ("discussion_r5", "bo", None, None, 2),
        ("discussion_r6", "bo", None, "discussion_r5", 2),
    }


@pytest.mark.parametrize(("closed", "state"), [(None, "open"), (WHEN, "closed")])
def test_a_migration_archive_states_only_when_it_was_closed(closed, state):
    pull = {"type": "pull_request", "url": PULL, "title": "T", "closed_at": closed}
    assert read_payload(pull).state == state


def test_perceval_adds_lists_and_gives_events_one_by_one(tmp_path):
    pull = rest_pull(
        comments_data=[{"body": "Hi", "user": user("bo")}],
        review_comments_data=[{"body": "Typo", "user": user("cy"), "path": "a.c"}],
        reviews_data=[{"state": "APPROVED", "user": user("di")}],
        commits_data=[SHA],
    )
    issue = {"number": 7, "title": "T", "state": "closed", "pull_request": {"html_url": PULL}}
    event = {"eventType": "MergedEvent", "actor": user("ed"), "createdAt": WHEN, "issue": issue}
    event["url"] = f"{PULL}#event-9"
    wrapped = ({"backend_name": "GitHub", "data": data} for data in (pull, event))
    record = merged(read(tmp_path, json_lines(*wrapped)))
    assert turns(record) == {
        ("bo", "comment", None, "Hi"),
        ("cy", "inline", None, "Typo"),
        ("di", "review", "approved", ""),
    }
    assert (record.state, record.merged, record.merged_by) == ("merged", DAY, "ed")
    assert record.commits == (Commit(sha=SHA),)


def test_bitbucket_cloud_with_its_comments_in_another_list(tmp_path):
    link = "https://bitbucket.org/acme/kiln/pull-requests/7"
    pull = {
        "type": "pullrequest",
        "id": 7,
        "title": "Cool",
        "description": "Slowly.",
        "state": "MERGED",
        "author": {"nickname": "ada", "display_name": "Ada L"},
        "created_on": WHEN,
        "links": {"html": {"href": link}},
        "destination": {"branch": {"name": "main"}},
        "merge_commit": {"hash": SHA[:12]},
        "participants": [
            {"user": {"nickname": "bo"}, "state": "approved"},
            {"user": {"nickname": "cy"}, "state": None},
        ],
    }
    comment = {
        "id": 9,
        "content": {"raw": "Typo"},
        "user": {"nickname": "cy"},
        "inline": {"path": "a.c", "from": None, "to": 4},
        "parent": {"id": 8},
        "pullrequest": {"id": 7, "title": "Cool"},
        "links": {"html": {"href": f"{link}/_/diff#comment-9"}},
    }
    record = merged(read(tmp_path, json_lines({"values": [pull]}, {"values": [comment]})))
    assert (record.host, record.repo, record.number) == ("bitbucket.org", "acme/kiln", 7)
    assert (record.author, record.body, record.created) == ("ada", "Slowly.", DAY)
    assert (record.state, record.base, record.merge_commit) == ("merged", "main", SHA[:12])
    assert turns(record) == {("bo", "review", "approved", ""), ("cy", "inline", None, "Typo")}
    assert ("comment-8", 4) in [(c.reply_to, c.line) for c in record.comments]


def test_bitbucket_data_center():
    link = "https://git.example.com/projects/ACME/repos/kiln/pull-requests/7"
    record = read_payload(
        {
            "id": 7,
            "title": "Cool",
            "state": "DECLINED",
            "closed": True,
            "closedDate": int(DAY.timestamp() * 1000),
            "author": {"user": {"slug": "ada"}, "role": "AUTHOR"},
            "reviewers": [{"user": {"slug": "bo"}, "status": "NEEDS_WORK"}],
            "fromRef": {"displayId": "slow"},
            "links": {"self": [{"href": link}]},
        }
    )
    assert (record.repo, record.number, record.author) == ("ACME/kiln", 7, "ada")
    assert (record.state, record.closed, record.head) == ("closed", DAY, "slow")
    assert turns(record) == {("bo", "review", "changes_requested", "")}


@pytest.mark.parametrize("padding", [0, 300_000])
@pytest.mark.parametrize("key", ["remarks", "comments"])
def test_comments_that_no_mapping_reads_are_counted(tmp_path, key, padding):
    pull = gh_pull(body="x" * padding, **{key: [{"text": "Hi", "author": "bo"}] * 2})
    pull["reviews"] = [{"body": "Unsent", "author": "cy", "state": "PENDING"}]
    items = read(tmp_path, json.dumps([pull]))
    assert Counter(item.reason for item in items if isinstance(item, Skipped)) == {
        f"a comment under '{key}', in a shape that prsearch does not know": 2
    }


@pytest.mark.parametrize(
    ("member", "unread"),
    [
        ({"comments": [{"author": "bo", "body": "Hi"}]}, 1),
        ([{"id": 1, "posts": [{"author": "bo", "message": "Hi"}] * 2}], 2),
        ([{"action": "COMMENTED", "user": "bo", "comment": {"text": "Hi", "author": "bo"}}], 1),
        ([{"text": "Hi", "date": WHEN}], 1),
        ([{"user": "bo", "content": "heart"}], 0),
        ([{"sha": SHA, "author": "bo", "message": "Cool"}], 0),
    ],
)
def test_unread_comments_are_found_at_any_depth(tmp_path, member, unread):
    _, *skipped = read(tmp_path, json_lines(gh_pull(extra=member)))
    assert ["'extra'" in item.reason for item in skipped] == [True] * unread


@pytest.mark.parametrize(
    "comments", [["Hi"], {"nodes": [{"bodyText": "Hi"}]}, {"values": [{"content": {"raw": "Hi"}}]}]
)
def test_other_ways_to_list_comments(comments):
    assert [one.body for one in read_payload(gh_pull(comments=comments)).comments] == ["Hi"]


def test_the_same_words_on_two_lines_of_a_file_are_two_comments():
    ditto = {"author": "bo", "body": "Ditto", "createdAt": WHEN, "path": "a.c"}
    record = read_payload(gh_pull(reviewComments=[ditto | {"line": line} for line in (3, 9)]))
    assert [one.line for one in record.comments] == [3, 9]
