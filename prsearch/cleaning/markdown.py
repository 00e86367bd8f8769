"""Find the code and the quotations in Markdown, which no rule may touch.

A Markdown parser is too slow for every comment of a project, and gives no offsets.
"""

import re
from bisect import bisect_right

_FENCE = r"^[ \t>]{0,12}+(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+)"
_SPAN = r"(?<!`)(?P<ticks>`{1,3}+)(?!`)(?:[^`\n]|(?!(?P=ticks))`){1,500}+(?P=ticks)"
_INDENTED = r"\n\n(?P<block>(?: {4}|\t)(?![ \t]*+<!--).*+(?:\n++(?: {4}|\t).*+)*+)"
# Backticks within an HTML comment open nothing.
_COMMENT = r"(?P<comment><!--(?:[^<-]++|-(?!->)|<(?!!--))*+-->)"
_OPENING = re.compile("|".join((_FENCE, _SPAN, _INDENTED, _COMMENT)), re.MULTILINE)


class Code:
    """The offsets of a text that lie in a fenced block, an indented block or a code span."""

    def __init__(self, text: str) -> None:
        self._edges: list[int] = []
        if "`" in text or "~~~" in text or "\n\n    " in text or "\n\n\t" in text:
            self._scan(text)

    def __contains__(self, offset: int) -> bool:
        return bisect_right(self._edges, offset) % 2 == 1

    def _scan(self, text: str) -> None:
        position = 0
        unclosed: set[str] = set()
        while found := _OPENING.search(text, position):
            start, position = found.span("block" if found["block"] else 0)
            if fence := found["fence"]:
                # A fence that never closes is a slip, and must not shield the trailers after it.
                close = -1 if fence[0] in unclosed else _closing(text, fence, position)
                if close < 0:
                    unclosed.add(fence[0])
                    continue
                position = close
            if not found["comment"]:
                self._edges += (start, position)


def _closing(text: str, fence: str, position: int) -> int:
    """The end of the next fence of this length, or -1."""
    close = text.find(fence, position)
    return close if close < 0 else close + len(fence)


def is_quoted(text: str, offset: int) -> bool:
    return text.startswith(">", text.rfind("\n", 0, offset) + 1)
