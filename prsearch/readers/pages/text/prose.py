"""Undo what extractors do to the words that people wrote."""

import re
import textwrap

from prsearch.readers.pages.text.lines import Line
from prsearch.readers.pages.text.rules import trailer_keys

_LONGEST_TITLE = 256  # GitHub's own limit

_AUTOLINK = re.compile(
    r"\[`?(@[\w/-]{1,80}|[\w./-]{0,140}#\d{1,9}|[0-9a-f]{7,40})`?\]\([^\s()]{1,500}\)"
)
_WRAPPING_TABLE = re.compile(r"\| +\|\n\| ?-+ ?\|\n\|(.*)\|$", re.MULTILINE)
_RULED_CELL = re.compile(r"\|(.*)\|\n\| ?-{3,} ?\|", re.DOTALL)
_FLAT_TRAILER = re.compile(rf" (?=(?:{trailer_keys()}): |\[ghstack-poisoned\])", re.IGNORECASE)
_BREAK_BEFORE_CODE = re.compile(r"(?<=[\w,(])\n\n(?=`[^`\n]+`$)", re.MULTILINE)
_BREAK_AFTER_CODE = re.compile(r"(?<=[^`]`)\n\n(?=([a-z(])|[,.;:)])")
_GLUED_HEADING = re.compile(r"(?<=[^\s#`])(?=#{2,4} [A-Z][^\n`]{0,60}$)", re.MULTILINE)


def written(lines: list[Line]) -> str:
    """The text of these lines, as Markdown."""
    text = "".join(f"{line.before}{line.raw.rstrip()}\n" for line in lines).strip("\n")
    text = re.sub(r"\n{3,}", "\n\n", textwrap.dedent(text)).strip()
    if cell := _WRAPPING_TABLE.match(text):
        text = cell[1].replace("<br>", "\n").strip() + text[cell.end() :]
    elif cell := _RULED_CELL.fullmatch(text):
        text = cell[1].strip()
    # All that some converters leave of that table.
    text = text.removesuffix("\n---").removesuffix("|  |").rstrip()
    return _AUTOLINK.sub(r"\1", text).replace("\\_", "_")


def rejoined(text: str) -> str:
    """trafilatura ends a paragraph at inline code, and glues the next heading to its end."""
    text = _GLUED_HEADING.sub("\n\n", text)
    return _BREAK_AFTER_CODE.sub(lambda after: " " if after[1] else "", _joined_before_code(text))


def _joined_before_code(text: str) -> str:
    def join(match: re.Match[str]) -> str:
        start = text.rfind("\n", 0, match.start()) + 1
        return match[0] if text.startswith("#", start) else " "

    return _BREAK_BEFORE_CODE.sub(join, text)


def commit_message(text: str, title: str | None) -> str:
    """A message with its subject in one piece and its trailers on lines of their own."""
    text = re.sub(r"^[ \t]*```\n?|```$", "", text, flags=re.MULTILINE).strip()
    text = re.sub(r"…`?(?: …)?\s+`?…", "", text, count=1)
    return _FLAT_TRAILER.sub("\n", _without_end_of(title or "", text)).strip()


def _without_end_of(title: str, message: str) -> str:
    """Where the subject is lost, its overflow ("…rest") is often just the end of the title."""
    if message.startswith("…"):
        rest = message[1:].lstrip()
        for start in range(max(0, len(title) - _LONGEST_TITLE), len(title) - 2):
            if rest.startswith(title[start:]):
                return rest[len(title) - start :].removeprefix('"')
    return message
