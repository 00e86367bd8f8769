"""The files inside a zip or tar archive, read one after another and never written to disk."""

import struct
import tarfile
import zipfile
from collections.abc import Iterator
from typing import IO, Self, cast

from prsearch.errors import InputError
from prsearch.readers.compression import inflate
from prsearch.readers.streams import Stream

DAMAGE = (tarfile.TarError, zipfile.BadZipFile)

Member = tuple[str, Iterator[bytes]]  # its name, and its content

_READ_BYTES = 1 << 16
_ZIP_MEMBER = b"PK\x03\x04"
_ZIP_DIRECTORY = b"PK\x01\x02"
_ZIP_HEADER = struct.Struct("<6xHH8xI4xHH")  # flags, method, size, lengths of name and extras
_ZIP_ENCRYPTED = 0x1
_ZIP_SIZE_FOLLOWS = 0x8
_ZIP_TRAILER_BYTES = 24


def is_archive(head: bytes) -> bool:
    return head.startswith(_ZIP_MEMBER) or head[257:263] in (b"ustar\0", b"ustar ")


def members(stream: Stream, file: IO[bytes] | None) -> Iterator[Member]:
    """The files of a stream that `is_archive`. `file` has the same bytes, if they can be sought."""
    if stream.peek(4) != _ZIP_MEMBER:
        return _tar_members(stream)
    if file:
        position = file.tell()
        try:
            return _listed_zip_members(zipfile.ZipFile(file))
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            file.seek(position)
    return _streamed_zip_members(stream)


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


def _tar_members(stream: Stream) -> Iterator[Member]:
    source = cast(IO[bytes], stream)
    with tarfile.open(fileobj=source, mode="r|", tarinfo=_CheckedHeader, errors="replace") as tar:
        while header := tar.next():
            if header.isfile() and (content := tar.extractfile(header)):
                yield header.name, _chunks(content)
            tar.members.clear()  # type: ignore[attr-defined]  # it would keep every header
    for _ in stream:  # a compressed archive's checksum comes last
        pass


def _listed_zip_members(archive: zipfile.ZipFile) -> Iterator[Member]:
    with archive:
        for entry in archive.infolist():
            if not entry.filename.endswith("/"):
                yield entry.filename, _listed_zip_content(archive, entry)


def _listed_zip_content(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    # zipfile cannot cap what its other methods unpack at once.
    _check_zip_member(entry.flag_bits, entry.compress_type)
    try:
        content = archive.open(entry)
    except (NotImplementedError, ValueError) as error:
        raise zipfile.BadZipFile(error) from None
    yield from _chunks(content)


def _streamed_zip_members(stream: Stream) -> Iterator[Member]:
    """Go by each member's own header, for a zip that is cut short or inside another archive."""
    while stream.peek(4) != _ZIP_DIRECTORY:
        header = b"".join(stream.take(_ZIP_HEADER.size))
        if not header.startswith(_ZIP_MEMBER):
            raise zipfile.BadZipFile("a member has no header")
        flags, method, size, name_size, extra_size = _ZIP_HEADER.unpack(header)
        name = b"".join(stream.take(name_size + extra_size))[:name_size].decode(errors="replace")
        _check_zip_member(flags, method)
        content = inflate(stream) if method == zipfile.ZIP_DEFLATED else stream.take(size)
        if not name.endswith("/"):
            yield name, content
        for _ in content:
            pass
        if flags & _ZIP_SIZE_FOLLOWS:
            ahead = stream.peek(_ZIP_TRAILER_BYTES + 4)
            trailer = max(ahead.find(_ZIP_MEMBER), ahead.find(_ZIP_DIRECTORY), 0)
            stream.read(trailer)


def _check_zip_member(flags: int, method: int) -> None:
    if flags & _ZIP_ENCRYPTED:
        raise InputError("it is protected by a password; unpack it first")
    if method not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("it is zipped by a method other than deflate; unpack it first")


def _chunks(content: IO[bytes]) -> Iterator[bytes]:
    with content:
        try:
            while chunk := content.read1(_READ_BYTES):  # type: ignore[attr-defined]
                yield chunk
        except tarfile.ReadError:  # the header promised more
            raise EOFError from None
