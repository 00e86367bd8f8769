"""GitHub with a token: GraphQL for pull requests, and REST for inline comments.

Inline comments lie two lists deep in GraphQL, which would cost several times the quota.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from prsearch.forges.client import RETRY_SECONDS, Client
from prsearch.forges.errors import ForgeError, RefusedError, ServerError, TooSlowError
from prsearch.forges.forge import CommentList, Fetched, Listing, ListItem, no_diff
from prsearch.forges.github_queries import CONNECTIONS, LISTING, overflow_query, pulls_query
from prsearch.forges.github_rest import INLINE, PER_PAGE, GitHubRest
from prsearch.forges.paging import PageSize, page_numbers
from prsearch.forges.payloads import Payload, published

BATCH_SIZE = 25  # with more, diffs time out and timelines come back short
_SMALL_PAGE = 20
_TOO_LARGE = ("MAX_NODE_LIMIT_EXCEEDED", "RESOURCE_LIMITS_EXCEEDED")
_DENIED = ("FORBIDDEN", "INSUFFICIENT_SCOPES")
# A token that may read a pull request may still not see a team or a commit. Asking again is no use.
_PRIVATE_PARTS = frozenset({"requestedReviewer", "mergeCommit", "closer"})


class _Answer(NamedTuple):
    repository: Payload
    errors: dict[str, Payload]  # the first below each of the repository's fields


class GitHubGraphQL(GitHubRest):
    style = "github-graphql"
    comment_lists = (CommentList("comments", "/issues/comments", saves_requests=False), INLINE)

    def __init__(self, client: Client, api: str, repo: str) -> None:
        super().__init__(client, api, repo)
        self._endpoint = f"{api.removesuffix('/v3')}/graphql"
        self._batch_size = PageSize(BATCH_SIZE)
        self._listing_size = PageSize(PER_PAGE)

    def listing(self, page: str | None) -> Listing:
        found = self._listing_size.fit(partial(self._page, LISTING, ["pullRequests"], page))
        pulls = [ListItem.of(node["number"], node["updatedAt"], node) for node in _nodes(found)]
        return Listing(pulls, _next_page(found), found["totalCount"])

    @property
    def batch_size(self) -> int:
        return self._batch_size.value

    def fetch(self, wanted: Mapping[int, Payload]) -> Fetched:
        try:
            answer = self._ask(pulls_query(wanted, diff=True), PER_PAGE, can_shrink=True)
            self._batch_size.succeed()
        except (RefusedError, ServerError):
            if len(wanted) > 1:
                self._batch_size.halve(len(wanted))
                return Fetched()
            answer = _Answer({}, {})
        return self._fetch_each(wanted, partial(self._out_of, answer))

    def _out_of(
        self, batch: _Answer, number: int, known: Payload, notices: list[str]
    ) -> Payload | None:
        node, error = _pull(batch, number)
        if error or not node:
            node = self._alone(number, notices)
        return node and self._completed(node, known)

    def _alone(self, number: int, notices: list[str]) -> Payload | None:
        """Ask again for one that failed: as it is, with shorter lists, and without its diff."""
        cause = f"{self.client.host} sent nothing for it"
        attempts = ((True, PER_PAGE), (True, _SMALL_PAGE), (False, _SMALL_PAGE))
        for (diff, size), seconds in zip(attempts, (0, *RETRY_SECONDS), strict=False):
            if seconds:
                self.client.wait(seconds, cause)
            try:
                answer = self._ask(pulls_query([number], diff=diff), size, can_shrink=diff)
            except ServerError as failure:
                cause = str(failure)
                continue
            node, error = _pull(answer, number)
            if error:
                cause = self._explain(error)
                if error.get("type") == "NOT_FOUND" and len(error["path"]) == 2:
                    return None
            elif node:
                if not diff:
                    notices.append(no_diff(number, cause))
                return node
        raise ServerError(cause)

    def _completed(self, node: Payload, known: Payload) -> Payload:
        """The node with the rest of each of its lists, and with its inline comments."""
        number = node["number"]
        for name in CONNECTIONS:
            if node.get(name):
                node[name] = {"nodes": self._all_nodes(number, name, node[name])}
        if node["reviews"]:
            node["reviews"]["nodes"] = published(node["reviews"]["nodes"])
        threads = node.pop("reviewThreads")["totalCount"]
        inline = known.get(INLINE.key, []) if threads else []
        if threads != sum(not comment.get("in_reply_to_id") for comment in inline):
            inline = self.every(f"/pulls/{number}/comments")
        return {**node, INLINE.key: inline}

    def _all_nodes(self, number: int, name: str, page: Payload) -> list[Payload]:
        nodes, size = [], PageSize(PER_PAGE)
        query, path = overflow_query(name), ["pullRequest", name]
        for _ in page_numbers():
            nodes += _nodes(page)
            if not (after := _next_page(page)):
                break
            page = size.fit(partial(self._page, query, path, after, number=number))
        return nodes

    def _page(
        self,
        query: str,
        path: list[str],
        after: str | None,
        size: int,
        can_shrink: bool,
        **more: int,
    ) -> Payload:
        """One page of a connection. It is asked for again if it has errors or is empty.

        At the last try an empty page is believed, since its items may have moved or be hidden, and
        so is one with errors if none of its items is missing.
        """
        for seconds in (*RETRY_SECONDS, None):
            answer = self._ask(query, size, can_shrink=can_shrink, after=after, **more)
            page: Any = answer.repository
            for step in path:
                page = page and page.get(step)
            error = answer.errors.get(path[0])
            if error and error.get("type") == "INVALID_CURSOR_ARGUMENTS":
                raise RefusedError(self._explain(error))
            if error and error.get("type") in _DENIED and len(error["path"]) == 2:
                raise self._denied(error)
            cause = self._explain(error) if error else f"{self.client.host} sent an empty page"
            usable = page and not _is_stuck(page, after)
            if usable and not error and not _is_hollow(page, after):
                break
            if seconds is not None:
                self.client.wait(seconds, cause)
            elif not usable or (error and None in (page["nodes"] or [None])):
                raise ServerError(cause)
        return dict(page)

    def _ask(self, query: str, size: int, *, can_shrink: bool, **variables: object) -> _Answer:
        """Raises for errors of the whole query, and returns those of its parts."""
        owner, name = self.repo.split("/")
        body = {
            "query": query,
            "variables": {"owner": owner, "name": name, "size": size, **variables},
        }
        reply = self.client.post(self._endpoint, body, can_shrink=can_shrink)
        repository = (reply.body.get("data") or {}).get("repository")
        errors: dict[str, Payload] = {}
        for error in reply.errors:
            kind, path = error.get("type"), error.get("path") or []
            if kind in _TOO_LARGE:
                raise TooSlowError(self._explain(error))
            if kind in _DENIED and not _PRIVATE_PARTS.isdisjoint(path):
                continue
            if len(path) > 1 and path[0] == "repository":
                errors.setdefault(path[1], error)
            elif kind == "NOT_FOUND":
                raise self.no_such_repository()
            elif kind in _DENIED:
                raise self._denied(error)
            elif "data" not in reply.body and error.get("locations"):  # it was never run
                raise ForgeError(
                    f"{self._explain(error)}; its GraphQL API is older or newer than this "
                    "version of prsearch knows"
                )
            else:  # GitHub words a timeout as "Something went wrong"
                raise TooSlowError(self._explain(error))
        return _Answer(repository or {}, errors)

    def _explain(self, error: Payload) -> str:
        return f"{self.client.host} says: {self.client.quote(str(error.get('message')))}"

    def _denied(self, error: Payload) -> ForgeError:
        return ForgeError(f"{self._explain(error)}; {self.client.advice_on_access(403)}")


def _pull(answer: _Answer, number: int) -> tuple[Payload | None, Payload | None]:
    alias = f"pull{number}"
    return answer.repository.get(alias), answer.errors.get(alias)


def _nodes(page: Payload) -> list[Payload]:
    return [node for node in page["nodes"] or () if node]


def _next_page(page: Payload) -> str | None:
    info = page["pageInfo"]
    return str(info["endCursor"]) if info["hasNextPage"] else None


def _is_stuck(page: Payload, after: str | None) -> bool:
    """It promises more, but gives no way to get there."""
    return bool(page["pageInfo"]["hasNextPage"]) and page["pageInfo"]["endCursor"] in (None, after)


def _is_hollow(page: Payload, after: str | None) -> bool:
    """It is empty, though the page before it or its own count promised items."""
    return not page["nodes"] and bool(after or page.get("totalCount"))
