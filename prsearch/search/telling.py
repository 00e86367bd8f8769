"""Turn any text into a query that scores by its telling words, and requires none of them."""

from itertools import pairwise

from msgspec import Struct

from prsearch.engines.protocol import Request, Snapshot
from prsearch.fields import ALL_TEXT
from prsearch.query.tree import Boost, Everything, Node, Word, any_of
from prsearch.query.words import preferring_neighbours
from prsearch.text.tokenizer import query_terms

MOST_WORDS = 16
_MOST_CONSIDERED = 100  # distinct words, from the start of the text
_MOST_READ = 5000  # characters
_LATER_LINES = 0.35  # what a word counts for if it is not in the first line, which is the title
# A word in more pull requests than both of these is too common to tell any apart.
_COMMON_SHARE, _COMMON_COUNT = 0.5, 1000


class TellingWords(Struct, frozen=True):
    node: Node
    words: list[Word]  # most telling first


def telling_words(snapshot: Snapshot, text: str) -> TellingWords:
    title, _, rest = text.strip()[:_MOST_READ].partition("\n")
    leading = query_terms(title)
    terms = list(dict.fromkeys([*leading, *query_terms(rest)]))[:_MOST_CONSIDERED]
    frequency = dict(zip(terms, snapshot.frequencies(terms), strict=True))
    common = max(
        _COMMON_COUNT, _COMMON_SHARE * snapshot.search(Request(Everything(), limit=0)).total
    )

    present = [term for term in terms if frequency[term]]
    telling = [term for term in present if frequency[term] <= common] or present
    # A word that only one pull request has is most often a hash, or the text's own.
    telling.sort(key=lambda term: (term not in leading, frequency[term] == 1, frequency[term]))
    words = [Word(term, ALL_TEXT) for term in telling[:MOST_WORDS]]
    node = any_of(word if word.term in leading else Boost(word, _LATER_LINES) for word in words)
    chosen = {word.term for word in words}
    pairs = [pair for pair in pairwise(leading) if chosen.issuperset(pair)]
    return TellingWords(preferring_neighbours(node, pairs, ALL_TEXT), words)
