"""The saved output of `git log`."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from prsearch.model import Problem, Record, Skipped
from prsearch.readers.git import records
from prsearch.readers.git.dates import parse_date
from prsearch.readers.git.entry import MAX_FILES, MAX_MESSAGE, Entry, Person, message_text, person
from prsearch.readers.git.home import VOTERS, Home, of_messages
from prsearch.readers.git.paths import ChangedPaths

MAX_WAITING = 1_000  # merges held back until the last commit of their branch comes by

_COLOUR = re.compile(r"\x1b\[[0-9;]*+[mK]")
_COMMIT = re.compile(r"commit ([0-9a-f]{7,64})((?: [0-9a-f]{7,64})*+)(?:[ \t]++\S.*)?\s*+$")
_START = re.compile(
    r"^(?:\* [ |]*+)?commit [0-9a-f]{7,64}\b.*+\n(?:.*+\n){0,8}?[ |\\/]*+Author: ", re.MULTILINE
)
_GRAPH_START = re.compile(r"[ |\\/_.-]*+\*[ |\\/_.-]*+(?=commit [0-9a-f]{7})")
_GRAPH_EDGES = " |\\/_.-"
_MAX_HEADERS = 50
_MAX_PREAMBLE = 5  # lines above the first commit, such as the command that printed it


def looks_like_log(head: str) -> bool:
    text = _COLOUR.sub("", head).lstrip()
    start = _START.search(text)
    return start is not None and text.count("\n", 0, start.start()) <= _MAX_PREAMBLE


def read_log(lines: Iterable[str], repo: str | None) -> Iterator[Record | Problem | Skipped]:
    """One record for each commit that lands a pull request or reverts something."""
    entries = _entries(lines)
    newest = list(islice(entries, VOTERS))
    home = of_messages((entry.message for entry in newest if isinstance(entry, Entry)), repo)
    waiting: dict[str, tuple[Entry, list[records.Landing]]] = {}
    for entry in chain(newest, entries):
        if isinstance(entry, Problem):
            yield entry
            continue
        if entry.sha[:7] in waiting:
            yield from _records(*waiting.pop(entry.sha[:7]), home, entry)
        landings = records.landings(entry, home)
        if not landings:
            yield records.revert_or_skipped(entry, home)
        elif _can_wait(entry, landings, home) and entry.parents[1][:7] not in waiting:
            waiting[entry.parents[1][:7]] = entry, landings
            if len(waiting) > MAX_WAITING:
                yield from _records(*waiting.pop(next(iter(waiting))), home)
        else:
            yield from _records(entry, landings, home)
    for merge, landings in waiting.values():
        yield from _records(merge, landings, home)


def _can_wait(entry: Entry, landings: list[records.Landing], home: Home) -> bool:
    return entry.is_merge and records.needs_branch(landings[0], home)


def _records(
    entry: Entry, landings: list[records.Landing], home: Home, tip: Entry | None = None
) -> list[Record]:
    return [records.landing_record(entry, landing, home, tip=tip) for landing in landings]


class _Printed:
    """The lines of one commit: headers, a blank line, the indented message, notes, then paths."""

    def __init__(self, start: re.Match[str], line_number: int) -> None:
        self.sha = start[1]
        self._parents = start[2]
        self._line_number = line_number
        self._headers: dict[str, str] = {}
        self._message: list[str] = []
        self._room = MAX_MESSAGE
        self._changed = ChangedPaths()
        self.take = self._header

    def _header(self, line: str) -> None:
        if not line.strip():
            if self._headers:
                self.take = self._text
        elif line.startswith("    ") and "Author" in self._headers:
            self.take = self._text
            self._text(line)
        elif len(self._headers) < _MAX_HEADERS:
            name, _, value = line.partition(":")
            self._headers[name] = value.strip()

    def _text(self, line: str) -> None:
        # An editor may have trimmed the indent off the message's empty lines.
        if line.startswith("    ") or not line:
            if self._room > 0:
                self._message.append(line[4:])
                self._room -= len(line) + 1
        else:
            self.take = self._path
            self._path(line)

    def _path(self, line: str) -> None:
        is_note = line.startswith(("    ", "Notes:", "Notes ("))
        if line and not is_note and len(self._changed.paths) < MAX_FILES:
            self._changed.add(line)

    def entry(self) -> Entry | Problem:
        headers = self._headers
        if "Author" not in headers:
            cause = f"commit {self.sha[:12]} has no Author line; is the log cut short?"
            return Problem(source="", cause=cause, line=self._line_number)
        date = headers.get("CommitDate") or headers.get("Date") or headers.get("AuthorDate")
        return Entry(
            sha=self.sha,
            parents=tuple(headers.get("Merge", self._parents).split()),
            author=_person(headers["Author"]),
            committer=_person(headers.get("Commit", "")),
            time=parse_date(date) if date else None,
            message=message_text("\n".join(self._message)),
            files=tuple(self._changed.paths) or None,
            authored_time=bool(date) and "CommitDate" not in headers,
        )


def _entries(lines: Iterable[str]) -> Iterator[Entry | Problem]:
    current: _Printed | None = None
    repeated = False
    margin = 0  # the width of what `--graph` draws
    for number, line in enumerate(lines, 1):
        line = line.rstrip("\r\n")
        if "\x1b" in line:
            line = _COLOUR.sub("", line)
        if margin or current is None:
            graph = _GRAPH_START.match(line)
            margin = graph.end() if graph else margin
            line = line[margin:] if graph or not line[:margin].strip(_GRAPH_EDGES) else ""
        if line.startswith("commit ") and (start := _COMMIT.match(line)):
            if current and not repeated:
                yield current.entry()
            # `-m` prints a merge once for each parent, and the first is what it changed.
            repeated = current is not None and current.sha == start[1]
            current = _Printed(start, number)
        elif current:
            current.take(line)
    if current and not repeated:
        yield current.entry()


def _person(header: str) -> Person:
    name, _, address = header.rpartition("<")
    return person(name.strip(), address.rstrip(">"))
