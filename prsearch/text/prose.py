"""The words that a writer says in their own voice: Markdown without quotations and code."""

import re

_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,})")
_QUOTED_OR_INDENTED = re.compile(r" {0,3}>| {4}|\t")
_HTML_EDGE = re.compile(r"<!--|-->|</?(?:blockquote|pre|code)\b[^<>]*+>", re.IGNORECASE)
_CODE_SPAN = re.compile(r"(?<!`)`++([^`\n]*+)`+")
_COMMIT = re.compile(r"[0-9a-f]{7,64}(?:\.{2,3}[0-9a-f]{7,64})?")


def own_words(text: str) -> str:
    """`text` less quotations and code. A commit in backticks stays, since it quotes nobody."""
    lines = []
    fence = ""
    for line in text.splitlines():
        opening = _FENCE.match(line)
        if fence:
            if opening and opening[1].startswith(fence):
                fence = ""
        elif opening:
            fence = opening[1]
        elif not _QUOTED_OR_INDENTED.match(line):
            lines.append(_CODE_SPAN.sub(_commit_or_gap, line))
    return _outside_html_quotations("\n".join(lines))


def _commit_or_gap(span: re.Match[str]) -> str:
    return span[1] if _COMMIT.fullmatch(span[1]) else "…"


def _outside_html_quotations(text: str) -> str:
    kept = []
    depth = start = 0
    for edge in _HTML_EDGE.finditer(text):
        if not edge[0].startswith(("</", "-->")):
            if not depth:
                kept.append(text[start : edge.start()])
            depth += 1
        elif depth:
            depth -= 1
            start = edge.end()
    return "".join(kept) + ("" if depth else text[start:])
