"""Apply one cleaning rule to one text."""

import re
from collections.abc import Iterator

from prsearch.cleaning.markdown import Code, is_quoted
from prsearch.config.cleaning import CleaningRule

Span = tuple[int, int]


class Rule:
    def __init__(self, spec: CleaningRule) -> None:
        self.spec = spec
        pattern = spec.pattern or "|".join(map(re.escape, spec.phrases))
        self._pattern = re.compile(pattern, re.MULTILINE)

    def cut(self, text: str) -> tuple[str, str] | None:
        """What is kept and what is removed, or None if the rule does not apply."""
        first = self._pattern.search(text)
        spans = list(self._spans(text, first.start())) if first else []
        if not spans:
            return None
        removed = "\n".join(text[start:end].strip() for start, end in spans)
        return _without(text, spans), removed

    def _spans(self, text: str, position: int) -> Iterator[Span]:
        code, removes, done = Code(text), self.spec.removes, 0
        for match in self._pattern.finditer(text, position):
            start, end = match.span()
            if start == end or start < done or start in code:
                continue
            if removes == "all":
                # Whoever quotes a bot is a person.
                if is_quoted(text, start):
                    done = _line_end(text, start)
                    continue
                start, end = 0, len(text)
            elif removes == "rest":
                end = len(text)
            elif removes == "line":
                start, end = text.rfind("\n", 0, start) + 1, _line_end(text, end - 1)
            yield start, end
            if (done := end) == len(text):
                return


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def _without(text: str, spans: list[Span]) -> str:
    """Cut the spans out. At each cut, the wider of the two gaps around it stays."""
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    kept: list[str] = []
    gap = ""
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        piece = text[start:end]
        words = piece.strip()
        before = piece[: len(piece) - len(piece.lstrip())]
        gap = max(before, gap, key=lambda space: (space.count("\n"), len(space)))
        if words:
            kept += (gap, words)
            gap = piece[len(before) + len(words) :]
    return "".join(kept).lstrip("\n").removeprefix(" " if text[:1] != " " else "")
