"""Keep other people's text from driving a terminal."""

import re

# Control characters but tab and newline, and the marks that reorder a line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# JSON itself escapes only ASCII's first 32. Two of these also end a line for some tools.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The same text at the same offsets, with each unsafe character replaced."""
    return _UNSAFE.sub("\N{REPLACEMENT CHARACTER}", text)


def printable_json(json: str) -> str:
    """The same JSON value, with each unsafe character escaped."""
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", json)
