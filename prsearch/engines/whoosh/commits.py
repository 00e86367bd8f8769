"""The commits in an index folder. Each is Whoosh's table of contents and a note of ours.

The table is renamed into place last, so a reader sees all of a commit or none of it.
"""

import io
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
from whoosh.fields import STORED, Schema
from whoosh.filedb.filestore import FileStorage
from whoosh.filedb.structfile import StructFile
from whoosh.index import TOC

from prsearch.engines.whoosh.codec import INDEX_NAME, SegmentEntry, schema
from prsearch.errors import NoIndexError, UnavailableError
from prsearch.model import IndexInfo

FORMAT = 1

_TABLE = re.compile(rf"_{INDEX_NAME}_([0-9]+)\.toc")
_OURS = re.compile(rf"_{INDEX_NAME}_[0-9]+\.(json|toc[.0-9]*)|{INDEX_NAME}_\w+\.arrays")


class _Note(msgspec.Struct):
    format: int
    info: msgspec.Raw = msgspec.Raw(b"{}")  # decoded only once the format is known


@dataclass(frozen=True)
class Commit:
    entries: list[SegmentEntry]
    info: IndexInfo


@dataclass(frozen=True)
class Stamp:
    """Tells cheaply, for every search, whether a commit is still the latest."""

    table: Path
    written: int  # tells a folder that was deleted and made again
    next_table: Path

    @classmethod
    def of(cls, folder: Path, generation: int) -> Self:
        table = table_path(folder, generation)
        return cls(table, table.stat().st_mtime_ns, table_path(folder, generation + 1))

    def is_latest(self) -> bool:
        try:
            return (
                not os.access(self.next_table, os.F_OK)
                and self.table.stat().st_mtime_ns == self.written
            )
        except OSError:
            return False


def latest_generation(folder: Path) -> int | None:
    try:
        names = [path.name for path in folder.iterdir()]
    except (FileNotFoundError, NotADirectoryError):
        return None
    return max((int(table[1]) for table in map(_TABLE.fullmatch, names) if table), default=None)


def table_path(folder: Path, generation: int) -> Path:
    return folder / f"_{INDEX_NAME}_{generation}.toc"


def _note_path(folder: Path, generation: int) -> Path:
    return table_path(folder, generation).with_suffix(".json")


def no_index(folder: Path) -> NoIndexError:
    return NoIndexError(
        f"There is no index in {folder.parent}. Make one with `prsearch index PATH`, "
        "where PATH is a clone, an export or a folder of saved pages."
    )


def damaged(folder: Path, cause: object) -> UnavailableError:
    return UnavailableError(
        f"The index in {folder.parent} is damaged ({cause}). `prsearch rebuild` mends it."
    )


def refuse_newer(folder: Path, generation: int) -> None:
    with suppress(OSError, msgspec.DecodeError, UnicodeError):
        note = msgspec.json.decode(_note_path(folder, generation).read_bytes(), type=_Note)
        if note.format > FORMAT:
            raise UnavailableError(
                f"The index in {folder.parent} is from a newer version of prsearch (format "
                f"{note.format}; this version reads {FORMAT}). Upgrade prsearch to open it."
            )


def read_commit(folder: Path, generation: int) -> Commit:
    note = msgspec.json.decode(_note_path(folder, generation).read_bytes(), type=_Note)
    # Given any schema, Whoosh skips the pickled one, which we have no use for.
    table = TOC.read(_Storage(str(folder)), INDEX_NAME, generation, schema=Schema(unused=STORED))
    return Commit(table.segments, msgspec.json.decode(note.info, type=IndexInfo))


def write_commit(folder: Path, commit: Commit) -> None:
    generation = (latest_generation(folder) or 0) + 1
    note = _Note(FORMAT, msgspec.Raw(msgspec.json.encode(commit.info)))
    _note_path(folder, generation).write_bytes(msgspec.json.encode(note))
    _sync_file(_note_path(folder, generation))
    TOC(schema(), commit.entries, generation).write(_Storage(str(folder)), INDEX_NAME)


def remove_unused(folder: Path, entries: list[SegmentEntry]) -> None:
    """Delete all but the latest commit and these segments. Open snapshots keep their mappings."""
    generation = latest_generation(folder) or 0
    used = {table_path(folder, generation), _note_path(folder, generation)}
    used |= {folder / entry.filename for entry in entries}
    for path in folder.iterdir():
        if path not in used and _OURS.fullmatch(path.name):
            with suppress(PermissionError):  # Windows: still mapped, so a later commit takes it
                path.unlink()


class _Storage(FileStorage):  # type: ignore[misc]
    def open_file(self, name: str) -> StructFile:
        """Whoosh would leave a file open when it is damaged."""
        return StructFile(io.BytesIO(Path(self.folder, name).read_bytes()))

    def rename_file(self, oldname: str, newname: str, safe: bool = False) -> None:
        """Whoosh never calls fsync."""
        folder = Path(self.folder)
        _sync_file(folder / oldname)
        _sync_folder(folder)
        (folder / oldname).replace(folder / newname)
        _sync_folder(folder)


def _sync_file(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder, and journals its names itself
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
