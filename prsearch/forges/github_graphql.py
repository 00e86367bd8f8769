"""GitHub with a token: GraphQL for pull requests, and REST for whatever GraphQL fails to give.

Inline comments always come by REST: they lie two lists deep, which costs several times the quota.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from prsearch.forges import github_queries as queries
from prsearch.forges.client import RETRY_SECONDS, Client
from prsearch.forges.errors import DeniedError, ForgeError, RefusedError, ServerError, TooSlowError
from prsearch.forges.forge import CommentList, Fetched, Listing, ListItem, PageSize, page_numbers
from prsearch.forges.github_rest import INLINE, PER_PAGE, GitHubRest
from prsearch.forges.payloads import Payload, note_missing, published

BATCH_SIZE = 25  # with more, diffs time out and timelines come back short
_MANY_CULPRITS = 3
_FEW_SUSPECTS = 4
_SMALL_PAGE = 20
_MAX_FILES = 3000  # that GitHub lists
_PAUSES = (0, *RETRY_SECONDS[:2])  # before each try; then REST is asked
_TOO_LARGE = ("MAX_NODE_LIMIT_EXCEEDED", "RESOURCE_LIMITS_EXCEEDED")
_DENIED = ("FORBIDDEN", "INSUFFICIENT_SCOPES")
_COMMITS = frozenset({"mergeCommit", "closer"})  # they need the permission Contents
_OUTSIDE = frozenset({"requestedReviewer", "closingIssuesReferences"})  # may be private elsewhere


@dataclass
class _Answer:
    repository: Payload = field(default_factory=dict)
    errors: dict[str, Payload] = field(default_factory=dict)  # by field of the repository
    denied_commits: set[str] = field(default_factory=set)  # the fields in which one was withheld


class GitHubGraphQL(GitHubRest):
    style = "github-graphql"
    comment_lists = (CommentList("comments", "/issues/comments", saves_requests=False), INLINE)
    quota_per_pull = 0.14
    seconds_per_pull = 0.29

    def __init__(self, client: Client, api: str, repo: str) -> None:
        super().__init__(client, api, repo)
        self._endpoint = f"{api.removesuffix('/v3')}/graphql"
        self._batch_size = PageSize(BATCH_SIZE, smallest=1)
        self._listing_size = PageSize(PER_PAGE)
        self._suspects = 0  # among this many next pull requests is one that fails a whole batch
        self._culprits = 0  # that failed without their diff too, less those that did not

    def listing(self, page: str | None) -> Listing:
        """No cursor leads past a page that fails, so then REST lists them all, from the top."""
        if page and page.startswith(("https://", "http://")):
            return super().listing(page)
        try:
            ask = partial(self._page, queries.LISTING, ["pullRequests"], page)
            found = self._listing_size.fit(ask)
        except ServerError:
            return super().listing(None)
        pulls = [ListItem.of(node["number"], node["updatedAt"], node) for node in _nodes(found)]
        return Listing(pulls, _next_page(found), found["totalCount"])

    @property
    def batch_size(self) -> int:
        """After a batch has failed, halves of it are asked for until the culprit is alone."""
        if not self._suspects:
            return self._batch_size.value
        return self._suspects if self._leaves_suspects_to_rest() else max(1, self._suspects // 2)

    def _leaves_suspects_to_rest(self) -> bool:
        """Where culprits are many, their last few timeouts cost more than REST does.

        Elsewhere REST is avoided: it lacks the review decision and the issues linked by hand.
        """
        return self._culprits >= _MANY_CULPRITS and 0 < self._suspects <= _FEW_SUSPECTS

    def fetch(self, wanted: Mapping[int, Payload]) -> Fetched:
        if self._leaves_suspects_to_rest():
            self._suspects = 0
            return super().fetch(wanted)
        answer = self._try_batch(wanted, ()) if self._suspects else self._try_full_batch(wanted)
        if not answer and len(wanted) > 1:
            self._suspects = len(wanted)
            return Fetched()
        self._suspects = max(0, self._suspects - len(wanted)) if answer else 0
        return self._fetch_each(wanted, partial(self._fetch_one, answer or _Answer()))

    def _try_full_batch(self, numbers: Collection[int]) -> _Answer | None:
        """What times out is mostly one large diff, so the second try leaves all diffs to REST."""
        if answer := self._try_batch(numbers, ()):
            self._batch_size.succeed()
            return answer
        if len(numbers) == 1 or self._culprits >= _MANY_CULPRITS:
            return None
        self._batch_size.fail()
        if answer := self._try_batch(numbers, ("files",)):
            self._culprits -= 1
        return answer

    def _try_batch(self, numbers: Collection[int], without: Collection[str]) -> _Answer | None:
        with suppress(RefusedError, ServerError):
            return self._ask(queries.pulls(numbers, without), PER_PAGE, can_shrink=True)
        return None

    def _fetch_one(self, batch: _Answer, number: int, known: Payload) -> Payload | None:
        node = self._pull_in(batch, number)
        try:
            if not node or _has_cut_timeline(node):
                node = self._ask_alone(number)
            return node and self._completed(node, known)
        except ServerError:
            self._culprits += not batch.repository
            return self._fetch_by_rest(number, known)

    def _ask_alone(self, number: int) -> Payload | None:
        """Ask for less and less: all of it, then without its diff, then without its timeline."""
        alias, cause = queries.alias(number), f"{self.client.host} sent nothing for #{number}"
        omissions = ((), ("files",), ("files", "timelineItems"))
        for seconds, without in zip(_PAUSES, omissions, strict=True):
            if seconds:
                self.client.wait(seconds, cause)
            if "timelineItems" in without:  # before the last try, wait out any outage
                self._ask(queries.PING, 1, can_shrink=False)
            query, size = queries.pulls([number], without), _SMALL_PAGE if without else PER_PAGE
            try:
                answer = self._ask(query, size, can_shrink=True)
            except ServerError as failure:
                cause = str(failure)
                continue
            if node := self._pull_in(answer, number):
                return node
            if error := answer.errors.get(alias):
                if error.get("type") == "NOT_FOUND" and len(error["path"]) == 2:
                    return None
                cause = self._explain(error)
        raise ServerError(cause)

    def _pull_in(self, answer: _Answer, number: int) -> Payload | None:
        """None if it is absent, or came with an error."""
        alias = queries.alias(number)
        node: Payload | None = None if alias in answer.errors else answer.repository.get(alias)
        if node and alias in answer.denied_commits and self.client.token:
            advice = f"give the token from {self.client.token.origin} read access to Contents"
            note_missing(node, "commit", f"what a commit landed may show as closed; {advice}")
        return node

    def _completed(self, node: Payload, known: Payload) -> Payload:
        """The node with the rest of each of its lists, and with what REST has to add."""
        number = node["number"]
        for name in queries.CONNECTIONS:
            if node.get(name):
                node[name] = {"nodes": self._all_nodes(number, name, node[name])}
        if node["reviews"]:
            node["reviews"]["nodes"] = published(node["reviews"]["nodes"])
        threads = node.pop("reviewThreads")["totalCount"]
        node[INLINE.key] = known.get(INLINE.key, []) if threads else []
        if threads != sum(not comment.get("in_reply_to_id") for comment in node[INLINE.key]):
            node[INLINE.key] = self._all_pages(f"/pulls/{number}/comments")
        if not node.get("timelineItems"):
            self._add_events(node, number)
        if not node.get("files"):
            self._add_files(node, number)
            node |= _diff_counts(node.get("files"))
        return node

    def _all_nodes(self, number: int, name: str, page: Payload) -> list[Payload]:
        nodes, size = [], PageSize(PER_PAGE)
        query, path = queries.overflow(name), ["pullRequest", name]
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
        """One page of a connection. It is asked for again if it has errors or lacks items."""
        cause = ""
        for seconds in _PAUSES:
            if seconds:
                self.client.wait(seconds, cause)
            answer = self._ask(query, size, can_shrink=can_shrink, after=after, **more)
            page: Any = answer.repository
            for step in path:
                page = page and page.get(step)
            error = answer.errors.get(path[0])
            if not error and page and _is_sound(page, after):
                return dict(page)
            if error and error.get("type") == "INVALID_CURSOR_ARGUMENTS":
                raise RefusedError(self._explain(error))
            if error and error.get("type") in _DENIED and len(error["path"]) == 2:
                raise self._denied(error)
            cause = self._explain(error) if error else f"{self.client.host} sent an empty page"
        raise ServerError(cause)

    def _ask(self, query: str, size: int, *, can_shrink: bool, **variables: object) -> _Answer:
        """Raises for errors of the whole query, and returns those of its parts."""
        owner, name = self.repo.split("/")
        body = {
            "query": query,
            "variables": {"owner": owner, "name": name, "size": size, **variables},
        }
        reply = self.client.post(self._endpoint, body, can_shrink=can_shrink)
        answer = _Answer((reply.body.get("data") or {}).get("repository") or {})
        for error in reply.errors:
            kind, path = error.get("type"), error.get("path") or []
            if kind in _TOO_LARGE:
                raise TooSlowError(self._explain(error))
            if kind in _DENIED and not _OUTSIDE.isdisjoint(path):
                continue
            if kind in _DENIED and not _COMMITS.isdisjoint(path):
                answer.denied_commits.add(path[1])
            elif len(path) > 1 and path[0] == "repository":
                answer.errors.setdefault(path[1], error)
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
        return answer

    def _explain(self, error: Payload) -> str:
        return f"{self.client.host} says: {self.client.quote(str(error.get('message')))}"

    def _denied(self, error: Payload) -> DeniedError:
        return DeniedError(f"{self._explain(error)}; {self.client.advice_on_access()}")


def _nodes(page: Payload) -> list[Payload]:
    return [node for node in page["nodes"] or () if node]


def _next_page(page: Payload) -> str | None:
    info = page["pageInfo"]
    return str(info["endCursor"]) if info["hasNextPage"] else None


def _is_sound(page: Payload, after: str | None) -> bool:
    """It has the items that were promised, and if it promises more, a cursor that leads on."""
    info, nodes = page["pageInfo"], page["nodes"]
    if info["hasNextPage"] and info["endCursor"] in (None, after):
        return False
    return all(nodes) if nodes else not (after or page.get("totalCount"))


def _has_cut_timeline(node: Payload) -> bool:
    """In a batch it may be cut with no error, which shows when it ends unlike the state."""
    timeline = node.get("timelineItems")
    if not timeline or _next_page(timeline):
        return False
    ends_closed = [event["__typename"] for event in _nodes(timeline)[-1:]] == ["ClosedEvent"]
    return ends_closed is (node["state"] == "OPEN")


def _diff_counts(files: list[Payload] | None) -> dict[str, int]:
    """What GraphQL would have said of a diff that REST has listed."""
    if files is None or len(files) >= _MAX_FILES:
        return {}
    lines = {key: sum(file[key] for file in files) for key in ("additions", "deletions")}
    return {**lines, "changedFiles": len(files)}
