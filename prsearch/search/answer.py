"""A whole search: a question in, and out comes all that the page, the API or a terminal shows.

The hits come first. Extras, such as advice and the chart, share a part of the time that is left.
"""

from collections.abc import Callable
from typing import TypeVar

from msgspec import Struct

from prsearch.deadline import DeadlineError
from prsearch.query import editing
from prsearch.query.tree import Sort
from prsearch.search.advice import advise
from prsearch.search.completion import stand_in
from prsearch.search.explore import Breakdown, breakdown, settled
from prsearch.search.index import Index
from prsearch.search.results import Advice, Alternative, Results

EXTRAS_SECONDS = 3

_SORTS = {
    "Newest": Sort("date"),
    "Oldest": Sort("date", ascending=True),
    "Recently landed": Sort("merged"),
    "Recently updated": Sort("updated"),
    "Most commented": Sort("comments"),
}

_T = TypeVar("_T")


class Question(Struct, frozen=True, kw_only=True):
    query: str
    limit: int = 10
    offset: int = 0
    facets: bool = True
    typing: bool = False  # the last word or qualifier may be unfinished
    cursor: int | None = None  # with it, a half-typed value there is completed
    browsing: bool = False  # also work out the page's chart, folders and orders


class Order(Struct, frozen=True):
    name: str
    query: str
    sort: Sort
    is_current: bool


class Answer(Struct, kw_only=True):
    results: Results
    searched: str  # what was typed, or its completion. Other pages of the results need it
    query: str  # finds the same once typing has stopped. Links edit it
    advice: Advice | None = None
    beginnings: list[Alternative] = []
    breakdown: Breakdown | None = None
    orders: list[Order] = []


def answer(index: Index, question: Question) -> Answer:
    """Raises `QueryError` if the query is wrong, or if even its hits take too long."""
    index, searched, typing = index.view(), question.query, question.typing
    if typing and question.cursor is not None:
        searched = stand_in(index, searched, question.cursor) or searched
    results = index.search(
        searched,
        limit=question.limit,
        offset=question.offset,
        typing=typing,
        facets=question.facets,
    )
    # Links add to the end of the query, where a half-typed word would stop being a prefix.
    query = settled(index, searched, results.total).strip() if typing else searched
    found = Answer(results=results, searched=searched, query=query)

    hurried = index.view(index.deadline.sooner(EXTRAS_SECONDS))

    def extra(name: str, work: Callable[[], _T]) -> _T | None:
        try:
            return work()
        except DeadlineError:
            results.notices.append(f"The search was slow, so it comes without {name}.")
            return None

    if not results.total:
        found.advice = extra("advice", lambda: advise(hurried, query))
        found.beginnings = (
            found.advice and extra("advice", lambda: _as_beginning(hurried, query))
        ) or []
    elif question.browsing:
        found.orders = _orders(index, query)
        opened = [
            p for p, negated in editing.chosen(query, "path") if p.endswith("/") and not negated
        ]
        found.breakdown = extra(
            "its chart", lambda: breakdown(hurried, query, "".join(opened[-1:]))
        )
    return found


def _as_beginning(index: Index, query: str) -> list[Alternative]:
    """Enter in mid-word loses the results that were on show, so offer them again."""
    if not (total := index.count(query, typing=True)):
        return []
    longer = settled(index, query, total)
    return [Alternative(longer, longer, total)] if longer else []


def _orders(index: Index, query: str) -> list[Order]:
    """The ways to sort that make sense for the query."""
    current = index.resolve(query).sort
    unsorted = editing.remove(query, "sort")
    has_scores = index.resolve(unsorted).sort.field is None
    orders = [Order("Best match", unsorted, Sort(), current.field is None)] if has_scores else []
    for name, sort in _SORTS.items():
        value = f"{sort.field}-asc" if sort.ascending else str(sort.field)
        orders.append(Order(name, editing.replace(query, "sort", value), sort, sort == current))
    if not any(order.is_current for order in orders):
        orders.append(Order(f"By {current.field or 'relevance'}", query, current, True))
    return orders
