"""One immutable segment file: look-ups in its arrays, by its own document numbers."""

from functools import cached_property
from pathlib import Path

import numpy as np

from prsearch.engines.stored import unpack
from prsearch.engines.whoosh.arrays import Array, ArrayFile, Lexicon, offsets_of
from prsearch.engines.whoosh.batch import KEY_END, SLOTS_PER_DOC, Batch, Occurrences
from prsearch.fields import KEYWORD_FIELDS, NUMBER_FIELDS
from prsearch.model import PullRequest
from prsearch.text.folding import stem


class Lists:
    """Sorted terms, each with a sorted list of places."""

    def __init__(self, file: ArrayFile, name: str) -> None:
        self.terms = Lexicon(file, name)
        self.offsets = file[f"{name}.offsets"]
        self.places = file[f"{name}.places"]

    def of(self, terms: range) -> Array:
        """The lists of neighbouring terms, which lie end to end."""
        return self.places[self.offsets[terms.start] : self.offsets[terms.stop]]

    def moved(self, keep: Array) -> Occurrences:
        """What is left, renumbered, when only the places marked in `keep` remain."""
        terms = self.terms.strings()
        numbers = np.repeat(np.arange(len(terms), dtype=np.uint32), np.diff(self.offsets))
        kept = keep[self.places]
        numbers, places = numbers[kept], _renumbering(keep)[self.places[kept]]
        used = np.zeros(len(terms), bool)
        used[numbers] = True
        terms = [terms[number] for number in np.flatnonzero(used).tolist()]
        return Occurrences(terms, _renumbering(used)[numbers], places)


def _renumbering(keep: Array) -> Array:
    return offsets_of(keep).astype(np.uint32)


class Records:
    """A segment's packed pull requests. Every format keeps them in the same two arrays."""

    def __init__(self, file: ArrayFile) -> None:
        self._offsets = file["stored.offsets"].data
        self._bytes = file["stored.bytes"].data

    def packed(self, doc: int) -> bytes:
        return self._bytes[self._offsets[doc] : self._offsets[doc + 1]].tobytes()


class Segment:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.file = ArrayFile(path)
        self.positions = Lists(self.file, "positions")
        self.slot_starts = self.file["slot_starts"]
        self.text_starts = self.file["text_starts"]
        self.slot_texts = self.file["slot_texts"]
        self.authors = Lists(self.file, "authors")
        self.size = len(self.slot_starts) // SLOTS_PER_DOC
        self._stems = Lists(self.file, "stems")
        self._posting_offsets = self.file["postings.offsets"]
        self._slots = self.file["postings.slots"]
        self._frequencies = self.file["postings.frequencies"]
        self._records = Records(self.file)
        self._keywords: dict[str, Lists] = {}

    def keywords(self, field: str) -> Lists:
        if field not in self._keywords:
            self._keywords[field] = Lists(self.file, f"keyword.{field}")
        return self._keywords[field]

    def docs_with(self, field: str, key: str, *, prefix: bool = False) -> Array:
        lists = self.keywords(field)
        return lists.of(lists.terms.beginning(key if prefix else key + KEY_END))

    def numbers(self, field: str) -> Array:
        return self.file[f"number.{field}"]

    def other_forms(self, term: str) -> list[range]:
        """The terms that differ from this one only by inflection."""
        forms = self._stems.of(self._stems.terms.find(stem(term))).tolist()
        return [range(n, n + 1) for n in forms if self.positions.terms[n] != term.encode()]

    def postings(self, terms: range) -> tuple[Array, Array]:
        """The slots in which these terms occur, and how often in each."""
        span = slice(self._posting_offsets[terms.start], self._posting_offsets[terms.stop])
        return self._slots[span], self._frequencies[span]

    def frequency(self, term: str) -> int:
        """The slots that hold the word's commonest form: near its documents, and free to count."""
        forms = [self.positions.terms.find(term), *self.other_forms(term)]
        return min(self.size, max(len(self.postings(form)[0]) for form in forms))

    def posting_counts(self, terms: range) -> Array:
        return np.diff(self._posting_offsets[terms.start : terms.stop + 1])

    def slots_at(self, positions: Array) -> Array:
        return self.slot_starts.searchsorted(positions, "right") - 1

    def pull(self, doc: int) -> PullRequest:
        return unpack(self._records.packed(doc))

    @cached_property
    def id_ranks(self) -> Array:
        """Each document's place in the order of ids."""
        ranks = np.empty(self.size, np.intp)
        ranks[self.keywords("id").places] = np.arange(self.size)
        return ranks

    def id(self, doc: int) -> str:
        return self.keywords("id").terms[self.id_ranks[doc]].decode().partition(KEY_END)[0]

    def as_batch(self, live: Array) -> Batch:
        """The live documents as they were before inversion, to be merged with others."""
        docs = np.flatnonzero(live).tolist()
        text_lengths, texts_per_slot = np.diff(self.text_starts), np.diff(self.slot_texts)
        live_slots = np.repeat(live, SLOTS_PER_DOC)
        live_texts = np.repeat(live_slots, texts_per_slot)
        return Batch(
            ids=[self.id(doc) for doc in docs],
            text=self.positions.moved(np.repeat(live_texts, text_lengths)),
            text_lengths=text_lengths[live_texts],
            texts_per_slot=texts_per_slot[live_slots],
            authors=self.authors.moved(live_texts),
            keywords={f.name: self.keywords(f.name).moved(live) for f in KEYWORD_FIELDS},
            numbers={f.name: self.numbers(f.name)[live] for f in NUMBER_FIELDS},
            stored=list(map(self._records.packed, docs)),
        )
