"""Counts a keyword field's values among the matches."""

from bisect import bisect_left

import numpy as np

from prsearch.engines.protocol import Count, Facet
from prsearch.engines.whoosh.arrays import Array
from prsearch.engines.whoosh.batch import KEY_END
from prsearch.engines.whoosh.view import View, joined


class FacetTable:
    """Every pair of a document and a value of one field, with values numbered across segments."""

    def __init__(self, view: View, field: str) -> None:
        lists = [(first, segment.keywords(field)) for first, segment in view.segments]
        terms_of = [each.terms.strings() for _, each in lists]
        self._terms = sorted({term for terms in terms_of for term in terms})
        rank = {term: number for number, term in enumerate(self._terms)}
        docs = joined((each.places + first for first, each in lists), np.intp)
        values = joined(
            (
                np.repeat(np.array([rank[term] for term in terms], np.int32), np.diff(each.offsets))
                for (_, each), terms in zip(lists, terms_of, strict=True)
            ),
            np.int32,
        )
        # One value of each document goes in a column, where only the matches need be read.
        self._column = np.full(view.size, len(self._terms), np.int32)
        self._column[docs] = values
        further = self._column[docs] != values
        self._further_docs, self._further_values = docs[further], values[further]
        # "Bug" and "bug" are two terms, next to each other, and one key.
        keys = [term.partition(KEY_END)[0] for term in self._terms]
        firsts = [n for n, key in enumerate(keys) if n == 0 or key != keys[n - 1]]
        self._keys = [keys[first] for first in firsts]
        self._first_terms = [*firsts, len(keys)]
        self._key_of_term = np.repeat(np.arange(len(firsts)), np.diff(self._first_terms))

    def count(self, mask: Array, docs: Array, facet: Facet) -> list[Count]:
        """The matches come both as a mask and as a list."""
        values = self._column.take(docs)
        if len(self._further_docs):
            further = self._further_values.compress(mask.take(self._further_docs))
            values = np.concatenate([values, further])
        by_key = by_term = np.bincount(values, minlength=len(self._terms) + 1)[:-1]
        if len(self._keys) < len(self._terms):
            by_key = np.bincount(self._key_of_term, by_term).astype(np.intp)
        first = bisect_left(self._keys, facet.prefix)
        counts = by_key[first : bisect_left(self._keys, facet.prefix + "\U0010ffff", first)]
        (present,) = (counts > 0).nonzero()
        # One number orders by falling count and then by key, and gives both back.
        order = present - counts.take(present) * len(counts)
        order.sort()
        top = (divmod(number, len(counts)) for number in order[: facet.limit].tolist())
        return [Count(self._commonest_spelling(first + key, by_term), -n) for n, key in top]

    def _commonest_spelling(self, key: int, by_term: Array) -> str:
        first, end = self._first_terms[key], self._first_terms[key + 1]
        term = first if end == first + 1 else first + int(by_term[first:end].argmax())
        return self._terms[term].partition(KEY_END)[2] or self._keys[key]
