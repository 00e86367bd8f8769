"""Which words someone may have meant."""

from collections.abc import Mapping, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

MOST_SPELLINGS = 10


def near(typed: str, words: Sequence[str]) -> list[tuple[str, int]]:
    """The words that are at most two edits away, each with its place in the list."""
    found = process.extract(typed, words, scorer=OSA.distance, score_cutoff=2, limit=None)
    return [(word, place) for word, _, place in found]


def is_slip(typed: str, meant: str) -> bool:
    """Whether the two are an edit apart or, unless that would make quite another word, two."""
    most = 1 if len(typed) <= 5 else 2
    return OSA.distance(typed, meant, score_cutoff=most) <= most


def likeliest(typed: str, uses: Mapping[str, int]) -> list[str]:
    """A word that is one edit further has to be far commoner to be likelier."""
    odds = {word: count / 200 ** OSA.distance(typed, word) for word, count in uses.items()}
    return sorted(odds.keys() - {typed}, key=lambda word: (-odds[word], word))[:MOST_SPELLINGS]
