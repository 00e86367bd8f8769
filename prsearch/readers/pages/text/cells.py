"""Tell comments from commit messages in an extract, where neither has a heading.

A comment is a table cell on the page, so an extractor ends it with "|", and may begin it with
one. What stands outside any cell is a commit's message.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from prsearch.readers.pages.text.lines import Line
from prsearch.readers.pages.text.rules import rules, trailer_keys

_TRAILER = re.compile(
    rf"(?:^| )(?:(?:{trailer_keys()}): \S.{{0,200}}|\[ghstack-poisoned\])$", re.IGNORECASE
)
_TRAILER_LINE = re.compile(rf"(?:{trailer_keys()}): |\[ghstack-poisoned\]$", re.IGNORECASE)
_RULER = re.compile(r"\|?(?: ?:?-{3,}:? ?\|)+")
_FLATTENED = 200  # a longer line is a whole message, since git's lines are wrapped


class Piece(NamedTuple):
    lines: list[Line]
    is_comment: bool


def split_cells(lines: list[Line]) -> Iterator[Piece]:
    lines = _fold_tables(lines)
    last_bar = max((at for at, line in enumerate(lines) if line.plain.endswith("|")), default=-1)
    pending: list[Line] = []
    is_open = False
    for at, line in enumerate(lines):
        if line.plain in ("|", "||"):
            opens = not is_open and (not pending or (at < last_bar and _is_opener(lines, at)))
            yield from _messages(pending) if opens else _cell(pending, is_open)
            pending, is_open = [], opens
            continue
        if line.plain.startswith("| ") and not is_open:
            yield from _messages(pending)
            pending, is_open = [], True
            line = line._replace(raw=line.raw.lstrip()[1:].lstrip())
        if line.plain.endswith("|"):
            yield from _cell([*pending, line._replace(raw=line.raw.rstrip()[:-1])], is_open)
            pending, is_open = [], False
        else:
            pending.append(line)
    yield from _cell(pending, is_open) if is_open else _messages(pending)


def ends_like_commit(line: Line) -> bool:
    return bool(_TRAILER.search(line.plain[-300:]))


def _is_opener(lines: list[Line], at: int) -> bool:
    """A bar after unmarked text opens a cell, unless the next bar does."""
    return not lines[at + 1].plain.startswith("|") and not ends_like_commit(lines[at + 1])


def _fold_tables(lines: list[Line]) -> list[Line]:
    """Put a table that stood inside a comment, and now follows it, back into its cell."""
    folded: list[Line] = []
    rows: list[str] = []
    for at, line in enumerate(lines):
        is_head = at + 1 < len(lines) and bool(_RULER.fullmatch(lines[at + 1].plain))
        is_row = line.plain.endswith("|") and line.plain.count("|") > 2
        if is_row and (rows or is_head):
            rows.append(line.raw.strip())
        elif not _RULER.fullmatch(line.plain):
            _attach(rows, folded)
            folded.append(line)
    _attach(rows, folded)
    return folded


def _attach(rows: list[str], lines: list[Line]) -> None:
    if rows:
        has_cell = lines and lines[-1].plain.endswith("|")
        cell = lines.pop() if has_cell else Line("| |", "| |", "")
        table = "\n".join(rows)
        raw = f"{cell.raw.rstrip()[:-1].rstrip()}\n\n{table} |"
        lines.append(Line(raw, f"{cell.plain[:-1]}… |", cell.before))
        rows.clear()


def _cell(lines: list[Line], is_open: bool) -> Iterator[Piece]:
    """A cell with no opening bar begins after the last line that is plainly a commit's."""
    start = 0
    if not is_open:
        ends = [at + 1 for at, line in enumerate(lines) if ends_like_commit(line)]
        start = max(ends, default=0)
        if lines and _is_announcement(lines[-1]):
            start = len(lines) - 1
    yield from _messages(lines[:start])
    if lines[start:]:
        yield Piece(lines[start:], is_comment=True)


def _messages(lines: list[Line]) -> Iterator[Piece]:
    start = 0
    for at in range(1, len(lines) + 1):
        if at == len(lines) or _is_boundary(lines[at - 1], lines[at]):
            yield Piece(lines[start:at], is_comment=_is_announcement(lines[start]))
            start = at


def _is_boundary(above: Line, below: Line) -> bool:
    if _is_announcement(above) or _is_announcement(below) or below.plain.startswith("…"):
        return True
    if ends_like_commit(above):
        is_flat = not _TRAILER_LINE.match(above.plain) or above.plain.endswith("poisoned]")
        return is_flat or bool(below.before) or not _TRAILER_LINE.match(below.plain)
    return bool(below.before) or len(above.plain) > _FLATTENED


def _is_announcement(line: Line) -> bool:
    words = line.plain.strip("| ")
    return any(rule.pattern.match(words) for rule in rules("messages", "announcements"))
