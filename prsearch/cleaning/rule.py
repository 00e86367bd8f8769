"""Apply cleaning rules to one text."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from prsearch.cleaning.markdown import Code, is_quoted
from prsearch.config import CleaningRule, Place
from prsearch.model import Span

# The characters of pull requests, from rare to common. Any other is rarer still.
_COMMON_LAST = "*![]HzL@GEUNWjO?qDFB_#KM`/SPR'()Tx-A:CI,kvyw.gbmfphulcrdsinoate\n "


class Rule:
    def __init__(self, spec: CleaningRule) -> None:
        self.spec = spec

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """Compiled on first use: a small update needs few of the rules."""
        spec = self.spec
        literals = [*map(re.escape, spec.phrases), *(rf"\A{re.escape(s)}" for s in spec.starts)]
        return re.compile(spec.pattern or "|".join(literals), re.MULTILINE)

    def holds_in(self, place: Place) -> bool:
        places = ("unsigned", "comment", "body") if place == "unsigned" else (place,)
        return any(one in self.spec.places for one in places)

    def cut(self, text: str) -> tuple[str, str] | None:
        """What is kept and what is removed, or None if the rule does not apply."""
        first = self._pattern.search(text)
        if not first or not (spans := list(self._spans(text, first.start()))):
            return None
        removed = "\n".join(text[start:end].strip() for start, end in spans)
        return _without(text, spans), removed

    def _spans(self, text: str, position: int) -> Iterator[Span]:
        code, spares_code = Code(text), not self.spec.in_code
        removes, done = self.spec.removes, 0
        for match in self._pattern.finditer(text, position):
            start, end = match.span()
            if start == end or start < done or (spares_code and start in code):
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


class RuleSet:
    """Rules in order. Most texts need none of them, and finding that out has to be cheap.

    Looking for one character is far faster than looking for a phrase, so the phrases are grouped
    by their rarest character.
    """

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        specs = list(enumerate(rule.spec for rule in rules))
        self._always = tuple(i for i, spec in specs if not (spec.phrases or spec.starts))
        self._with_starts = [(i, spec.starts) for i, spec in specs if spec.starts]
        self._starts = tuple(start for _, spec in specs for start in spec.starts)
        groups: dict[str, list[tuple[str, int]]] = {}
        for i, spec in specs:
            for phrase in spec.phrases:
                groups.setdefault(min(phrase, key=_COMMON_LAST.find), []).append((phrase, i))
        self._groups = list(groups.items())

    def apply(self, text: str) -> tuple[str, list[tuple[str, str]]]:
        """The text that is left, and what the rules of each name removed."""
        wanted = self._always
        if text.startswith(self._starts):
            wanted += tuple(i for i, starts in self._with_starts if text.startswith(starts))
        for character, phrases in self._groups:
            if character in text:
                for phrase, i in phrases:
                    if phrase in text:
                        wanted += (i,)
        if not wanted:
            return text, []
        cuts: dict[str, str] = {}
        left = unix_lines(text)
        for i in sorted(set(wanted)):
            if left and (cut := self._rules[i].cut(left)):
                left, removed = cut
                name = self._rules[i].spec.name
                cuts[name] = f"{cuts[name]}\n{removed}" if name in cuts else removed
        return (left, list(cuts.items())) if cuts else (text, [])


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def _without(text: str, spans: list[Span]) -> str:
    """Cut the spans out. At each cut, the wider of the two gaps around it stays."""
    kept: list[str] = []
    gap = ""
    position = 0
    for start, end in (*spans, (len(text), len(text))):
        piece, position = text[position:start], end
        words = piece.strip()
        before = piece[: len(piece) - len(piece.lstrip())]
        if (before.count("\n"), len(before)) >= (gap.count("\n"), len(gap)):
            gap = before
        if words:
            kept += (gap, words)
            gap = piece[len(before) + len(words) :]
    return "".join(kept).lstrip("\n").removeprefix(" " if text[:1] != " " else "")
