"""Example queries for the home page."""

from prsearch.search import Index
from prsearch.search.examples import Example, home_examples


def examples(index: Index, *_: object) -> list[Example]:
    return home_examples(index)
