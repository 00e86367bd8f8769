"""The names on a change's added and removed lines, and the packed form that they are kept in.

Every word of every changed line would double the index. So a word in lower case, such as `spawn`,
is a name only where it is written as code: `spawn(`, `.spawn` or `spawn::`.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import msgspec

from prsearch.errors import DamagedError

MIN_NAME_LENGTH = 3
MAX_NAME_LENGTH = 100

_MOST_REMEMBERED = 200_000
_WORD = re.compile(r"\w+")
_WORD_IN_CONTEXT = re.compile(r"(\.|::|->)?(\w+)(?=(!?\(|::|<)?)")
_HASH = re.compile(r"[0-9a-fA-F]{16,}")
# Blanks out all but words and the signs in `_WORD_IN_CONTEXT`.
_TO_BLANKS = bytes(
    byte if byte > 127 or re.match(r"[\w.:(!<>-]", chr(byte)) else ord(" ") for byte in range(256)
)


class FileNames(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The names on one file's changed lines. Each string has them sorted, with blanks between."""

    path: str
    added: str  # on added lines only
    removed: str  # on removed lines only
    changed: str  # on both


_decoder = msgspec.msgpack.Decoder(list[FileNames])


def words(text: str) -> list[str]:
    """The runs of letters, digits and underscores: `np.any()` has `np` and `any`."""
    return _WORD.findall(text)


def can_be_name(word: str) -> bool:
    has_length = MIN_NAME_LENGTH <= len(word) <= MAX_NAME_LENGTH
    return has_length and not word[0].isdigit() and not _HASH.fullmatch(word)


def is_plain(word: str) -> bool:
    """Whether it has no capital, digit or underscore to tell it from prose."""
    return word.isalpha() and word == word.lower()


class NameFinder(dict[bytes, tuple[str, ...]]):
    """The names in each chunk of code. Code repeats itself, so few chunks meet the slow regex."""

    def in_file(self, path: str, added_lines: bytes, removed_lines: bytes) -> FileNames:
        added, removed = self._in_lines(added_lines), self._in_lines(removed_lines)
        groups = (added - removed, removed - added, added & removed)
        return FileNames(path, *(" ".join(sorted(group)) for group in groups))

    def _in_lines(self, lines: bytes) -> set[str]:
        chunks = lines.translate(_TO_BLANKS).split()
        return set(chain.from_iterable(filter(None, map(self.__getitem__, chunks))))

    def __missing__(self, chunk: bytes) -> tuple[str, ...]:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        self[chunk] = names = tuple(
            word
            for before, word, after in _WORD_IN_CONTEXT.findall(chunk.decode(errors="replace"))
            if (before or after or not is_plain(word)) and can_be_name(word)
        )
        return names


def pack(files: Sequence[FileNames]) -> bytes:
    """One commit's names. The store and the index keep these bytes as they are."""
    return zlib.compress(msgspec.msgpack.encode(files))


def unpack(diffs: Iterable[bytes]) -> Iterator[FileNames]:
    for packed in diffs:
        try:
            yield from _decoder.decode(zlib.decompress(packed))
        except (zlib.error, msgspec.DecodeError, TypeError):
            raise DamagedError("a stored diff is damaged; run `prsearch rebuild`") from None


def all_names(diffs: Iterable[bytes]) -> list[str]:
    """In a fixed order, so that of two spellings the same one is always shown."""
    text = " ".join(f"{file.added} {file.removed} {file.changed}" for file in unpack(diffs))
    return list(dict.fromkeys(text.split()))
