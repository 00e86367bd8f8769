"""Which words and names someone may have meant."""

import re
from collections.abc import Iterable, Mapping, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from prsearch.text.folding import fold

MOST_SPELLINGS = 10
_MOST_NAMES = 6
_BEFORE_THE_LAST_PART = re.compile(r".*[\s/:]")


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


def nearest_names(typed: str, known: Iterable[str]) -> list[str]:
    """Labels, paths or tags that end or begin as typed, then those a slip away, then others."""
    key = fold(typed).strip("*/")
    if not key or key.isdigit():
        return []
    ranks: dict[str, tuple[int, ...]] = {}
    for name in known:
        other = fold(name).strip("/")
        forms = (other, _BEFORE_THE_LAST_PART.sub("", other, count=1))
        if other == key:
            continue
        if other.endswith((f"/{key}", f" {key}", f":{key}")):
            ranks[name] = (0,)
        elif other.startswith(key):
            ranks[name] = (1,)
        elif slips := [OSA.distance(key, form) for form in forms if is_slip(key, form)]:
            ranks[name] = (2, min(slips), -Prefix.similarity(key, other))
        elif min(len(key), len(other)) > 2 and (key in other or key.startswith(other)):
            ranks[name] = (3,)
    return sorted(ranks, key=ranks.__getitem__)[:_MOST_NAMES]
