"""Pull requests as flat arrays: tokenized, but not yet sorted by term.

All of a batch's text is one stream of positions. Each document has one slot in the stream for each
text field, and an empty position after each text keeps a phrase from running into the next.
"""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from prsearch.engines.stored import pack
from prsearch.engines.whoosh.arrays import Array, offsets_of, ranges
from prsearch.fields import KEYWORD_FIELDS, NUMBER_FIELDS, TEXT_FIELDS, KeywordField, plain_key
from prsearch.model import PullRequest
from prsearch.text.tokenizer import analyse, chunks

SLOTS_PER_DOC = len(TEXT_FIELDS)
UNKNOWN = np.iinfo(np.int64).min
# A keyword's term is its key, this mark, and its spelling where that differs.
KEY_END = "\0"


@dataclass(frozen=True)
class Occurrences:
    """Term `terms[numbers[i]]` occurs at `places[i]`: a position, or for a keyword a document."""

    terms: list[str]
    numbers: Array
    places: Array


@dataclass(frozen=True)
class Batch:
    ids: list[str]  # folded
    text: Occurrences
    slot_lengths: Array
    keywords: dict[str, Occurrences]
    numbers: dict[str, Array]
    stored: list[bytes]


def encode(pulls: Sequence[PullRequest]) -> Batch:
    text, slot_lengths = _text(pulls)
    return Batch(
        ids=[plain_key(pull.id) for pull in pulls],
        text=text,
        slot_lengths=slot_lengths,
        keywords={field.name: _keywords(field, pulls) for field in KEYWORD_FIELDS},
        numbers={
            field.name: np.array(
                [UNKNOWN if n is None else n for n in map(field.number, pulls)], np.int64
            )
            for field in NUMBER_FIELDS
        },
        stored=[pack(pull) for pull in pulls],
    )


def _text(pulls: Sequence[PullRequest]) -> tuple[Occurrences, Array]:
    """Python sees each distinct chunk once. NumPy does what is left for every occurrence."""
    chunk_numbers: dict[bytes, int] = defaultdict(count().__next__)
    gap = chunk_numbers[b""]
    stream: list[int] = []
    slot_ends = [0]
    for pull in pulls:
        for field in TEXT_FIELDS:
            for text in filter(None, field.texts(pull)):
                stream += map(chunk_numbers.__getitem__, chunks(text))
                stream.append(gap)
            slot_ends.append(len(stream))

    # A chunk is so many positions wide, and has rows of a term and its offset from the first.
    term_numbers: dict[str, int] = defaultdict(count().__next__)
    widths, row_counts, row_terms, row_offsets = array("q"), array("q"), array("I"), array("I")
    for chunk in chunk_numbers:
        tokens = analyse(chunk.decode())
        rows_before = len(row_terms)
        for offset, token in enumerate(tokens):
            for term in token.terms:
                row_terms.append(term_numbers[term])
                row_offsets.append(offset)
        widths.append(len(tokens))
        row_counts.append(len(row_terms) - rows_before)
    widths[gap] = 1

    occurring = np.fromiter(stream, np.intp, len(stream))
    starts = offsets_of(np.asarray(widths)[occurring])
    counts = np.asarray(row_counts)[occurring]
    rows = ranges(offsets_of(np.asarray(row_counts))[occurring], counts)
    positions = np.repeat(starts[:-1].astype(np.uint32), counts) + np.asarray(row_offsets)[rows]
    occurrences = Occurrences(list(term_numbers), np.asarray(row_terms)[rows], positions)
    return occurrences, np.diff(starts[slot_ends])


def _keywords(field: KeywordField, pulls: Sequence[PullRequest]) -> Occurrences:
    term_numbers: dict[tuple[str, str], int] = defaultdict(count().__next__)
    numbers, docs = array("I"), array("I")
    for doc, pull in enumerate(pulls):
        for value in field.spellings(pull).items():
            numbers.append(term_numbers[value])
            docs.append(doc)
    terms = [key + KEY_END + ("" if spelt == key else spelt) for key, spelt in term_numbers]
    return Occurrences(terms, np.asarray(numbers), np.asarray(docs))
