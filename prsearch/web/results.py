"""The search page. With no query, it is the home page."""

import math
from contextlib import suppress

from flask import Blueprint, redirect, render_template
from flask.typing import ResponseReturnValue

from prsearch.errors import QueryError
from prsearch.fields import QUALIFIERS
from prsearch.query.editing import chosen, remove, replace
from prsearch.query.tree import Sort
from prsearch.search import Index
from prsearch.search.advice import advise
from prsearch.search.completion import complete
from prsearch.search.explore import months, settled
from prsearch.search.results import Alternative
from prsearch.web import facets, links, parameters
from prsearch.web.chart import chart
from prsearch.web.context import current_index
from prsearch.web.overview import examples

PAGE_SIZE = 25

_SORTS = {
    "Newest": Sort("date"),
    "Oldest": Sort("date", ascending=True),
    "Recently landed": Sort("merged"),
    "Recently updated": Sort("updated"),
    "Most commented": Sort("comments"),
}

blueprint = Blueprint("results", __name__)


@blueprint.get("/")
def page() -> ResponseReturnValue:
    typed, typing = parameters.query(), parameters.flag("typing")
    number = parameters.number("page", 1, 1, parameters.MAX_OFFSET // PAGE_SIZE)
    index = current_index()
    completed = _completed(index, typed, parameters.cursor()) if typing else None
    meant = completed or typed
    try:
        results = index.search(
            meant, limit=PAGE_SIZE, offset=(number - 1) * PAGE_SIZE, typing=typing
        )
        # Links add to the end of the query, where a half-typed word would stop being a prefix.
        query = settled(index, meant).strip() if typing else typed
    except QueryError as error:
        # Half-way through an edit a query is often wrong, and that is no failed request.
        return render_template("bad_query.html", error=error), 200 if typing else 400

    last = max(1, math.ceil(results.total / PAGE_SIZE))
    if number > last:
        return redirect(links.search_page(typed, page=last, typing=typing))
    if not results.total:
        return render_template(
            "empty.html",
            notices=results.notices,
            advice=advise(index, query),
            beginnings=_as_beginning(index, query),
        )

    is_home = not typed.strip() and number == 1
    return render_template(
        "results.html",
        query=query,
        completed=completed,
        results=results,
        examples=examples(index, results) if is_home else None,
        groups=facets.groups(index, query, results),
        chart=chart(query, months(index, query)),
        undated=remove(query, "date") if chosen(query, "date") else None,
        sorts=_sorts(index, query),
        number=number,
        pages=_nearby_pages(number, last),
    )


@blueprint.get("/syntax")
def syntax() -> str:
    names = dict.fromkeys(field.group for field in QUALIFIERS)
    groups = {name: [field for field in QUALIFIERS if field.group == name] for name in names}
    return render_template("syntax.html", groups=groups)


def _completed(index: Index, typed: str, cursor: int) -> str | None:
    """A half-typed value finds nothing, so its first completion stands in for it."""
    with suppress(QueryError):
        values = [offer for offer in complete(index, typed, cursor) if not offer.help]
        if values and not _finds(index, typed) and _finds(index, values[0].query):
            return values[0].query
    return None


def _finds(index: Index, typed: str) -> bool:
    try:
        return index.count(typed, typing=True) > 0
    except QueryError:
        return False


def _as_beginning(index: Index, query: str) -> list[Alternative]:
    """Enter in mid-word loses the results that were on show, so offer them again."""
    try:
        longer = settled(index, query)
        total = index.count(longer) if longer == f"{query}*" else 0
    except QueryError:
        return []
    return [Alternative(longer, longer, total)] if total else []


def _sorts(index: Index, query: str) -> list[tuple[str, str, bool]]:
    """The name and query of each order that makes sense, and whether it is the current one."""
    current = index.resolve(query).sort
    unsorted = remove(query, "sort")
    by_score = index.resolve(unsorted).sort.field is None
    orders = [("Best match", unsorted, current.field is None)] if by_score else []
    for name, order in _SORTS.items():
        value = f"{order.field}-asc" if order.ascending else str(order.field)
        orders.append((name, replace(query, "sort", value), order == current))
    if not any(is_current for _, _, is_current in orders):
        orders.append((f"By {current.field or 'relevance'}", query, True))
    return orders


def _nearby_pages(number: int, last: int) -> list[int]:
    return sorted({1, last, *range(max(1, number - 2), min(last, number + 2) + 1)})
