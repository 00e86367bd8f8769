"""The files inside a zip or tar archive, read one after another."""

import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Self, cast

from prsearch.errors import InputError

Member = tuple[str, Callable[[], IO[bytes]]]  # its name, and how to open it

_ZIP_MEMBER = b"PK\x03\x04"
_ZIP_ENCRYPTED = 0x1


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
    while stream.read(1 << 16):  # a compressed archive's checksum comes last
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
