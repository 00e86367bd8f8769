"""The world as GitHub's GraphQL API, executed on the official schema."""

import functools
import re

import graphql

from tests.forges.github.official import graphql_schema
from tests.forges.github.world import stamp

_PULL_NUMBER = re.compile(r"(?<=pull)\d+|(?<=number: )\d+")


class TypedError(Exception):
    """GitHub gives its errors a `type`."""

    def __init__(self, kind, message):
        super().__init__(message)
        self.kind = kind


def execute(world, body, broken):
    """`broken(number, field)` may raise for a field of a pull request."""
    result = graphql.execute_sync(
        graphql_schema(),
        _validated(body["query"]),
        {"repository": functools.partial(_repository, world, broken)},
        variable_values=body["variables"],
    )
    reply = {"data": result.data}
    for error in result.errors or ():
        if not isinstance(error.original_error, TypedError):
            raise error
        reply.setdefault("errors", []).append(
            {**error.formatted, "type": error.original_error.kind}
        )
    return reply


@functools.cache
def _validated(query):
    """Validation is slow, so batches that differ only in their numbers share one."""
    ranks = {}
    _validate(_PULL_NUMBER.sub(lambda n: str(ranks.setdefault(n[0], len(ranks))), query))
    return graphql.parse(query)


@functools.cache
def _validate(query):
    assert graphql.validate(graphql_schema(), graphql.parse(query)) == []


def _repository(world, broken, _info, owner, name, **_):
    if f"{owner}/{name}".lower() not in map(str.lower, (world.name, *world.former_names)):
        raise TypedError("NOT_FOUND", "Could not resolve to a Repository.")

    def one(_info, number):
        if number not in world.pulls:
            raise TypedError("NOT_FOUND", "Could not resolve to a PullRequest.")
        return _pull(world, broken, world.pulls[number])

    def listed(_info, first, after=None, **order):
        assert order == {"orderBy": {"field": "UPDATED_AT", "direction": "DESC"}}
        if after and not after.startswith("20"):
            raise TypedError("INVALID_CURSOR_ARGUMENTS", "That is no valid cursor.")
        rest = [pull for pull in world.newest_first() if not after or _place(pull) < after]
        page = rest[: _checked(first)]
        return {
            "totalCount": len(world.pulls),
            "nodes": [_pull(world, broken, pull) for pull in page],
            "pageInfo": {
                "hasNextPage": len(rest) > first,
                "endCursor": _place(page[-1]) if page else None,
            },
        }

    return {"pullRequest": one, "pullRequests": listed}


def _place(pull):
    return f"{stamp(pull.updated)} {pull.number:09}"


def _pull(world, broken, pull):
    def remark(anchor, one):
        return {
            "url": world.link(pull, f"#{anchor}-{one.id}"),
            "body": one.body,
            "state": one.state,
            "author": _actor(one.author),
            "createdAt": stamp(one.created),
            "submittedAt": stamp(one.created),
        }

    def guarded(name, value):
        def resolve(_info, **arguments):
            if value is not None:
                broken(pull.number, name)
            return _connection(value, **arguments) if isinstance(value, list) else value

        return resolve

    closer = {"__typename": "Commit", "oid": pull.commit, "message": "Fire"}
    closing = {
        "__typename": "ClosedEvent",
        "createdAt": stamp(pull.closed),
        "url": world.link(pull, "#event-1"),
        "actor": _actor("zuri"),
        "closer": pull.commit and guarded("closer", closer),
    }
    costly = {
        "additions": len(pull.files),
        "labels": [{"name": name} for name in pull.labels],
        "assignees": [{"login": "tomek"}],
        "reviewRequests": [{"requestedReviewer": _actor("bao")}],
        "files": [{"path": path} for path in pull.files],
        "comments": [remark("issuecomment", one) for one in pull.comments],
        "reviews": [remark("pullrequestreview", one) for one in pull.reviews],
        "reviewThreads": [{} for one in pull.inline if not one.reply_to],
        "timelineItems": [closing] if pull.closed else [],
        "closingIssuesReferences": [{"url": world.issue_link(n)} for n in pull.closes],
        "mergeCommit": {"oid": pull.commit} if pull.merged else None,
        "title": pull.title,
    }
    return {
        "number": pull.number,
        "url": world.link(pull),
        "body": pull.body,
        "state": "MERGED" if pull.merged else "CLOSED" if pull.closed else "OPEN",
        "isDraft": False,
        "author": _actor(pull.author),
        "createdAt": stamp(pull.created),
        "updatedAt": stamp(pull.updated),
        "closedAt": stamp(pull.closed),
        "mergedAt": stamp(pull.closed) if pull.merged else None,
        "mergedBy": _actor("zuri") if pull.merged else None,
        "baseRefName": "main",
        "headRefName": f"topic-{pull.number}",
        "deletions": 0,
        "changedFiles": len(pull.files),
        **{name: guarded(name, value) for name, value in costly.items()},
    }


def _connection(items, first, after=None, **_):
    start = int(after or 0)
    end = start + _checked(first)
    page_info = {"hasNextPage": end < len(items), "endCursor": str(end) if items else None}
    return {"totalCount": len(items), "nodes": items[start:end], "pageInfo": page_info}


def _checked(first):
    assert 1 <= first <= 100
    return first


def _actor(login):
    if login is None:
        return None
    kind = "Bot" if login.endswith("[bot]") else "User"
    return {"__typename": kind, "login": login.removesuffix("[bot]")}
