"""What is inside a compressed file, a zip or a tar archive, read as a stream."""

import bz2
import lzma
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import IO, Self, cast

from xopen import xopen

from prsearch.errors import InputError
from prsearch.readers.limits import MAX_XZ_MEMORY

Member = tuple[str, Callable[[], IO[bytes]]]  # its name, and how to open it

_ZIP_MEMBER = b"PK\x03\x04"
_ZIP_ENCRYPTED = 0x1
_SKIPPABLE_FRAME = re.compile(rb"[\x50-\x5f]\x2a\x4d\x18")  # as pzstd starts its files
_PIECE = 1 << 16


def decompressed(head: bytes, stream: IO[bytes]) -> IO[bytes] | None:
    """The content of a stream that starts with `head`, or None if it is not compressed."""
    if head.startswith(b"\xfd7zXZ\0"):
        return cast(
            IO[bytes], _Joined(stream, partial(lzma.LZMADecompressor, memlimit=MAX_XZ_MEMORY))
        )
    if head.startswith(b"BZh"):
        return cast(IO[bytes], _Joined(stream, bz2.BZ2Decompressor))
    content = xopen(stream, "rb", threads=0, format="zst" if _SKIPPABLE_FRAME.match(head) else None)
    return None if content is stream else content


class _Joined:
    """Streams of xz or bzip2, end to end.

    `lzma.open` and `bz2.open` end without an error at padding, or at a later stream whose start is
    damaged, and so lose all that follows.
    """

    def __init__(
        self, packed: IO[bytes], start: Callable[[], lzma.LZMADecompressor | bz2.BZ2Decompressor]
    ) -> None:
        self._packed, self._start, self._current = packed, start, start()

    def read1(self, size: int) -> bytes:
        while True:
            data = b""
            if self._current.eof:
                rest = chain([self._current.unused_data], iter(self._read_packed, b""))
                if not (data := next(filter(None, (piece.lstrip(b"\0") for piece in rest)), b"")):
                    return b""
                self._current = self._start()
            elif self._current.needs_input and not (data := self._read_packed()):
                raise EOFError
            if content := self._current.decompress(data, size):
                return content

    def _read_packed(self) -> bytes:
        return self._packed.read(_PIECE)


def is_archive(head: bytes) -> bool:
    return head.startswith(_ZIP_MEMBER) or head[257:263] in (b"ustar\0", b"ustar ")


def members(head: bytes, stream: IO[bytes], file: IO[bytes] | None) -> Iterator[Member]:
    """The files of a stream that `is_archive`. `file` has the same bytes, if they can be sought."""
    if not head.startswith(_ZIP_MEMBER):
        yield from _tar_members(stream)
    elif file:
        yield from _zip_members(file)
    else:
        with tempfile.TemporaryFile() as copy:  # a zip lists its members at its end
            shutil.copyfileobj(stream, copy)
            yield from _zip_members(copy)


class _CheckedHeader(tarfile.TarInfo):
    """`tarfile` takes a missing or damaged header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            if type(error).__name__ in ("EmptyHeaderError", "TruncatedHeaderError"):
                raise EOFError from None
            raise tarfile.ReadError(str(error)) from None
        except RecursionError:
            raise tarfile.ReadError("a member has hundreds of headers") from None


def _tar_members(stream: IO[bytes]) -> Iterator[Member]:
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_CheckedHeader, errors="replace") as tar:
        while header := tar.next():
            if header.isfile():
                yield header.name, cast(Callable[[], IO[bytes]], partial(tar.extractfile, header))
            tar.members.clear()  # type: ignore[attr-defined]  # it would keep every header
    while stream.read(_PIECE):  # a compressed archive's checksum comes last
        pass


def _zip_members(file: IO[bytes]) -> Iterator[Member]:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError("the zip is cut short or damaged: its list of files is missing") from None
    with archive:
        for entry in archive.infolist():
            if not entry.filename.endswith("/"):
                yield entry.filename, partial(_open_zipped, archive, entry)


def _open_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & _ZIP_ENCRYPTED:
        raise InputError("it is protected by a password; unpack it first")
    # zipfile cannot cap what its other methods unpack at once.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("it is zipped by a method other than deflate; unpack it first")
    return archive.open(entry)
