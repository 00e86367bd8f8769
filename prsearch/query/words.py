"""What a word, a code name or a phrase looks for."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from prsearch.query import tree
from prsearch.query.scoring import COMPLETION, NEIGHBOURS, OTHER_FORM
from prsearch.query.tree import Boost, Node, Phrase, Word, any_of
from prsearch.text.tokenizer import (
    MAX_JOINED_PARTS,
    MAX_TERM_LENGTH,
    camel_parts,
    is_unspaced,
    query_terms,
)

_MOST_NEIGHBOURS = 8  # pairs; a longer query is selective enough without them
_ANY_RUN_JOINED = 4  # parts; a longer name is joined only whole, since each way is a search
_STARRED = re.compile(r"[^\s*]\*+\Z")


def meaning(text: str, fields: tuple[str, ...], *, exact: bool, unfinished: bool) -> Node | None:
    """None if the text has nothing to search by. An `unfinished` word may also go on."""
    terms = query_terms(text)
    if not terms:
        return None
    if not fields:
        return tree.Nothing()
    if _STARRED.search(text[-100:]):
        return _sequence(terms, fields, text, prefix=True)
    as_typed = _sequence(terms, fields, text) if exact or len(terms) > 1 else _word(text, fields)
    if unfinished and text[-1].isalnum() and not is_unspaced(terms[-1]):
        return any_of([as_typed, Boost(_sequence(terms, fields, text, prefix=True), COMPLETION)])
    return as_typed


def _word(text: str, fields: tuple[str, ...]) -> Node:
    """TileView also finds its parts where they stand apart, as in tile-view."""
    word, parts = Word(query_terms(text)[0], fields), camel_parts(text)
    if 1 < len(parts) <= MAX_JOINED_PARTS and "".join(parts) == word.term:
        return any_of([word, Boost(Phrase(parts, fields), OTHER_FORM)])
    return word


def _sequence(
    terms: tuple[str, ...], fields: tuple[str, ...], text: str, *, prefix: bool = False
) -> Node:
    is_name = len(text.split()) == 1 and not any(map(is_unspaced, terms))
    wordings = _joinings(terms) if is_name and len(terms) <= MAX_JOINED_PARTS else [terms]
    return any_of(Phrase(wording, fields, prefix) for wording in wordings)


def _joinings(terms: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """nn.data_parallel also names nn.DataParallel, in which two of its parts are one token."""
    yield terms
    for start, last in combinations(range(len(terms)), 2):
        run = terms[start : last + 1]
        is_number = any(left[-1].isdigit() and right[0].isdigit() for left, right in pairwise(run))
        if not is_number and (len(terms) <= _ANY_RUN_JOINED or run == terms):
            yield (*terms[:start], "".join(run)[:MAX_TERM_LENGTH], *terms[last + 1 :])


def preferring_neighbours(
    node: Node, pairs: Sequence[tuple[str, str]], fields: tuple[str, ...]
) -> Node:
    """Rank a text higher where words stand side by side as they do in the query."""
    if not pairs or not fields:
        return node
    phrases = any_of(Phrase(pair, fields) for pair in pairs[:_MOST_NEIGHBOURS])
    return tree.Prefer(node, Boost(phrases, NEIGHBOURS))


def wanted_words(node: Node) -> Iterator[Word | Phrase]:
    """The words and phrases that can make a pull request match."""
    match node:
        case Word() | Phrase() if not (isinstance(node, Phrase) and node.terms == ("",)):
            yield node
        case tree.And(children) | tree.Or(children):
            for child in children:
                yield from wanted_words(child)
        case Boost(child) | tree.Prefer(child):
            yield from wanted_words(child)
