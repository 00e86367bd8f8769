"""Turn one file or clone into entries for the store. This may run in a worker process."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from prsearch.errors import InputError
from prsearch.ingest.keys import entry_of
from prsearch.model import Notice, Problem, Record, Skipped
from prsearch.readers.files import read_file
from prsearch.readers.git import Clone, is_clone, with_secret
from prsearch.store import Entry


class Reading(Struct, kw_only=True):
    """One pass over a file. The fields from `cursor` on are final once `entries` ends."""

    path: Path
    name: str
    repo: str | None
    named: bool  # then a format that is not known is a problem
    secret: bytes  # keys the hashes of e-mail addresses
    cursor: str | None = None
    complete: bool = True  # otherwise some entries were lost, or lie before the cursor
    pulls: int = 0  # records, like the next
    issues: int = 0
    problems: list[Problem] = []
    notices: list[str] = []
    skipped: Counter[str] = field(default_factory=Counter)

    def entries(self) -> Iterator[Entry]:
        try:
            for item in self._items():
                if isinstance(item, Record):
                    yield from self._pack(item)
                elif isinstance(item, Skipped):
                    self.skipped[item.reason] += 1
                elif isinstance(item, Notice):
                    self.notices.append(f"{item.source}: {item.text}")
                else:
                    self.problems.append(item)
        except InputError as error:
            self.fail(str(error))
        except Exception as error:  # a fault of ours in one file must not cost the others
            self.fail(f"it could not be read ({type(error).__name__}: {error})")

    def _items(self) -> Iterator[Record | Problem | Skipped | Notice]:
        if not is_clone(self.path):
            self.cursor = None
            yield from read_file(self.path, source=self.name, repo=self.repo, named=self.named)
            self.complete = not self.problems
            return
        clone = Clone(self.path, self.repo)
        yield from (replace(item, source=self.name) for item in clone.read(self.cursor))
        # A commit past a limit stays so, and would make each run read the whole history again.
        self.cursor, self.complete = clone.cursor, clone.complete

    def _pack(self, record: Record) -> Iterable[Entry]:
        self.issues += record.kind == "issue"
        self.pulls += record.kind != "issue" and record.number is not None
        try:
            return [entry_of(with_secret(record, self.secret))]
        except (UnicodeEncodeError, OverflowError) as error:
            self.fail(f"pull request #{record.number} cannot be stored: {error}")
            return []

    def fail(self, cause: str) -> None:
        self.problems.append(Problem(source=self.name, cause=cause))
        self.complete = False


def read_whole(readings: list[Reading]) -> list[tuple[Reading, list[Entry]]]:
    """For small files, whose entries fit in memory."""
    return [(reading, list(reading.entries())) for reading in readings]
