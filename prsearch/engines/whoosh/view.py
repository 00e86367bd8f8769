"""A commit's segments laid end to end, so that one array spans all documents."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from prsearch.engines.whoosh.arrays import Array, offsets_of
from prsearch.engines.whoosh.batch import SLOTS_PER_DOC
from prsearch.engines.whoosh.commits import SegmentEntry
from prsearch.engines.whoosh.segment import Segment
from prsearch.fields import TEXT_FIELDS

Part = tuple[SegmentEntry, Segment]


def joined(arrays: Iterable[Array], dtype: type) -> Array:
    return np.concatenate([np.empty(0, dtype), *arrays], dtype=dtype)


class View:
    """What it caches is bounded: at most one array for each field."""

    def __init__(self, parts: list[Part]) -> None:
        segments = [segment for _, segment in parts]
        *firsts, self.size = offsets_of(segment.size for segment in segments).tolist()
        self.segments: list[tuple[int, Segment]] = list(zip(firsts, segments, strict=True))
        self.live = joined((entry.live() for entry, _ in parts), bool)
        self.live_count = int(np.count_nonzero(self.live))
        self._numbers: dict[str, Array] = {}

    def mask(self, docs_of: Callable[[Segment], Array]) -> Array:
        mask = np.zeros(self.size, bool)
        for first, segment in self.segments:
            mask[first:][docs_of(segment)] = True
        return mask

    def numbers(self, field: str) -> Array:
        if field not in self._numbers:
            self._numbers[field] = joined((s.numbers(field) for _, s in self.segments), np.int64)
        return self._numbers[field]

    @cached_property
    def slot_weights(self) -> Array:
        """What one occurrence in each slot counts for in BM25F. Nothing, if it is deleted."""
        lengths = joined((np.diff(s.slot_starts) for _, s in self.segments), np.float64)
        lengths = lengths.reshape(-1, SLOTS_PER_DOC)
        weights = np.empty(lengths.shape, np.float32)
        for column, field in enumerate(TEXT_FIELDS):
            length = lengths[:, column] * self.live
            average = length[length > 0].mean() if length.any() else 1
            norm = 1 - field.length_penalty + field.length_penalty / average * length
            weights[:, column] = field.weight / norm * self.live
        return weights.ravel()
