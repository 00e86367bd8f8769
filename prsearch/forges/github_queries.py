"""The GraphQL queries that are sent to GitHub."""

from collections.abc import Collection

_ACTOR = "{ __typename login }"
_PAGE = "pageInfo { hasNextPage endCursor }"
_SUMMARY = f"""
    number url title body state isDraft createdAt updatedAt closedAt mergedAt
    author {_ACTOR} baseRefName headRefName
"""

# Each list of a pull request: its further arguments, and what is asked of an item.
CONNECTIONS = {
    "labels": ("", "name"),
    "assignees": ("", "login"),
    # Naming a team would fail the whole query for a token without the scope read:org.
    "reviewRequests": ("", "requestedReviewer { ... on User { login } }"),
    "closingIssuesReferences": ("", "url"),
    "files": ("", "path"),
    "comments": ("", f"url body createdAt author {_ACTOR}"),
    "reviews": ("", f"url state body submittedAt author {_ACTOR}"),
    "timelineItems": (
        "itemTypes: [CLOSED_EVENT, REOPENED_EVENT]",
        f"""__typename
        ... on ReopenedEvent {{ createdAt actor {_ACTOR} }}
        ... on ClosedEvent {{
            createdAt url actor {_ACTOR} closer {{ ... on Commit {{ oid message }} }}
        }}""",
    ),
}

LISTING = f"""
query Listing($owner: String!, $name: String!, $size: Int!, $after: String) {{
    repository(owner: $owner, name: $name) {{
        pullRequests(first: $size after: $after orderBy: {{field: UPDATED_AT direction: DESC}}) {{
            totalCount {_PAGE} nodes {{ {_SUMMARY} labels(first: 30) {{ nodes {{ name }} }} }}
        }}
    }}
}}"""

# It cannot be slow, so it fails only while GitHub is down.
PING = """
query Ping($owner: String!, $name: String!) {
    repository(owner: $owner, name: $name) { __typename }
}"""


def alias(number: int) -> str:
    """The name of a pull request in the answer to `pulls`."""
    return f"pull{number:d}"


def pulls(numbers: Collection[int], without: Collection[str]) -> str:
    """Whole pull requests, less some of their lists. Without `files`, no diff is computed."""
    each = " ".join(f"{alias(n)}: pullRequest(number: {n:d}) {{ ...Whole }}" for n in numbers)
    lists = " ".join(_connection(name) for name in CONNECTIONS if name not in without)
    return f"""
    query Pulls($owner: String!, $name: String!, $size: Int!) {{
        repository(owner: $owner, name: $name) {{ {each} }}
    }}
    fragment Whole on PullRequest {{
        {_SUMMARY} mergedBy {_ACTOR} mergeCommit {{ oid }} milestone {{ title }} reviewDecision
        reviewThreads(first: 1) {{ totalCount }}
        {"" if "files" in without else "additions deletions changedFiles"}
        {lists}
    }}"""


def overflow(connection: str) -> str:
    """A further page of one list of one pull request."""
    return f"""
    query Overflow($owner: String!, $name: String!, $number: Int!, $size: Int!, $after: String) {{
        repository(owner: $owner, name: $name) {{
            pullRequest(number: $number) {{ {_connection(connection, "after: $after")} }}
        }}
    }}"""


def _connection(name: str, after: str = "") -> str:
    arguments, item = CONNECTIONS[name]
    return f"{name}(first: $size {after} {arguments}) {{ {_PAGE} nodes {{ {item} }} }}"
