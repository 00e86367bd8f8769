"""Turn batches into the arrays of one segment. docs/architecture.md describes them."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from prsearch.engines.whoosh.arrays import Array, Lexicon, Named, offsets_of
from prsearch.engines.whoosh.batch import Batch, Occurrences
from prsearch.text.folding import inflects, stem

_MAX_FREQUENCY = np.iinfo(np.uint8).max  # BM25 is flat long before it


def invert(batches: Sequence[Batch]) -> Named:
    """Arrays are yielded as they are made, so that few are in memory at once."""
    yield from _text(batches)
    first_docs = offsets_of(len(batch.ids) for batch in batches)
    for name in batches[0].keywords:
        terms, offsets, docs = _by_term([batch.keywords[name] for batch in batches], first_docs)
        yield from _lists(f"keyword.{name}", terms, offsets, docs)
    for name in batches[0].numbers:
        yield f"number.{name}", np.concatenate([batch.numbers[name] for batch in batches])
    stored = [packed for batch in batches for packed in batch.stored]
    yield "stored.offsets", offsets_of(map(len, stored))
    yield "stored.bytes", np.frombuffer(b"".join(stored), np.uint8)


def _text(batches: Sequence[Batch]) -> Named:
    text_starts = offsets_of(np.concatenate([batch.text_lengths for batch in batches]))
    slot_texts = offsets_of(np.concatenate([batch.texts_per_slot for batch in batches]))
    slot_lengths = np.diff(text_starts[slot_texts])
    yield "text_starts", text_starts.astype(np.uint32)
    yield "slot_texts", slot_texts.astype(np.uint32)
    yield "slot_starts", text_starts[slot_texts].astype(np.uint32)
    first_texts = offsets_of(len(batch.text_lengths) for batch in batches)
    yield from _lists("authors", *_by_term([batch.authors for batch in batches], first_texts))

    first_positions = offsets_of(batch.text_lengths.sum() for batch in batches)
    terms, offsets, positions = _by_term([batch.text for batch in batches], first_positions)
    yield from _lists("positions", terms, offsets, positions)
    yield from _stems(terms)

    # A posting is a run of one term's positions in one slot.
    slots = np.repeat(np.arange(len(slot_lengths), dtype=np.uint32), slot_lengths)[positions]
    begins_posting = np.ones(len(slots) + 1, bool)
    np.not_equal(slots[1:], slots[:-1], out=begins_posting[1:-1])
    begins_posting[offsets] = True
    firsts = np.flatnonzero(begins_posting)
    yield "postings.offsets", np.searchsorted(firsts, offsets).astype(np.uint32)
    yield "postings.slots", slots[firsts[:-1]]
    yield "postings.frequencies", np.minimum(np.diff(firsts), _MAX_FREQUENCY).astype(np.uint8)


def _stems(terms: list[str]) -> Named:
    """For each stem, the numbers of the terms that have it."""
    forms = np.array([n for n, term in enumerate(terms) if inflects(term)], np.uint32)
    stems = [stem(terms[form]) for form in forms.tolist()]
    occurrences = Occurrences(stems, np.arange(len(stems)), forms)
    yield from _lists("stems", *_by_term([occurrences], np.zeros(1)))


def _by_term(parts: Sequence[Occurrences], shifts: Array) -> tuple[list[str], Array, Array]:
    """The sorted terms, and each one's sorted places. One sort of term-and-place keys does it."""
    terms = sorted(dict.fromkeys(chain.from_iterable(part.terms for part in parts)))
    rank = {term: number for number, term in enumerate(terms)}
    keys = np.empty(sum(len(part.places) for part in parts), np.uint64)
    end = 0
    for part, shift in zip(parts, shifts, strict=False):
        ranks = np.fromiter(map(rank.__getitem__, part.terms), np.uint64, len(part.terms))
        start, end = end, end + len(part.places)
        np.add(((ranks << 32) + int(shift))[part.numbers], part.places, out=keys[start:end])
    keys.sort()
    offsets = np.searchsorted(keys, np.arange(len(terms) + 1, dtype=np.uint64) << 32)
    return terms, offsets, keys.astype(np.uint32)


def _lists(name: str, terms: list[str], offsets: Array, places: Array) -> Named:
    yield from Lexicon.arrays(name, terms)
    yield f"{name}.offsets", offsets.astype(np.uint32)
    yield f"{name}.places", places
