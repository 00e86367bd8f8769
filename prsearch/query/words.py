"""What a word, a code name or a phrase looks for."""

import re
from collections.abc import Iterator, Sequence

from prsearch.query import tree
from prsearch.query.scoring import COMPLETION, NEIGHBOURS
from prsearch.query.tree import Boost, Node, Phrase, Word, any_of
from prsearch.text.tokenizer import MAX_JOINED_PARTS, MAX_TERM_LENGTH, is_unspaced, query_terms

_MOST_NEIGHBOURS = 8  # pairs; a longer query is selective enough without them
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
    as_typed = _sequence(terms, fields, text) if exact or len(terms) > 1 else Word(terms[0], fields)
    if unfinished and text[-1].isalnum() and not is_unspaced(terms[-1]):
        return any_of([as_typed, Boost(_sequence(terms, fields, text, prefix=True), COMPLETION)])
    return as_typed


def _sequence(
    terms: tuple[str, ...], fields: tuple[str, ...], text: str, *, prefix: bool = False
) -> Node:
    phrase = Phrase(terms, fields, prefix)
    is_name = 1 < len(terms) <= MAX_JOINED_PARTS and len(text.split()) == 1
    if not is_name or any(term[0].isdigit() or is_unspaced(term) for term in terms):
        return phrase
    # tile_loader also names the parts of TileLoader, which is one token.
    return any_of([phrase, Phrase(("".join(terms)[:MAX_TERM_LENGTH],), fields, prefix)])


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
