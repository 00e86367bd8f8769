"""A file of named arrays that maps straight into NumPy, and sorted strings kept in two of them."""

import mmap
import os
import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Named: TypeAlias = Iterator[tuple[str, Array]]

_FOOTER_SIZE = 8
_HEAD = 8  # bytes
_Entry = tuple[str, int, int, int]  # type, offset, length, checksum


def write_arrays(path: Path, arrays: Named) -> None:
    """Write the arrays as they come, then a JSON table of them, then the table's size."""
    table: dict[str, _Entry] = {}
    with path.open("xb") as file:
        for name, array in arrays:
            file.write(bytes(-file.tell() % 8))
            table[name] = (array.dtype.str, file.tell(), len(array), zlib.crc32(array.data))
            file.write(array.data)
        size = file.write(msgspec.json.encode(table))
        file.write(size.to_bytes(_FOOTER_SIZE, "little"))
        file.flush()
        os.fsync(file.fileno())


class ArrayFile:
    """Stays readable after the file is deleted, and is unmapped when its last array is dropped."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        size = int.from_bytes(self._map[-_FOOTER_SIZE:], "little")
        table = self._map[-_FOOTER_SIZE - size : -_FOOTER_SIZE]
        self._table = msgspec.json.decode(table, type=dict[str, _Entry])

    def __getitem__(self, name: str) -> Array:
        dtype, offset, length, _ = self._table[name]
        return np.frombuffer(self._map, dtype, length, offset)

    def is_intact(self) -> bool:
        return all(zlib.crc32(self[name].data) == entry[3] for name, entry in self._table.items())


def offsets_of(lengths: Array | Iterable[int]) -> Array:
    """Where each of a row of items begins, and where the last one ends."""
    counts = lengths if isinstance(lengths, np.ndarray) else np.fromiter(lengths, np.int64)
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def ranges(starts: Array, lengths: Array) -> Array:
    """`arange(start, start + length)` for each pair, joined."""
    offsets = offsets_of(lengths)
    joined: Array = np.repeat(starts - offsets[:-1], lengths)
    joined += np.arange(offsets[-1])
    return joined


class Lexicon:
    """Sorted strings, a line each, that are searched where they lie."""

    @staticmethod
    def arrays(name: str, terms: Sequence[str]) -> Named:
        text = np.frombuffer("\n".join([*terms, ""]).encode(), np.uint8)
        yield f"{name}.text", text
        yield f"{name}.lines", np.append(0, np.flatnonzero(text == 10) + 1).astype(np.uint32)
        heads = np.array([term.encode() for term in terms], f"S{_HEAD}")
        yield f"{name}.heads", heads.view(">u8").astype(np.uint64)

    def __init__(self, file: ArrayFile, name: str) -> None:
        # A memoryview is several times quicker than an array at giving one item.
        self._text = file[f"{name}.text"].data
        self._lines = file[f"{name}.lines"].data
        self._heads = file[f"{name}.heads"].data

    def __len__(self) -> int:
        return len(self._lines) - 1

    def __getitem__(self, number: int) -> bytes:
        return self._text[self._lines[number] : self._lines[number + 1] - 1].tobytes()

    def find(self, term: str) -> range:
        """The term's number, as a range that is empty if it is not here."""
        wanted = term.encode()
        first = self._place(wanted)
        return range(first, first + (first < len(self) and self[first] == wanted))

    def beginning(self, prefix: str) -> range:
        return range(self._place(prefix.encode()), self._place(prefix.encode() + b"\xff"))

    def holding(self, piece: str) -> list[range]:
        """The terms that have this in them. A line break in it stands for a term's end."""
        starts = [found.start() for found in re.finditer(re.escape(piece.encode()), self._text)]
        return [
            range(n - 1, n)
            for n in np.unique(np.searchsorted(self._lines, starts, "right")).tolist()
        ]

    def _place(self, term: bytes) -> int:
        """The first bytes of the terms, as numbers, do most of the search at C speed."""
        head = int.from_bytes(term[:_HEAD].ljust(_HEAD, b"\0"))
        low = bisect_left(self._heads, head)
        return bisect_left(self, term, low, bisect_right(self._heads, head, low))

    def strings(self, numbers: range | None = None) -> list[str]:
        numbers = range(len(self)) if numbers is None else numbers
        lines = self._text[self._lines[numbers.start] : self._lines[numbers.stop]]
        return str(lines, "utf-8").split("\n")[:-1]
