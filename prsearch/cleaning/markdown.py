"""Find the code and the quotations in Markdown, which the rules leave alone.

A Markdown parser is too slow for every comment of a project, and gives no offsets.
"""

import re
from bisect import bisect_right

# Each branch begins with a literal, so that the search can skip all other characters.
_OPENING = re.compile(
    r"""(?x)
      `(?P<backticks>``++)
    | ~(?<![^\n]~)(?P<tildes>~~++)
    | `[^`\n]{1,500}+`
    | ``(?:[^`\n]|`(?!`)){1,500}+``
    | \n\r?\n(?:\ {4}|\t)(?![ \t]*+<!--).*+(?:\n[\r\n]*+(?:\ {4}|\t).*+)*+
    | <(?P<comment>!--(?:[^<-]++|-(?!->)|<(?!!--))*+-->)   # backticks in here open nothing
    """
)

_LEADS_TO_QUOTE = re.compile(r"""(?<!\S)["“'‘]\Z|\b(?:says?|said|saying):? \Z""")
_LEADS_TO_NAME = re.compile(
    _LEADS_TO_QUOTE.pattern + r"|\b(?:[Tt]h(?:e|is|at)|an?|its|about|why) \Z"
)
_LONGEST_LEAD = 10


class Code:
    """The offsets of a text that lie in a fenced block, an indented block or a code span.

    The text is read only as far as it is asked about.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._edges: list[int] = []
        self._unclosed: set[str] = set()
        may_hold_code = "`" in text or "~" in text or "\t" in text or "\n    " in text
        self._position = 0 if may_hold_code else len(text)

    def __contains__(self, offset: int) -> bool:
        while self._position <= offset:
            self._read_on()
        return bisect_right(self._edges, offset) % 2 == 1

    def _read_on(self) -> None:
        found = _OPENING.search(self._text, self._position)
        if not found:
            self._position = len(self._text)
            return
        start, self._position = found.span()
        if found.lastgroup is None:
            self._edges += (start + found[0].startswith("\n"), self._position)
        elif found.lastgroup != "comment" and (fence := found[0])[0] not in self._unclosed:
            close = self._text.find(fence, self._position)
            # A fence that never closes is a slip, and must not shield the trailers after it.
            if close < 0:
                self._unclosed.add(fence[0])
            else:
                self._position = close + len(fence)
                self._edges += (start, self._position)


def is_quoted(text: str, offset: int) -> bool:
    """Whether the words there are in a quotation, or are a name that a sentence speaks of."""
    if text.startswith(">", text.rfind("\n", 0, offset) + 1):
        return True
    lead = _LEADS_TO_QUOTE if text[offset].islower() else _LEADS_TO_NAME
    return lead.search(text, max(0, offset - _LONGEST_LEAD), offset) is not None
