"""Lists the segments of an index in format 1, which named them only in Whoosh's pickled table."""

import io
import pickle
from pathlib import Path
from types import SimpleNamespace

import msgspec

from prsearch.engines.whoosh.commits import SegmentEntry

_HEADER = 14  # bytes of sizes and versions, before the schema


class _InertUnpickler(pickle.Unpickler):
    """Gives a pickle nothing to call but a class that only holds attributes."""

    def find_class(self, module: str, name: str) -> type:
        if (module, name) != ("prsearch.engines.whoosh.codec", "SegmentEntry"):
            raise pickle.UnpicklingError("its table of contents holds a foreign object")
        return SimpleNamespace


def segments(table: Path) -> tuple[SegmentEntry, ...]:
    from whoosh.filedb.structfile import StructFile

    stream = io.BytesIO(table.read_bytes()[_HEADER:])
    StructFile(stream).skip_string()  # the schema
    stream.read(8)  # the generation, and a number that Whoosh does not use
    listed = [vars(entry) | {"name": entry.segid} for entry in _InertUnpickler(stream).load()]
    return msgspec.convert(listed, tuple[SegmentEntry, ...])
