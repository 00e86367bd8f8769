"""Views that go with a search or a pull request: the chart, folders, links and marks."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec import Struct

from prsearch.engines.protocol import Count, Facet, Request
from prsearch.errors import QueryError
from prsearch.fields import plain_key
from prsearch.model import PullRequest, pull_id
from prsearch.query import syntax
from prsearch.query.resolver import NEWEST_FIRST
from prsearch.query.tree import Keyword, Node, any_of
from prsearch.search.index import FACET_VALUES, Index
from prsearch.search.results import Span
from prsearch.search.snippets import marker_for
from prsearch.text.marking import spans_of

MOST_RELATED = 100
_MOST_MONTHS = 12 * 100


class Related(Struct, frozen=True):
    """Only those that are in the index."""

    stack: list[PullRequest]  # bottom first, with the pull request itself
    references: list[PullRequest]
    referenced_by: list[PullRequest]


def counts(index: Index, node: Node, facet: Facet) -> list[Count]:
    return index.snapshot().search(Request(node, limit=0, facets=(facet,))).facets[facet.field]


def settled(index: Index, query: str) -> str:
    """The plainest text that finds, once typing has stopped, what this finds while it goes on."""
    typed = index.resolve(query, typing=True)
    *_, (last, _) = [(None, False), *syntax.leaves(syntax.parse(query))]
    if last is None or last.span[1] < len(query):
        return query
    before, part = query[: last.span[0]], query[last.span[0] :]
    total = index.count(query, typing=True)
    for other in (query, query + "*"):
        with suppress(QueryError):
            if index.resolve(other) == typed or index.count(other) == total:
                return other
    closing = '"' if isinstance(last, syntax.Text) and last.unclosed else ""
    try:
        index.resolve(query)
    except QueryError:
        return before.removesuffix("-").rstrip()  # an unfinished qualifier
    return f"{before}({part}{closing} OR {part}*{closing})"


def months(index: Index, query: str, typing: bool = False) -> list[Count]:
    """The matches in each month that has any, such as "2020-08", oldest first."""
    found = counts(index, index.resolve(query, typing=typing).node, Facet("month", _MOST_MONTHS))
    return sorted(found, key=lambda count: count.value)


def folders(index: Index, query: str, parent: str = "", typing: bool = False) -> list[Count]:
    """The matches that change each folder directly below `parent`, such as "aten/src/"."""
    return folders_beginning(
        index, index.resolve(query, typing=typing).node, parent and parent.strip("/") + "/"
    )


def folders_beginning(index: Index, node: Node, prefix: str) -> list[Count]:
    facet = Facet("folder", FACET_VALUES, plain_key(f"{prefix.count('/') + 1}/{prefix}"))
    return [Count(c.value.partition("/")[2], c.count) for c in counts(index, node, facet)]


def related(index: Index, pull: PullRequest) -> Related:
    def matching(node: Node) -> list[PullRequest]:
        return index.snapshot().search(Request(node, NEWEST_FIRST, limit=MOST_RELATED)).pulls

    def with_ids(ids: Iterable[str]) -> list[PullRequest]:
        keys = [plain_key(id_) for id_ in ids][:MOST_RELATED]
        found = matching(any_of(Keyword("id", key) for key in keys)) if keys else []
        return sorted(found, key=lambda other: keys.index(plain_key(other.id)))

    stack = [pull_id(pull.host, pull.repo, number) for number in pull.stack] if pull.repo else []
    return Related(
        stack=with_ids(stack),
        references=with_ids(pull.references),
        referenced_by=matching(Keyword("references", plain_key(pull.id))),
    )


def marker(index: Index, query: str) -> Callable[[str], list[Span]]:
    """A function that finds the query's words in any text."""
    words = marker_for(index.resolve(query).words)
    return lambda text: spans_of(words.marks(text))
