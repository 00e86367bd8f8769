import json
from datetime import UTC, datetime

import pytest

from prsearch.model import Comment, Commit, Event, Skipped
from prsearch.readers.exports import read_payload
from tests.readers.payloads import OTHER_SHA, SHA, SITE, gh_pull, rest_pull, user


def day(number):
    return datetime(2023, 4, number, tzinfo=UTC)


def at(number):
    return f"2023-04-{number:02}T00:00:00Z"


def turns(record):
    return [(c.author, c.kind, c.verdict, c.body) for c in record.comments]


def test_a_rest_pull_states_only_what_it_has():
    record = read_payload(rest_pull(comments=3, commits=2, review_comments=1, assignee=user("bo")))
    assert (record.host, record.repo, record.number) == ("github.com", "acme/kiln", 7)
    assert (record.url, record.base, record.head) == (f"{SITE}/pull/7", "main", "slow")
    assert (record.comment_count, record.assignees) == (3, ("bo",))
    assert (record.comments, record.commits, record.labels, record.draft) == (None,) * 4


def test_a_trial_merge_is_no_landing():
    assert read_payload(rest_pull(state="closed")).merge_commit is None
    merged = read_payload(rest_pull(state="closed", merged_at=at(2), merged_by=user("bo")))
    assert (merged.state, merged.merged, merged.merged_by) == ("merged", day(2), "bo")
    assert merged.merge_commit == SHA


def test_a_search_item_is_merged_by_its_stub():
    stub = {"html_url": f"{SITE}/pull/7", "merged_at": at(2)}
    item = {"number": 7, "title": "T", "state": "closed", "pull_request": stub}
    record = read_payload(item | {"url": "https://api.github.com/repos/acme/kiln/issues/7"})
    assert (record.repo, record.state, record.merged) == ("acme/kiln", "merged", day(2))


@pytest.mark.parametrize(
    "payload",
    [
        {"number": 7, "title": "T", "html_url": f"{SITE}/issues/7"},
        {"number": 7, "title": "T", "html_url": f"{SITE}/issues/7", "pull_request": None},
        {"number": 7, "title": "T", "url": f"{SITE}/issues/7", "pull_request": {"html_url": None}},
        {"number": 7, "title": "T", "state": "CLOSED", "stateReason": "COMPLETED"},
        {"number": 7, "title": "T", "isPullRequest": False},
        {"number": 7, "title": "T", "__typename": "Issue"},
        {"iid": 7, "title": "T", "web_url": "https://gitlab.com/acme/kiln/-/issues/7"},
        {"type": "issue", "issue": {"number": 7, "title": "T"}, "events": []},
    ],
)
def test_issues_are_told_from_pull_requests(payload):
    issue = read_payload(payload)
    assert (issue.kind, issue.number, issue.title) == ("issue", 7, "T")


def test_an_issue_keeps_its_text_and_what_closed_it():
    issue = {
        "html_url": f"{SITE}/issues/3",
        "title": "Cracks",
        "body": "All over",
        "state": "closed",
    }
    events = [
        {"event": "commented", "user": user("bo"), "body": "Same here"},
        {"event": "closed", "commit_id": SHA, "created_at": at(2)},
    ]
    record = read_payload({"issue": issue | {"user": user("ada")}, "events": events})
    assert (record.kind, record.repo, record.number) == ("issue", "acme/kiln", 3)
    assert (record.author, record.body, record.comments) == ("ada", "All over", None)
    assert record.events == (Event(kind="closed", time=day(2), commit=SHA),)


def test_a_discussion_is_skipped():
    assert read_payload({"title": "T", "url": f"{SITE}/discussions/3"}).reason == "a discussion"


@pytest.mark.parametrize(
    "payload",
    [
        {"name": "kiln", "version": "1.0.0"},
        {"title": "Schema", "type": "object"},
        {"number": 1, "title": "Chapter one", "pages": 30},
        {"number": 1, "title": "v1", "state": "open", "html_url": f"{SITE}/milestone/1"},
        {"body": "Nice", "html_url": f"{SITE}/commit/{SHA}#commitcomment-1"},
        {"number": 7, "url": "https://api.github.com/repos/acme/kiln/pulls/7", "head": {}},
    ],
)
def test_other_objects_are_not_recognised(payload):
    assert read_payload(payload) is None


def test_the_repository_and_number_come_from_the_link_when_left_out():
    record = read_payload({"title": "T", "url": f"{SITE}/pull/12"}, repo="other/one")
    assert (record.repo, record.number) == ("acme/kiln", 12)
    assert read_payload({"number": 3, "title": "T"}, repo="other/one").repo == "other/one"
    assert read_payload(gh_pull(), host="git.example.com").host == "git.example.com"


def test_gh_lists():
    record = read_payload(
        gh_pull(
            author={"login": "app/renovate", "is_bot": True},
            mergedAt="0001-01-01T00:00:00Z",
            reviewDecision="REVIEW_REQUIRED",
            milestone={"number": 1, "title": "v2"},
            files=[{"path": "src/a b.c", "additions": 1}],
            reviewRequests=[{"login": "bo"}, {"name": "Potters", "slug": "acme/potters"}],
            commits=[{"oid": SHA, "messageHeadline": "Cool slo…", "messageBody": "…wly\n\nWhy"}],
        )
    )
    assert (record.state, record.review) == ("open", "required")
    assert (record.milestone, record.files) == ("v2", ("src/a b.c",))
    assert record.review_requested == ("bo", "acme/potters")
    assert record.commits == (Commit(sha=SHA, message="Cool slowly\n\nWhy"),)


def test_a_graphql_node_with_its_closing_commit():
    closed = {"__typename": "ClosedEvent", "createdAt": at(5)}
    robot = {"__typename": "Bot", "login": "ci"}
    record = read_payload(
        gh_pull(
            state="CLOSED",
            author=None,
            labels={"edges": [{"node": {"name": "glaze"}}, None]},
            reviewRequests={"nodes": [{"requestedReviewer": {"login": "cy"}}]},
            comments={"totalCount": 9, "nodes": [{"body": "Green", "author": robot}, None]},
            reviews={"nodes": [{"state": "APPROVED", "author": user("bo"), "submittedAt": at(3)}]},
            reviewComments=[{"body": "Why?", "user": user("bo"), "path": "a", "created_at": at(2)}],
            timelineItems={"nodes": [closed | {"closer": {"oid": SHA, "message": "Cool"}}]},
        )
    )
    assert (record.author, record.labels, record.comment_count) == (None, ("glaze",), 9)
    assert record.review_requested == ("cy",)
    assert record.comments == (
        Comment(body="Why?", author="bo", created=day(2), kind="inline", path="a"),
        Comment(body="", author="bo", created=day(3), kind="review", verdict="approved"),
        Comment(body="Green", author="ci", bot=True),
    )
    assert record.events == (Event(kind="closed", time=day(5), commit=SHA, evidence="Cool"),)


def test_a_backup_keeps_its_conversation_in_the_timeline():
    events = [
        {"event": "committed", "sha": SHA, "message": "Cool", "committer": {"date": at(1)}},
        {"event": "labeled", "actor": user("bo"), "label": {"name": "glaze"}},
        {"event": "commented", "user": user("bo"), "body": "ACK", "created_at": at(2)},
        {"event": "reviewed", "user": user("cy"), "state": "approved", "submitted_at": at(4)},
        {"event": "merged", "actor": user("di"), "commit_id": OTHER_SHA, "created_at": at(5)},
    ]
    inline = [{"user": None, "body": "Typo", "path": "a", "created_at": at(3)}]
    pull = rest_pull(state="closed", comments=1, commits=1)
    record = read_payload({"type": "pull", "pull": pull, "events": events, "comments": inline})
    assert turns(record) == [
        ("bo", "comment", None, "ACK"),
        (None, "inline", None, "Typo"),
        ("cy", "review", "approved", ""),
    ]
    assert (record.state, record.merged_by, record.merge_commit) == ("merged", "di", OTHER_SHA)
    assert record.commits == (Commit(sha=SHA, message="Cool", time=day(1)),)
    assert record.comment_count == 1


def test_a_gitea_bundle():
    comment = {"user": user("mover"), "original_author": "bo", "body": "Hi", "created_at": at(1)}
    record = read_payload(
        {
            "pull": rest_pull(html_url="http://127.0.0.1:3000/git/acme/kiln/pulls/7"),
            "comments": [comment],
            "reviews": [
                {"user": user("cy"), "state": "REQUEST_CHANGES", "submitted_at": at(2)},
                {"user": user("di"), "state": "APPROVED", "dismissed": True, "submitted_at": at(3)},
                {"user": user("ed"), "state": "REQUEST_REVIEW", "submitted_at": at(4)},
                {"user": user("fa"), "state": "PENDING", "body": "Unsent"},
            ],
            "files": [{"filename": "kiln.c"}],
            "events": [comment | {"type": "comment"}, {"type": "reopen", "user": user("bo")}],
        }
    )
    assert (record.host, record.repo, record.files) == ("127.0.0.1:3000", "acme/kiln", ("kiln.c",))
    assert turns(record) == [
        ("bo", "comment", None, "Hi"),
        ("cy", "review", "changes_requested", ""),
        ("di", "review", "dismissed", ""),
    ]
    assert record.events == (Event(kind="reopened", actor="bo"),)


def test_python_github_backup_lists():
    record = read_payload(
        rest_pull(
            comment_regular_data=[{"user": user("bo"), "body": "Hi", "created_at": at(1)}],
            comment_data=[{"user": user("cy"), "body": "Hm", "path": "a", "created_at": at(2)}],
            commit_data=[{"sha": SHA, "commit": {"message": "Cool"}}],
        )
    )
    assert turns(record) == [("bo", "comment", None, "Hi"), ("cy", "inline", None, "Hm")]
    assert record.commits == (Commit(sha=SHA, message="Cool"),)


def test_the_comments_of_a_review_are_by_its_author():
    review = {"author": "bo", "state": "APPROVED", "comments": [{"body": "Nit"}]}
    assert turns(read_payload(gh_pull(reviews=[review]))) == [
        ("bo", "review", "approved", ""),
        ("bo", "inline", None, "Nit"),
    ]


def test_a_gitlab_merge_request():
    notes = [{"body": "added 1 commit", "system": True}, {"body": "Good", "author": user("bo")}]
    record = read_payload(
        {
            "id": 90210,
            "iid": 4,
            "title": "T",
            "description": "D",
            "state": "merged",
            "author": {"name": "Ada L", "username": "ada"},
            "labels": ["glaze"],
            "merge_commit_sha": None,
            "squash_commit_sha": SHA,
            "web_url": "https://gitlab.example.com/acme/tools/kiln/-/merge_requests/4",
            "discussions": [{"notes": notes}],
        }
    )
    assert (record.host, record.repo, record.number) == ("gitlab.example.com", "acme/tools/kiln", 4)
    assert (record.author, record.body, record.labels) == ("ada", "D", ("glaze",))
    assert (record.state, record.merge_commit) == ("merged", SHA)
    assert turns(record) == [("bo", "comment", None, "Good")]


@pytest.mark.parametrize("pack", [dict, json.dumps])
def test_archived_events(pack):
    def event(kind, **payload):
        return read_payload({"type": kind, "payload": pack(payload), "created_at": at(9)})

    comment = {"user": user("bo"), "body": "Hi"}
    issue = {"number": 7, "title": "T", "pull_request": {"html_url": f"{SITE}/pull/7"}}
    commented = event("IssueCommentEvent", action="created", issue=issue, comment=comment)
    assert turns(commented) == [("bo", "comment", None, "Hi")]
    assert (
        event("IssueCommentEvent", action="deleted", issue=issue, comment=comment).comments is None
    )

    trimmed = {"number": 7, "url": "https://api.github.com/repos/acme/kiln/pulls/7"}
    merged = event("PullRequestEvent", action="merged", number=7, pull_request=trimmed)
    assert (merged.repo, merged.state, merged.updated) == ("acme/kiln", "merged", day(9))
    assert (merged.title, merged.url) == (None, None)
    assert isinstance(event("PushEvent", commits=[]), Skipped)


HUNK = "@@ -10,4 +20,5 @@ def cool():\n a\n-b\n+c\n+d\n+e"


def places(record):
    return [(c.id, c.reply_to, c.start_line, c.line, c.hunk) for c in record.comments]


def test_inline_comments_have_their_thread_and_the_lines_of_their_hunk():
    first = {"id": 5, "body": "Why?", "path": "a", "diff_hunk": HUNK, "line": 90, "start_line": 88}
    first |= {"original_line": 23, "original_start_line": 21}
    reply = {"html_url": f"{SITE}/pull/7/files#r6", "body": "So.", "path": "a", "diff_hunk": HUNK}
    record = read_payload(rest_pull(review_comments=[first, reply | {"in_reply_to_id": 5}]))
    assert places(record) == [
        ("discussion_r5", None, 21, 23, "-b\n+c\n+d\n+e"),
        ("discussion_r6", "discussion_r5", None, 23, "-b\n+c\n+d\n+e"),
    ]


def test_a_graphql_thread_hangs_from_its_first_comment():
    nodes = [{"id": "PRRC_x", "databaseId": n, "body": f"Turn {n}"} for n in (1, 2, 3)]
    thread = {"path": "a", "line": 4, "comments": {"nodes": nodes}}
    assert places(read_payload(gh_pull(reviewThreads={"nodes": [thread]}))) == [
        ("discussion_r1", None, None, 4, None),
        ("discussion_r2", "discussion_r1", None, 4, None),
        ("discussion_r3", "discussion_r1", None, 4, None),
    ]


def test_a_gitea_thread_is_the_comments_of_one_review_on_one_line():
    def inline(number, review):
        link = f"{SITE}/pulls/7#issuecomment-{number}"
        place = {"path": "a", "diff_hunk": HUNK, "pull_request_review_id": review}
        return {"html_url": link, "body": "Hm"} | place

    record = read_payload(rest_pull(review_comments=[inline(1, 8), inline(2, 8), inline(3, 9)]))
    assert [c.reply_to for c in record.comments] == [None, "issuecomment-1", None]


def test_the_issues_that_a_pull_request_closes():
    by_number = {"number": 4, "repository": {"nameWithOwner": "acme/glaze"}}
    nodes = [{"number": 3, "url": f"{SITE}/issues/3"}, by_number, None]
    record = read_payload(gh_pull(closingIssuesReferences={"nodes": nodes}))
    assert record.closes == ("github.com/acme/kiln#3", "github.com/acme/glaze#4")


def test_our_own_record_is_read_without_its_default_keys():
    own = {"id": "github.com/acme/kiln#7", "number": 7, "repo": "acme/kiln", "state": "merged"}
    own |= {"merged": at(2), "kinds": ["fix"], "area_origins": {"glaze": "its paths"}}
    record = read_payload(own | {"timeline": [{"kind": "reverted", "reason": "It cracked."}]})
    assert (record.state, record.merged, record.kinds) == (None, day(2), ("fix",))
    assert (record.area_origins, record.events[0].reason) == ({"glaze": "its paths"}, "It cracked.")


def test_an_empty_list_of_our_own_is_unknown_unless_it_is_worked_out():
    record = read_payload(gh_pull(forge_state="open", labels=[], areas=[], kinds=[]))
    assert (record.labels, record.areas, record.kinds) == (None, (), ())
