"""Undo the wrapping of long lines, which html2text does unless it is told not to."""

import re

WIDTH = 78

# The site's own sentences show it: a person's lines may be short by choice.
_TELLTALES = re.compile(
    r"You\smust\schange\sthe\sexisting\scode\sin\sthis\sline\sin\sorder\sto\screate\sa\svalid\ssug"
    r"|refresh\syour\ssession\. ?You\ssigned\sout\sin\sanother"
    r"|to\sjoin\sthis\sconversation\son\sGitHub"
)
_BLOCK_START = re.compile(r"\s|[*+-] |[|>]|#+ |$")


def unwrapped(page: str) -> str:
    if not any("\n" in sentence for sentence in _TELLTALES.findall(page)):
        return page
    lines = page.split("\n")
    breaks = map(_break_between, lines, [*lines[1:], ""])
    return "".join(line + line_break for line, line_break in zip(lines, breaks, strict=True))


def _break_between(above: str, below: str) -> str:
    """What stood between two lines before they were wrapped."""
    if not above or above.endswith("  ") or above.startswith("    ") or _BLOCK_START.match(below):
        return "\n"
    if len(above) + len(below.split()[0]) < WIDTH:
        return "\n"
    return "" if re.search(r"\w-$", above[-2:]) else " "
