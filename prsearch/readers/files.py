"""Find files, tell what each is by its content, and hand it to the right reader."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, AnyStr

from msgspec.structs import replace

from prsearch.errors import InputError
from prsearch.model import Problem, Record, Skipped
from prsearch.readers import archives, compression, decoding, limits, mhtml
from prsearch.readers.exports import looks_like_json, read_json
from prsearch.readers.git import is_clone, looks_like_log, read_log
from prsearch.readers.limits import GB, MB
from prsearch.readers.pages import is_cut_short, read_page
from prsearch.readers.streams import CHUNK_BYTES, Stream

Item = Record | Problem | Skipped

_HEAD_BYTES = 1 << 16
_UNKNOWN = "a file of no known format"
_EMPTY = "an empty file"
_KNOWN = "a saved pull request page, a JSON export, the output of git log, or an archive of those"


def walk(folder: Path, *, skip: Path) -> Iterator[Path]:
    """The files and the roots of clones under a folder, in order of name.

    Hidden folders and `skip` are not entered, and a linked folder only once. A folder that cannot
    be listed is yielded itself, so that reading it reports why.
    """
    entered = {os.path.realpath(skip)}
    pending = [(folder, True)]
    while pending:
        path, is_folder = pending.pop()
        if not is_folder:
            yield path
        elif (real := os.path.realpath(path)) not in entered:
            entered.add(real)
            try:
                if is_clone(path):
                    yield path
                else:
                    children = sorted(_children(path), reverse=True)
                    pending += ((path / name, is_inner) for name, is_inner in children)
            except OSError:
                yield path


def _children(folder: Path) -> Iterator[tuple[str, bool]]:
    """Each name, and whether it is a folder's. Names sort much faster than paths."""
    with os.scandir(folder) as entries:
        for entry in entries:
            try:
                if entry.is_file() or (entry.is_dir() and not _is_hidden(entry.name)):
                    yield entry.name, entry.is_dir()
                elif entry.name == ".git":  # if it is closed, a clone passes for a plain folder
                    os.scandir(entry).close()
            except PermissionError:  # reading it reports why
                yield entry.name, False
            except OSError:  # a link that leads to itself
                continue


def _is_hidden(folder: str) -> bool:
    return folder == "__MACOSX" or (folder.startswith(".") and folder not in (".", ".."))


def read_file(path: Path, *, source: str, repo: str | None, named: bool) -> Iterator[Item]:
    """All that a file says, streamed. Bad input is a `Problem`, never an exception.

    `repo` is for input that names no repository. A file of no known format is skipped, unless the
    user `named` it.
    """
    try:
        with path.open("rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size > limits.MAX_FILE_BYTES:
                raise InputError(f"it is over the limit of {limits.MAX_FILE_BYTES // GB} GB")
            chunks = iter(lambda: file.read(CHUNK_BYTES), b"")
            items = _Reading(repo, file).read(chunks, source, 0)
            yield from _require_known(items, source) if named else items
    except (OSError, InputError) as error:
        yield Problem(source=source, cause=_cause(error))


def _require_known(items: Iterator[Item], source: str) -> Iterator[Item]:
    known, reason = False, _UNKNOWN
    for item in items:
        if not isinstance(item, Skipped) or item.reason not in (_UNKNOWN, _EMPTY):
            known = True
        elif item.source == source:
            reason = item.reason
            continue
        yield item
    if not known:
        yield Problem(source=source, cause=f"it is {reason}; expected {_KNOWN}")


class _Reading:
    """One file on disk, with all that is packed inside it."""

    def __init__(self, repo: str | None, file: IO[bytes]) -> None:
        self._repo = repo
        self._file = file if file.seekable() else None
        self._unpacked = [0] * (limits.MAX_ARCHIVE_DEPTH + 1)  # by depth, so no byte counts twice
        self._reached = 0
        self._exhausted = False

    def read(self, chunks: Iterable[bytes], source: str, depth: int) -> Iterator[Item]:
        stream = Stream(self._metered(chunks, depth))
        head = stream.peek(_HEAD_BYTES)
        try:
            if not compression.is_compressed(head) and not archives.is_archive(head):
                yield from _labelled(self._read_content(stream, head), source)
            elif depth == limits.MAX_ARCHIVE_DEPTH:
                raise InputError(f"archives are nested deeper than the limit of {depth}")
            elif compression.is_compressed(head):
                with contextlib.closing(compression.decompress(stream)) as content:
                    yield from self.read(content, source, depth + 1)
            else:
                members = archives.members(stream, None if depth else self._file)
                yield from self._read_archive(members, source, depth + 1)
        except (OSError, InputError, *compression.DAMAGE, *archives.DAMAGE) as error:
            yield Problem(source=source, cause=_cause(error))

    def _metered(self, chunks: Iterable[bytes], depth: int) -> Iterator[bytes]:
        for chunk in chunks:
            self._unpacked[depth] += len(chunk)
            if self._unpacked[depth] > (allowance := self._allowance()):
                self._exhausted = True
                raise InputError(
                    f"it unpacks to more than {allowance // MB:,} MB, out of all proportion to its"
                    " size; unpack it first"
                )
            yield chunk

    def _allowance(self) -> int:
        """It grows with what has been read of the file, so a bomb is refused at its start."""
        # A zip's members are read from the file itself, in any order.
        self._reached = max(self._reached, self._file.tell() if self._file else self._unpacked[0])
        in_proportion = self._reached * limits.MAX_UNPACK_RATIO
        return min(max(limits.UNPACKED_AT_ANY_RATIO, in_proportion), limits.MAX_FILE_BYTES)

    def _read_archive(
        self, members: Iterator[archives.Member], source: str, depth: int
    ) -> Iterator[Item]:
        for name, content in members:
            parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
            member = Stream(content)
            if not any(map(_is_hidden, parts[:-1])):
                yield from self.read(member, "/".join([source, *parts]), depth)
            if self._exhausted or isinstance(member.failure, EOFError):
                return  # the member has reported it, and nothing can follow

    def _read_content(self, stream: Stream, head: bytes) -> Iterator[Item]:
        if not head or not decoding.is_text(head):
            if stream.failure:
                raise stream.failure
            return iter([Skipped(source="", reason=_UNKNOWN if head else _EMPTY)])
        if mhtml.is_mhtml(head):
            return self._read_page(mhtml.html_of(b"".join(_page_sized(stream))))
        start = "".join(decoding.decode(head, [head]))
        texts = decoding.decode(head, stream)
        if looks_like_log(start):
            return read_log(decoding.in_whole_lines(texts), self._repo)
        if looks_like_json(start):
            return read_json(start, texts, self._repo)
        try:
            return self._read_page("".join(_page_sized(texts)))
        except _TooLargeError:
            if "pull request" in start.lower():
                raise
            return iter(())

    def _read_page(self, text: str) -> Iterator[Item]:
        if page := read_page(text, self._repo):
            yield page
        if isinstance(page, Record) and is_cut_short(text):
            raise InputError("the page is cut short; what it holds is kept, but save it again")


class _TooLargeError(InputError):
    """Text that is too large to be read as a page."""


def _page_sized(chunks: Iterable[AnyStr]) -> Iterator[AnyStr]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > limits.MAX_PAGE_CHARACTERS:
            megabytes = limits.MAX_PAGE_CHARACTERS // MB
            raise _TooLargeError(f"it is over the limit of {megabytes} MB for a page")
        yield chunk


def _labelled(items: Iterator[Item], source: str) -> Iterator[Item]:
    """The items under their source's name. Content that gives none is of no known format."""
    item = None
    problems = 0
    for item in items:
        problems += isinstance(item, Problem)
        if problems > limits.MAX_PROBLEMS:
            raise InputError(f"more than {limits.MAX_PROBLEMS:,} problems; the rest was not read")
        yield replace(item, source=source)
    if item is None:
        yield Skipped(source=source, reason=_UNKNOWN)


def _cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"it cannot be read: {error.strerror}"
    if isinstance(error, EOFError):
        return "the archive is cut short"
    if "memory" in str(error).lower():  # neither xz nor Zstandard has an error class for it
        megabytes = limits.MAX_DECOMPRESSOR_BYTES // MB
        return f"it needs more than {megabytes} MB of memory to unpack; unpack it first"
    return f"the archive is damaged: {error}"
