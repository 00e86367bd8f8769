"""A comment's id and its place in the diff, which pages and exports state alike."""

import re

HUNK_LINES = 4
_HUNK_LINE_CHARACTERS = 200

_ANCHOR = re.compile(
    r"(?:issuecomment-|pullrequestreview-|commitcomment-|discussion_r|r|note_|comment-)\d{1,19}"
)
_HUNK_HEADER = re.compile(r"@@ -(\d{1,9})\S* \+(\d{1,9})")


def comment_id(link: str | None) -> str | None:
    """The id in a link to a comment, or in a bare anchor. The Files tab shortens it to `r8`."""
    anchor = link.rpartition("#")[2] if link else ""
    if not _ANCHOR.fullmatch(anchor):
        return None
    return f"discussion_{anchor}" if anchor.startswith("r") else anchor


def hunk_end(hunk: str) -> str | None:
    """The last lines of a diff, which are those that a comment is about."""
    lines = hunk.rstrip("\r\n").rsplit("\n", HUNK_LINES)[-HUNK_LINES:]
    kept = (line.rstrip("\r")[:_HUNK_LINE_CHARACTERS] for line in lines if line[:2] != "@@")
    return "\n".join(kept) or None


def last_line(hunk: str) -> int | None:
    """The number of a hunk's last line: in the old file if it was removed, else in the new."""
    header = _HUNK_HEADER.match(hunk)
    marks = [line[:1] for line in hunk.rstrip("\r\n").split("\n")[1:] if line[:1] != "\\"]
    if not header or not marks:
        return None
    first, other_side = (header[1], "+") if marks[-1] == "-" else (header[2], "-")
    return int(first) + len(marks) - marks.count(other_side) - 1
