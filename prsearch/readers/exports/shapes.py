"""Where each kind of export keeps each fact. A new shape is one more mapping here.

A mapping goes from our name for a fact to dotted paths, separated by spaces; the step `0` takes a
list's first item. The mappings are laid over each other, so that a mix of shapes is read too.
"""

from collections.abc import Container
from typing import Any


class Shapes:
    def __init__(self, *mappings: dict[str, str]) -> None:
        self._plain: dict[str, str] = {}
        self._nested: list[tuple[str, str, list[str]]] = []
        for mapping in mappings:
            for fact, paths in mapping.items():
                for key, *steps in (path.split(".") for path in paths.split()):
                    if steps:
                        self._nested.append((fact, key, steps))
                    elif self._plain.setdefault(key, fact) != fact:
                        raise ValueError(f"two shapes disagree about {key}")
        self._parents = frozenset(key for _, key, _ in self._nested)
        self.keys = self._parents.union(self._plain)

    def keys_apart_from(self, facts: Container[str]) -> set[str]:
        """The keys that hold some other fact."""
        nested = {key for fact, key, _ in self._nested if fact not in facts}
        return nested | {key for key, fact in self._plain.items() if fact not in facts}

    def pick(self, payload: dict[str, Any]) -> dict[str, Any]:
        """The facts that a payload states, as it spells them. Null states nothing."""
        plain = self._plain
        facts = {
            plain[k]: value for k, value in payload.items() if value is not None and k in plain
        }
        if not self._parents.isdisjoint(payload):
            for fact, key, steps in self._nested:
                if value := payload.get(key):
                    for step in steps:
                        if type(value) is list and step == "0":
                            value = value[0] if value else None
                            continue
                        value = value.get(step) if type(value) is dict else None
                    if value is not None:
                        facts[fact] = value
        return facts


_COMMON = {
    name: name
    for name in (
        *("number", "title", "body", "state", "url", "author", "draft", "labels", "assignees"),
        *("milestone", "additions", "deletions", "files", "comments", "reviews", "commits"),
    )
}

# GitHub's and Gitea's pulls, issues and search items.
_REST = {
    "web_url": "html_url",
    "pull_url": "pull_request.html_url",
    "repo": "base.repo.full_name repository.full_name",
    "author": "user",
    "migrated_author": "original_author",
    "draft": "pull_request.draft",
    "created": "created_at",
    "updated": "updated_at",
    "closed": "closed_at",
    "merged": "merged_at pull_request.merged_at",
    "is_merged": "merged pull_request.merged",  # a flag, but the time in our own export
    "merged_by": "merged_by",
    "merge_commit": "merge_commit_sha",
    "base": "base",
    "head": "head",
    "assignee": "assignee",
    "review_requested": "requested_reviewers",
    "teams_requested": "requested_teams requested_reviewers_teams",
    "changed_files": "changed_files",
    "inline_comments": "review_comments",
    "events": "events timeline",
    "issue_only": "state_reason",
    "milestone_only": "open_issues",
}

# GitHub's GraphQL nodes, which `gh pr`, `gh search prs` and the IETF's archives flatten.
_GRAPHQL = {
    "type": "__typename",
    "is_pull": "isPullRequest",
    "web_url": "permalink",
    "repo": "repository.nameWithOwner baseRepository.nameWithOwner",
    "plain_body": "bodyText",
    "draft": "isDraft",
    "created": "createdAt",
    "updated": "updatedAt",
    "closed": "closedAt",
    "merged": "mergedAt",
    "merged_by": "mergedBy",
    "merge_commit": "mergeCommit.oid",
    "base": "baseRefName",
    "head": "headRefName",
    "review_requested": "reviewRequests",
    "review": "reviewDecision",
    "changed_files": "changedFiles",
    "comment_count": "commentsCount",
    "latest_reviews": "latestReviews",
    "inline_comments": "reviewComments",
    "threads": "reviewThreads",
    "events": "timelineItems",
    "closes": "closingIssuesReferences",
    "issue_only": "stateReason isPinned",
}

_GITLAB = {
    "number": "iid",
    "web_url": "web_url",
    "plain_body": "description",
    "draft": "work_in_progress",
    "merged_by": "merge_user",
    "squash_commit": "squash_commit_sha",
    "base": "target_branch",
    "head": "source_branch",
    "review_requested": "reviewers",
    "approved_by": "approved_by",
    "files": "changes",
    "changed_files": "changes_count",
    "comment_count": "user_notes_count",
    "conversation": "notes",
    "threads": "discussions",
    "closes": "closes_issues",
    "issue_only": "issue_type",
}

# A REST pull with its lists added.
_PYTHON_GITHUB_BACKUP = {
    "conversation": "comment_regular_data",
    "threads": "comment_data",
    "reviews": "review_data",
    "listed_commits": "commit_data",
    "events": "event_data",
}

# Perceval, of GrimoireLab, adds its own lists to GitHub's and GitLab's objects.
_PERCEVAL = {
    "conversation": "comments_data notes_data",
    "inline_comments": "review_comments_data",
    "reviews": "reviews_data",
    "listed_commits": "commits_data",
}

# GitHub's migration archive has links for people and labels, and comments in files of their own.
_MIGRATION = {
    "review_requested": "review_requests",
    "closes": "close_issue_references",
}

# Bitbucket Cloud, then Data Center. The number is in the link.
_BITBUCKET = {
    "url": "links.self.0.href",
    "web_url": "links.html.href",
    "created": "created_on createdDate",
    "updated": "updated_on updatedDate",
    "closed": "closed_on closedDate",
    "merge_commit": "merge_commit.hash properties.mergeCommit.id",
    "base": "destination.branch.name toRef.displayId",
    "head": "source.branch.name fromRef.displayId",
    "participants": "participants",
}

# What `prsearch export` writes.
_OWN = {
    "own_repo": "repo",
    "own_closed": "closed",  # a flag in GraphQL
    **{
        name: name
        for name in (
            *("host", "forge_state", "created", "updated", "merge_commit", "release", "areas"),
            *("review", "review_requested", "review_ids", "stack", "comment_count", "inferred"),
            *("commenters", "reviewed_by", "dropped", "closes", "kinds", "area_origins"),
        )
    },
}

PULL = Shapes(
    _COMMON,
    _REST,
    _GRAPHQL,
    _GITLAB,
    _PYTHON_GITHUB_BACKUP,
    _PERCEVAL,
    _MIGRATION,
    _BITBUCKET,
    _OWN,
)

# From a key above to the headings of a CSV column, best first. A heading is compared in lower case,
# without spaces, punctuation, words in brackets, or "PR" in front.
COLUMNS = {
    "url": "htmlurl weburl url link permalink",
    "number": "number iid # no num pr pullrequest",
    "title": "title subject summary",
    "body": "body description",
    "repo": "repo repository reponame repositoryname",
    "author": "authorusername authorlogin userlogin author user creator createdby openedby",
    "state": "state status",
    "draft": "draft isdraft",
    "created": "created createdat createdon createddate creationdate datecreated opened openedat",
    "updated": "updated updatedat updatedon updateddate lastupdated",
    "closed": "closedat closedon closeddate closedate dateclosed closed",
    "merged": "mergedat mergedon mergeddate mergedate datemerged merged",
    "merged_by": "mergedusername mergedbylogin mergedby",
    "merge_commit": "mergecommit mergecommitsha",
    "base": "base baseref baserefname basebranch targetbranch",
    "head": "head headref headrefname headbranch sourcebranch branch",
    "labels": "labels label tags",
    "assignees": "assigneeusernames assignees assignee",
    "reviewers": "requestedreviewers reviewers",
    "approved_by": "approverusernames approvedby approvers",
    "changed_files": "changedfiles fileschanged",
    "comment_count": "commentcount commentscount comments",
    **{
        name: name
        for name in (
            "milestone",
            "release",
            "additions",
            "deletions",
            "areas",
            "reverted",
            "relanded",
        )
    },
}

# An object that holds one pull request, with more about it alongside.
ENVELOPE = Shapes(
    # github-metadata-backup, and what `sync` fetches
    {
        "pull": "pull pr basic_info",
        "issue": "issue",
        "conversation": "comments issue_comments",
        "inline_comments": "review_comments",
        "reviews": "reviews",
        "files": "files",
        "listed_commits": "commits",
        "events": "events timeline",
    },
    # a webhook's delivery, which is also the payload of an event in GH Archive
    {
        "pull": "pull_request pullrequest",
        "action": "action",
        "comment": "comment",
        "one_review": "review",
        "repo": "repository.full_name",
    },
    # an event that carries its issue, from Perceval or from REST's /issues/events
    {"event": "eventType event"},
)

# A comment, a review, a commit or an event: timelines mix them all.
ENTRY_TYPE = ("event", "eventType", "type", "__typename", "kind")
ENTRY = Shapes(
    {
        "body": "body content.raw",
        "plain_body": "bodyText",
        "author": "user author",
        "migrated_author": "original_author",
        "actor": "actor",
        "created": "created_at createdAt created_on participated_on created time",
        "submitted": "submitted_at submittedAt",
        "web_url": "html_url links.html.href",
        "url": "url",
        "id": "id",
        "database_id": "databaseId fullDatabaseId",
        "noteable": "noteable_type",  # only GitLab's notes have it
        "review_id": "pull_request_review_id",
        "reply_to": "reply_to in_reply_to in_reply_to_id replyTo.databaseId replyTo.url parent.id",
        "path": "path position.new_path inline.path",
        "hunk": "hunk diff_hunk diffHunk",
        # The original lines are those of the hunk. The others move with each push.
        "original_line": "original_line originalLine",
        "original_start_line": "original_start_line originalStartLine",
        "line": "line position.old_line position.new_line inline.from inline.to",
        "start_line": "start_line startLine position.line_range.start.new_line",
        "verdict": "state verdict status",
        "replies": "comments notes",
        "commit": "commit_id closer.oid closer.mergeCommit.oid commit",
        "evidence": "closer.message evidence",
        **{name: name for name in ("kind", "dismissed", "system", "bot", "through", "reason")},
    }
)

COMMIT = Shapes(
    {
        "sha": "sha oid commit.oid",
        "message": "message commit.message",
        "headline": "messageHeadline commit.messageHeadline",
        "rest": "messageBody commit.messageBody",
        "time": "committer.date commit.committer.date committed_date time",
    },
    {"time": "committedDate commit.committedDate"},
)

# Something with a name: a label, a milestone, a branch, a file, a team or a requested reviewer.
NAMED = Shapes(
    {
        "login": "login username requestedReviewer.login user.username nickname user.slug",
        "handle": "slug requestedReviewer.slug ref path filename new_path",
        "name": "name title requestedReviewer.name reviewer",
    }
)

# What a wrapper says of all the pull requests in it.
WRAPPER = Shapes({"repo": "repo nameWithOwner full_name"})
