"""Views that go with a search: the chart and folders."""

from msgspec import Struct

from prsearch.engines.protocol import Count, Facet, Request
from prsearch.errors import QueryError
from prsearch.fields import plain_key
from prsearch.query import syntax
from prsearch.query.tree import Node
from prsearch.search.index import FACET_VALUES, Index
from prsearch.text.tokenizer import query_terms

_MOST_MONTHS = 12 * 100


class Breakdown(Struct, frozen=True):
    """What the page counts among the matches, beyond the facets of every search."""

    months: list[Count]  # such as "2020-08", oldest first
    folders: list[Count]  # those directly inside the opened one, such as "aten/src/"
    reverts: list[Count]  # "reverted" and "relanded"


def counts(index: Index, node: Node, facet: Facet) -> list[Count]:
    return index.snapshot().search(Request(node, limit=0, facets=(facet,))).facets[facet.field]


def breakdown(index: Index, query: str, opened: str = "") -> Breakdown:
    """One request for all of it, since finding the matches is most of the cost."""
    inside = _folder_facet(opened and opened.strip("/") + "/")
    facets = (Facet("month", _MOST_MONTHS), inside, Facet("is", prefix="re"))
    found = index.snapshot().search(Request(index.resolve(query).node, limit=0, facets=facets))
    return Breakdown(
        months=sorted(found.facets["month"], key=lambda count: count.value),
        folders=_without_depth(found.facets["folder"]),
        reverts=sorted(found.facets["is"], key=lambda count: count.value != "reverted"),
    )


def folders_beginning(index: Index, node: Node, prefix: str) -> list[Count]:
    """The changed folders that begin so, and lie no deeper."""
    return _without_depth(counts(index, node, _folder_facet(prefix)))


def _folder_facet(prefix: str) -> Facet:
    return Facet("folder", FACET_VALUES, plain_key(f"{prefix.count('/') + 1}/{prefix}"))


def _without_depth(folders: list[Count]) -> list[Count]:
    return [Count(folder.value.partition("/")[2], folder.count) for folder in folders]


def settled(index: Index, query: str, total: int) -> str:
    """The plainest text that finds, once typing has stopped, the `total` found while it goes on."""
    leaves = [leaf for leaf, _ in syntax.leaves(syntax.parse(query))]
    if not leaves or leaves[-1].span[1] < len(query):
        return query
    last = leaves[-1]
    before, part = query[: last.span[0]], query[last.span[0] :]
    if not (last.values if isinstance(last, syntax.Qualifier) else query_terms(last.text)):
        return before.removesuffix("-").rstrip()  # so far it says nothing
    as_typed = index.resolve(query, typing=True)
    try:
        if index.resolve(query) == as_typed or not as_typed.words:
            return query
    except QueryError as unfinished:  # a value, which is left out while it is typed
        start, end = unfinished.span or last.span
        return settled(index, query[:start] + query[end:], total).removesuffix(",")
    for plain in (query, f"{query}*"):
        if index.count(plain) == total:
            return plain
    # The word has inflections that do not begin with it: "leaks" finds "leak".
    closing = '"' if isinstance(last, syntax.Text) and last.unclosed else ""
    return f"{before}({part}{closing} OR {part}*{closing})"
