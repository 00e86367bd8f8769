"""A Whoosh codec over our segments, so that `whoosh.index.open_dir` can read and search them.

prsearch's own searches bypass it. The table of contents pickles `ArraySegment` by its full name, so
that name is part of the index's format.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from whoosh import fields
from whoosh.codec import base
from whoosh.filedb.filestore import RamStorage
from whoosh.index import TOC
from whoosh.matching import ListMatcher
from whoosh.reading import TermInfo, TermNotFound

from prsearch.engines.whoosh.arrays import Array
from prsearch.engines.whoosh.batch import KEY_END, SLOTS_PER_DOC
from prsearch.engines.whoosh.commits import SegmentEntry
from prsearch.engines.whoosh.segment import Segment
from prsearch.fields import KEYWORD_FIELDS

INDEX_NAME = "MAIN"
TEXT = "text"  # all text fields, one after another
RECORD = "record"


def schema() -> Any:
    keywords = {field.name: fields.ID(stored=True) for field in KEYWORD_FIELDS}
    return fields.Schema(**keywords, **{TEXT: fields.TEXT(), RECORD: fields.STORED()})


def table_of_contents(entries: list[SegmentEntry], generation: int) -> bytes:
    storage = RamStorage()
    TOC(schema(), list(map(ArraySegment, entries)), generation).write(storage, INDEX_NAME)
    (table,) = storage.files.values()
    return bytes(table)


class ArraySegment(base.Segment):
    """A segment's line in the table of contents."""

    def __init__(self, entry: SegmentEntry) -> None:
        self.indexname, self.segid, self.filename = INDEX_NAME, entry.name, entry.filename
        self.size, self.deleted = entry.size, entry.deleted

    def codec(self) -> "ArrayCodec":
        return ArrayCodec()

    def doc_count_all(self) -> int:
        return self.size

    def deleted_count(self) -> int:
        return len(self.deleted)

    def deleted_docs(self) -> set[int]:
        return self.deleted

    def is_deleted(self, docnum: int) -> bool:
        return docnum in self.deleted


class ArrayCodec(base.Codec):
    """Only reads: Whoosh's writer hands over a posting at a time, which is what makes it slow."""

    def terms_reader(self, storage: Any, segment: ArraySegment) -> "_Terms":
        return _Terms(Segment(Path(storage.folder, segment.filename)))

    def per_document_reader(self, storage: Any, segment: ArraySegment) -> "_Documents":
        return _Documents(Segment(Path(storage.folder, segment.filename)), segment)


def _lengths(segment: Segment) -> Array:
    return np.diff(segment.slot_starts[::SLOTS_PER_DOC])


class _Terms(base.TermsReader):
    def __init__(self, segment: Segment) -> None:
        self._segment = segment

    def _postings(self, field: str, text: bytes) -> tuple[list[int], list[Array]]:
        """The documents that hold the term, and its positions in each."""
        segment = self._segment
        if field != TEXT:
            docs = sorted(segment.docs_with(field, text.decode()).tolist())
            return docs, [np.zeros(1, int)] * len(docs)
        positions = segment.positions.of(segment.positions.terms.find(text.decode()))
        owners = segment.slots_at(positions) // SLOTS_PER_DOC
        unique, firsts = np.unique(owners, return_index=True)
        within = positions - segment.slot_starts[owners * SLOTS_PER_DOC]
        return unique.tolist(), np.split(within, firsts)[1:]

    def __contains__(self, term: tuple[str, bytes]) -> bool:
        return term[0] != RECORD and bool(self._postings(*term)[0])

    def indexed_field_names(self) -> list[str]:
        return sorted([TEXT, *(field.name for field in KEYWORD_FIELDS)])

    def terms_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[str, bytes]]:
        for field in self.indexed_field_names():
            if field >= fieldname:
                lists = self._segment.positions if field == TEXT else self._segment.keywords(field)
                first = lists.terms.beginning(prefix.decode()).start if field == fieldname else 0
                terms = lists.terms.strings(range(first, len(lists.terms)))
                keys = dict.fromkeys(term.partition(KEY_END)[0] for term in terms)
                yield from ((field, key.encode()) for key in keys)

    def terms(self) -> Iterator[tuple[str, bytes]]:
        return self.terms_from("", b"")

    def items_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[tuple[str, bytes], Any]]:
        return ((term, self.term_info(*term)) for term in self.terms_from(fieldname, prefix))

    def items(self) -> Iterator[tuple[tuple[str, bytes], Any]]:
        return self.items_from("", b"")

    def term_info(self, fieldname: str, text: bytes) -> Any:
        docs, positions = self._postings(fieldname, text)
        if not docs:
            raise KeyError(text)
        weights, lengths = list(map(len, positions)), _lengths(self._segment)[docs].tolist()
        extremes = min(lengths), max(lengths), max(weights), docs[0], docs[-1]
        return TermInfo(sum(weights), len(docs), *extremes)

    def matcher(self, fieldname: str, text: bytes, format_: Any, scorer: Any = None) -> Any:
        docs, positions = self._postings(fieldname, text)
        if not docs:
            raise TermNotFound(f"No term {fieldname}:{text!r}")
        return _Matcher(
            docs,
            weights=list(map(len, positions)),
            values=[format_.encode(each.tolist()) for each in positions if fieldname == TEXT],
            format=format_,
            scorer=scorer,
            term=(fieldname, text),
            terminfo=self.term_info(fieldname, text),
        )


class _Matcher(ListMatcher):
    def supports_block_quality(self) -> bool:
        return False  # with it, Whoosh prunes hits that belong in the top ten


class _Documents(base.PerDocumentReader):
    def __init__(self, segment: Segment, entry: ArraySegment) -> None:
        self._segment = segment
        self._lengths = _lengths(segment)
        self.doc_count, self.doc_count_all = entry.doc_count, entry.doc_count_all
        self.has_deletions, self.deleted_docs = entry.has_deletions, entry.deleted_docs
        self.is_deleted = entry.is_deleted

    def stored_fields(self, docnum: int) -> dict[str, Any]:
        pull = self._segment.pull(docnum)
        keywords = {field.name: list(field.spellings(pull).values()) for field in KEYWORD_FIELDS}
        return {**keywords, RECORD: msgspec.to_builtins(pull)}

    # Whoosh asks for lengths only to score, and only the text is scored.
    def doc_field_length(self, docnum: int, fieldname: str, default: int = 0) -> int:
        return int(self._lengths[docnum])

    def field_length(self, fieldname: str) -> int:
        return int(self._lengths.sum())

    def min_field_length(self, fieldname: str) -> int:
        return int(self._lengths.min())

    def max_field_length(self, fieldname: str) -> int:
        return int(self._lengths.max())
