"""Find where a query's terms stand in a text, as the index would match them."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from operator import or_
from typing import NamedTuple

from prsearch.model import Span
from prsearch.text.folding import fold, stem
from prsearch.text.tokenizer import Token, tokens

MOST_PATTERNS = 24  # a longer query still matches in full, but the rest of it is not marked
_INSIDE_A_PART = re.compile("[a-z]{2}")  # no term begins between these
# Most matches are such a word between separators. It is one term, so it needs no tokenizer.
_PLAIN_WORD = re.compile(r"(?<![^\s(\"'`])[A-Za-z][a-z]{0,40}(?![^\s.,:;!?()\"'`])", re.ASCII)
_SEVERAL = "\N{OBJECT REPLACEMENT CHARACTER}"  # stands for a letter that folds to more, as ß does
_LONGEST_WORD = 120  # how far to look for the ends of the word around a needle


class Pattern(NamedTuple):
    """Terms that stand one after another."""

    terms: tuple[str, ...]
    prefix: bool = False  # the last may go on
    inflected: bool = False  # the last may be any form of its word
    suffix: bool = False  # the only term may have more before it

    @property
    def needle(self) -> str:
        """What the folded text must hold, so that `str.find` can skip all the rest."""
        if not self.inflected:
            return max(self.terms, key=len)
        word = self.terms[-1]
        shared = stem(word)
        # A stem's last letter may be its own: "entri" for entry, "make" for making.
        while not word.startswith(shared):
            shared = shared[:-1]
        return shared[:-1] if len(shared) > 2 and shared[-1] in "ei" else shared


class Mark(NamedTuple):
    start: int
    end: int
    pattern: int  # which one matched


class Marker:
    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self.patterns = _merged(patterns)[:MOST_PATTERNS]
        self._needles = [pattern.needle for pattern in self.patterns]
        self._stems = [stem(pattern.terms[-1]) for pattern in self.patterns]

    def promise(self, text: str) -> int:
        """At most how many of the patterns are in the text. Far quicker than `marks`."""
        folded = _searchable(text).replace("_", "")
        return sum(needle in folded or _SEVERAL in folded for needle in self._needles)

    def marks(self, text: str, *, most: int | None = None) -> list[Mark]:
        """The matches in order, or the first `most` of each pattern."""
        folded = _searchable(text)
        return sorted(
            mark
            for number in range(len(self.patterns))
            for mark in islice(self._marks_of(number, text, folded), most)
        )

    def _marks_of(self, number: int, text: str, folded: str) -> Iterator[Mark]:
        pattern, needle = self.patterns[number], self._needles[number]
        width = len(pattern.terms)
        find = _finder(needle, folded)
        at = reached = 0
        while (found := find(at)) >= 0:
            if found and not pattern.suffix and _INSIDE_A_PART.match(text, found - 1):
                at = found + 1
                continue
            if width == 1 and found >= reached and (word := _PLAIN_WORD.match(text, found)):
                at = word.end()
                if self._may_end(number, word[0].lower()):
                    reached = at
                    yield Mark(found, at, number)
                continue
            # The window holds any match whose needle is up to `width` words on, so skip those.
            start, end = _around(text, found, words=2 * width - 1)
            at = max(found + 1, _around(text, found, words=width)[1] - len(needle) + 1)
            window = folded[start:end].replace("_", "")
            if width > 1 and _SEVERAL not in window and any(t not in window for t in pattern.terms):
                continue
            nearby = list(tokens(text[start:end]))
            for first in range(len(nearby) - width + 1):
                run = nearby[first : first + width]
                if start + run[0].start >= reached and (term := self._fit(number, run)):
                    left, reached = start + run[0].start, start + run[-1].end
                    if width == 1:
                        left, reached = _span_of(term, folded, left, reached)
                    yield Mark(left, reached, number)

    def _fit(self, number: int, run: list[Token]) -> str | None:
        """The last token's term by which the run fits the pattern."""
        leading = self.patterns[number].terms[:-1]
        if not all(term in token.terms for term, token in zip(leading, run, strict=False)):
            return None
        return next((term for term in run[-1].terms if self._may_end(number, term)), None)

    def _may_end(self, number: int, term: str) -> bool:
        pattern = self.patterns[number]
        last = pattern.terms[-1]
        return (
            term == last
            or (pattern.prefix and term.startswith(last))
            or (pattern.suffix and (last in term if pattern.prefix else term.endswith(last)))
            or (pattern.inflected and stem(term) == self._stems[number])
        )


def _merged(patterns: Sequence[Pattern]) -> list[Pattern]:
    """A word that is being typed is sought both whole and as a prefix, and counts as one."""
    by_terms: dict[tuple[str, ...], Pattern] = {}
    for pattern in patterns:
        other = by_terms.get(pattern.terms, pattern)
        by_terms[pattern.terms] = Pattern(pattern.terms, *map(or_, pattern[1:], other[1:]))
    return list(by_terms.values())


def spans_of(marks: Sequence[Mark]) -> list[Span]:
    """Sorted marks as spans that do not overlap."""
    spans: list[Span] = []
    for start, end, _ in marks:
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def _finder(needle: str, folded: str) -> Callable[[int], int]:
    """Finds the needle from a place on, also where underscores divide it, as in data_loader."""
    is_plain = "_" not in folded or folded.replace("_", "").count(needle) == folded.count(needle)
    if is_plain and _SEVERAL not in folded:
        return partial(folded.find, needle)
    likely = re.compile(f"{_divided(needle).pattern}|{_SEVERAL}")
    return lambda at: match.start() if (match := likely.search(folded, at)) else -1


def _divided(term: str) -> re.Pattern[str]:
    return re.compile("_*+".join(map(re.escape, term)))


def _span_of(term: str, folded: str, start: int, end: int) -> Span:
    """Where a token's term stands: in a part of it, such as Tile in TileView, or running on."""
    if (part := folded.find(term, start, end)) >= 0:
        return part, part + len(term)
    running_on = _divided(term).match(folded, start)
    return running_on.span() if running_on else (start, end)


def _around(text: str, at: int, words: int) -> Span:
    """So many blank-separated words each way, counting the one at this place."""
    reach = words * _LONGEST_WORD
    left = text[max(0, at - reach) : at + 1].rsplit(maxsplit=words)
    right = text[at : at + reach].split(maxsplit=words)
    start = max(0, at - reach) + (len(left[0]) if len(left) > words else 0)
    end = min(len(text), at + reach) - (len(right[-1]) if len(right) > words else 0)
    return start, end


class _FoldedCharacters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        folded = fold(chr(code))
        self[code] = _SEVERAL if len(folded) > 1 and folded.isalpha() else folded[:1] or chr(code)
        return self[code]


_FOLDED_CHARACTERS = _FoldedCharacters()
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def _searchable(text: str) -> str:
    """The text folded a character at a time, so that offsets hold."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: run[0].translate(_FOLDED_CHARACTERS), text)
    return text.lower()
