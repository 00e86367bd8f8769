"""The search page. With no query, it is the home page."""

import math
from typing import NamedTuple

from flask import Blueprint, redirect, render_template
from flask.typing import ResponseReturnValue

from prsearch.errors import QueryError
from prsearch.fields import QUALIFIERS
from prsearch.query.editing import chosen, remove, replace
from prsearch.query.tree import Sort
from prsearch.search import Index
from prsearch.search.advice import advise
from prsearch.search.completion import stand_in
from prsearch.search.explore import breakdown, settled
from prsearch.search.results import Alternative
from prsearch.web import parameters
from prsearch.web.context import current_index
from prsearch.web.pages import facets, links
from prsearch.web.pages.chart import chart
from prsearch.web.pages.overview import examples

PAGE_SIZE = 25
CLOSEST_SHOWN = 5

_SORTS = {
    "Newest": Sort("date"),
    "Oldest": Sort("date", ascending=True),
    "Recently landed": Sort("merged"),
    "Recently updated": Sort("updated"),
    "Most commented": Sort("comments"),
}

blueprint = Blueprint("results", __name__)


class Order(NamedTuple):
    name: str
    query: str
    is_current: bool


@blueprint.get("/")
def page() -> ResponseReturnValue:
    typed, typing = parameters.query(), parameters.flag("typing")
    number = parameters.number("page", 1, 1, parameters.MAX_OFFSET // PAGE_SIZE)
    index = current_index()
    try:
        completed = stand_in(index, typed, parameters.cursor()) if typing else None
        meant = completed or typed
        results = index.search(
            meant, limit=PAGE_SIZE, offset=(number - 1) * PAGE_SIZE, typing=typing
        )
        # Links add to the end of the query, where a half-typed word would stop being a prefix.
        query = settled(index, meant, results.total).strip() if typing else typed
    except QueryError as error:
        # With no place at fault, it is past a limit: most often a pasted log.
        nearest = [] if error.span else index.similar(typed, limit=CLOSEST_SHOWN).hits
        # Half-way through an edit a query is often wrong, and that is no failed request.
        return render_template(
            "bad_query.html", error=error, nearest=nearest
        ), 200 if typing else 400

    def page_link(number: int) -> str:
        """The settled query may rank otherwise, and its pages would overlap with this one."""
        return links.search_page(meant, page=number, typing=typing)

    last = max(1, math.ceil(results.total / PAGE_SIZE))
    if number > last:
        return redirect(page_link(last))
    if not results.total:
        return render_template(
            "empty.html",
            notices=results.notices,
            advice=advise(index, query),
            beginnings=_as_beginning(index, query),
        )

    counted = breakdown(index, query, facets.opened_folder(query))
    is_home = not typed.strip() and number == 1
    return render_template(
        "results.html",
        query=query,
        completed=completed,
        results=results,
        examples=examples(index, results, counted) if is_home else None,
        groups=facets.groups(query, results, counted),
        chart=chart(query, counted.months),
        undated=remove(query, "date") if chosen(query, "date") else None,
        sort=index.resolve(query).sort,
        orders=_orders(index, query),
        number=number,
        pages=_nearby_pages(number, last),
        page_link=page_link,
    )


@blueprint.get("/syntax")
def syntax() -> str:
    names = dict.fromkeys(field.group for field in QUALIFIERS)
    groups = {name: [field for field in QUALIFIERS if field.group == name] for name in names}
    return render_template("syntax.html", groups=groups)


def _as_beginning(index: Index, query: str) -> list[Alternative]:
    """Enter in mid-word loses the results that were on show, so offer them again."""
    if not (total := index.count(query, typing=True)):
        return []
    longer = settled(index, query, total)
    return [Alternative(longer, longer, total)] if longer else []


def _orders(index: Index, query: str) -> list[Order]:
    """Those that make sense for the query."""
    current = index.resolve(query).sort
    unsorted = remove(query, "sort")
    has_scores = index.resolve(unsorted).sort.field is None
    orders = [Order("Best match", unsorted, current.field is None)] if has_scores else []
    for name, sort in _SORTS.items():
        value = f"{sort.field}-asc" if sort.ascending else str(sort.field)
        orders.append(Order(name, replace(query, "sort", value), sort == current))
    if not any(order.is_current for order in orders):
        orders.append(Order(f"By {current.field or 'relevance'}", query, True))
    return orders


def _nearby_pages(number: int, last: int) -> list[int]:
    return sorted({1, last, *range(max(1, number - 2), min(last, number + 2) + 1)})
