"""Evaluates a query tree on whole arrays: a mask of the matches, and their BM25F scores."""

import math
import time
from collections.abc import Iterator
from typing import NamedTuple, assert_never

import numpy as np

from prsearch.engines.whoosh.arrays import Array, ranges
from prsearch.engines.whoosh.batch import KEY_END, SLOTS_PER_DOC, UNKNOWN
from prsearch.engines.whoosh.segment import Segment
from prsearch.engines.whoosh.view import View, joined
from prsearch.errors import QueryError
from prsearch.fields import ALL_TEXT
from prsearch.query import tree
from prsearch.query.scoring import OTHER_FORM, PINNED, SATURATION
from prsearch.text.globs import compile_glob, literal_prefix, longest_literal

MAX_SECONDS = 10  # of its own thread's work, so that a busy machine refuses nothing more


class Found(NamedTuple):
    """The mask may hold deleted documents. Scores are zero outside it, or absent."""

    mask: Array
    scores: Array | None = None


class Matcher:
    """Evaluates one query."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._deadline = time.thread_time() + MAX_SECONDS

    def evaluate(self, node: tree.Node, scored: bool) -> Found:
        view = self._view
        match node:
            case tree.Everything() | tree.Nothing():
                return Found(np.full(view.size, isinstance(node, tree.Everything)))
            case tree.Word() | tree.Phrase():
                return self._text(node, scored)
            case tree.Keyword(field, value, prefix):
                return Found(view.mask(lambda s: s.docs_with(field, value, prefix=prefix)))
            case tree.Glob():
                return Found(view.mask(lambda segment: _glob_docs(segment, node)))
            case tree.Range(field, low, high):
                numbers = view.numbers(field)
                mask = numbers > UNKNOWN if low is None else numbers >= max(low, UNKNOWN + 1)
                return Found(mask if high is None else mask & (numbers <= high))
            case tree.And(children) | tree.Or(children):
                return self._combine(children, scored, every=isinstance(node, tree.And))
            case tree.Not(child):
                return Found(~self.evaluate(child, scored=False).mask)
            case tree.Boost(child, factor):
                mask, scores = self.evaluate(child, scored)
                return Found(mask, None if scores is None else scores * factor)
            case tree.Pin(child):
                mask = self.evaluate(child, scored).mask
                return Found(mask, mask * PINNED if scored else None)
            case tree.Prefer(child, bonus):
                mask, scores = self.evaluate(child, scored)
                extra = self.evaluate(bonus, scored).scores if scored else None
                return Found(mask, scores if extra is None else _sum(scores, extra * mask))
        assert_never(node)

    def _combine(self, children: tuple[tree.Node, ...], scored: bool, *, every: bool) -> Found:
        mask, scores = self.evaluate(children[0], scored)
        for child in children[1:]:
            if time.thread_time() > self._deadline:
                raise QueryError(
                    f"The query takes over {MAX_SECONDS} seconds. Use fewer prefixes and phrases."
                )
            found = self.evaluate(child, scored)
            mask = mask & found.mask if every else mask | found.mask
            scores = _sum(scores, found.scores)
        return Found(mask, scores * mask if every and scores is not None else scores)

    def _text(self, node: tree.Word | tree.Phrase, scored: bool) -> Found:
        view = self._view
        lists = [
            (first, *each) for first, segment in view.segments for each in _postings(segment, node)
        ]
        slots = joined((slots + first * SLOTS_PER_DOC for first, slots, _ in lists), np.intp)
        frequencies = joined((frequencies for _, _, frequencies in lists), np.float32)
        if node.fields != ALL_TEXT:
            wanted = np.array([name in node.fields for name in ALL_TEXT])[slots % SLOTS_PER_DOC]
            slots, frequencies = slots[wanted], frequencies[wanted]
        docs = slots // SLOTS_PER_DOC
        if not scored or not len(docs):
            mask = np.zeros(view.size, bool)
            mask[docs] = True
            return Found(mask)

        frequencies *= view.slot_weights.take(slots)
        scores = np.bincount(docs, frequencies, view.size)
        mask = scores > 0
        (matches,) = mask.nonzero()
        rarity = math.log(1 + (view.live_count - len(matches) + 0.5) / (len(matches) + 0.5))
        weighted = scores.take(matches)
        scores[matches] = rarity * weighted / (weighted + SATURATION)
        return Found(mask, scores)


def _sum(left: Array | None, right: Array | None) -> Array | None:
    return right if left is None else left if right is None else left + right


def _postings(segment: Segment, node: tree.Word | tree.Phrase) -> Iterator[tuple[Array, Array]]:
    lexicon = segment.positions.terms
    if isinstance(node, tree.Word):
        yield segment.postings(lexicon.find(node.term))
        for form in segment.other_forms(node.term):
            slots, frequencies = segment.postings(form)
            yield slots, frequencies * np.float32(OTHER_FORM)
        return
    *leading, last = node.terms
    terms = [
        *map(lexicon.find, leading),
        (lexicon.beginning if node.prefix else lexicon.find)(last),
    ]
    if leading:
        slots = segment.slots_at(_phrase_starts(segment, terms))
        yield slots, np.ones(len(slots), np.float32)
    else:
        yield segment.postings(terms[0])


def _phrase_starts(segment: Segment, terms: list[range]) -> Array:
    """Begin with the rarest term's positions, and keep those that each other term follows."""
    lists = [(segment.positions.of(each), offset) for offset, each in enumerate(terms)]
    lists.sort(key=lambda pair: len(pair[0]))
    (positions, offset), *others = lists
    starts: Array = positions[positions >= offset] - offset
    for positions, offset in others:
        if not len(starts):
            break
        wanted = starts + offset
        if len(terms[offset]) == 1:
            starts = starts[positions.take(positions.searchsorted(wanted), mode="clip") == wanted]
        else:  # a prefix's positions are sorted only within each of its terms
            present = np.zeros(int(segment.slot_starts[-1]) + len(terms), bool)
            present[positions] = True
            starts = starts[present[wanted]]
    return starts


def _glob_docs(segment: Segment, glob: tree.Glob) -> Array:
    lists = segment.keywords(glob.field)
    candidates = lists.terms.beginning(literal_prefix(glob.pattern))
    piece, fits = longest_literal(glob.pattern), compile_glob(glob.pattern).match
    terms = enumerate(lists.terms.strings(candidates), candidates.start)
    fitting = (n for n, term in terms if piece in term and fits(term, 0, term.index(KEY_END)))
    numbers = np.fromiter(fitting, np.intp)
    starts, ends = lists.offsets[numbers].astype(np.intp), lists.offsets[numbers + 1]
    docs: Array = lists.places[ranges(starts, ends - starts)]
    return docs
