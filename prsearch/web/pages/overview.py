"""Example queries for the home page, drawn from what is indexed."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from prsearch.query.editing import narrow
from prsearch.query.tree import Everything
from prsearch.search import Index
from prsearch.search.explore import Breakdown, folders_beginning
from prsearch.search.results import Results

EXAMPLES_SHOWN = 6


class Example(Struct, frozen=True):
    question: str
    query: str
    total: int


def examples(index: Index, everything: Results, counted: Breakdown) -> list[Example]:
    """Only queries that find something."""
    candidates = _candidates(index, everything, counted)
    tried = (Example(question, query, index.count(query)) for question, query in candidates)
    return list(islice((example for example in tried if example.total), EXAMPLES_SHOWN))


def _candidates(index: Index, everything: Results, counted: Breakdown) -> Iterator[tuple[str, str]]:
    areas = everything.facets["area"]
    if areas:
        in_area = narrow("", "area", areas[0].value)
        facets = index.search(f"{in_area} is:merged", limit=0).facets
        for author in facets["author"][:1]:
            yield "One person's work in an area", narrow(in_area, "author", author.value)
        for year in facets["year"][:1]:
            yield "What landed in an area in one year", f"{in_area} merged:{year.value}"
    yield "What was reverted and came back", "is:relanded"
    for top in counted.folders[:1]:
        folder = (folders_beginning(index, Everything(), top.value) or [top])[0].value
        yield "Words, within a folder", narrow("fix", "path", folder)
    for approver in everything.facets["approved-by"][:1]:
        yield "What someone approved", narrow("", "approved-by", approver.value)
    yield "A phrase, or a word", '"memory leak" OR crash'
    yield "The longest discussions", "comments:>0 sort:comments"
    yield "What is still open", "is:open"
    yield "What landed last", "is:merged sort:merged"
