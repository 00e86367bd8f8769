"""Keep other people's text from driving a terminal."""

import re

# Control characters but tab and newline, and the marks that reorder a line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The same text at the same offsets, with each unsafe character replaced."""
    return _UNSAFE.sub("\N{REPLACEMENT CHARACTER}", text)
