"""The search page. With no query, it is the home page."""

import math

from flask import Blueprint, redirect, render_template
from flask.typing import ResponseReturnValue

from prsearch.deadline import DeadlineError
from prsearch.errors import QueryError
from prsearch.fields import QUALIFIERS
from prsearch.query.editing import chosen, remove
from prsearch.search.answer import Question, answer
from prsearch.search.explore import Breakdown
from prsearch.search.results import Advice
from prsearch.web import parameters
from prsearch.web.context import current_index
from prsearch.web.pages import facets, links
from prsearch.web.pages.chart import chart
from prsearch.web.pages.overview import examples

PAGE_SIZE = 25
CLOSEST_SHOWN = 5

blueprint = Blueprint("results", __name__)


@blueprint.get("/")
def page() -> ResponseReturnValue:
    typed, typing = parameters.query(), parameters.flag("typing")
    number = parameters.number("page", 1, 1, parameters.MAX_OFFSET // PAGE_SIZE)
    question = Question(
        query=typed,
        limit=PAGE_SIZE,
        offset=(number - 1) * PAGE_SIZE,
        typing=typing,
        cursor=parameters.cursor(),
        browsing=True,
    )
    index = current_index()
    try:
        found = answer(index, question)
    except QueryError as error:
        # With no place at fault, it is past a limit: most often a pasted log.
        is_long = not error.span and not isinstance(error, DeadlineError)
        nearest = index.similar(typed, limit=CLOSEST_SHOWN).hits if is_long else []
        # Half-way through an edit a query is often wrong, and that is no failed request.
        status = 200 if typing else 400
        return render_template("bad_query.html", error=error, nearest=nearest), status

    def page_link(number: int) -> str:
        return links.search_page(found.searched, page=number, typing=typing)

    results, query, counted = found.results, found.query, found.breakdown or Breakdown([], [], [])
    last = max(1, math.ceil(results.total / PAGE_SIZE))
    if number > last:
        return redirect(page_link(last))
    if not results.total:
        return render_template(
            "empty.html",
            notices=results.notices,
            advice=found.advice or Advice([], [], []),
            beginnings=found.beginnings,
        )
    is_home = not typed.strip() and number == 1
    return render_template(
        "results.html",
        query=query,
        completed=found.searched != typed,
        results=results,
        examples=examples(index, results, counted) if is_home else None,
        groups=facets.groups(query, results, counted),
        chart=chart(query, counted.months),
        undated=remove(query, "date") if chosen(query, "date") else None,
        orders=found.orders,
        number=number,
        pages=_nearby_pages(number, last),
        page_link=page_link,
    )


@blueprint.get("/syntax")
def syntax() -> str:
    names = dict.fromkeys(field.group for field in QUALIFIERS)
    groups = {name: [field for field in QUALIFIERS if field.group == name] for name in names}
    return render_template("syntax.html", groups=groups)


def _nearby_pages(number: int, last: int) -> list[int]:
    return sorted({1, last, *range(max(1, number - 2), min(last, number + 2) + 1)})
