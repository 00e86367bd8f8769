"""Make the removed text fit to keep: small, without repeats and without addresses."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from prsearch.model import Dropped

MAX_DROPPED_CHARS = 4_000
MAX_DROPPED_PIECES = 200

# It begins at the "@", since a pattern that begins with a literal is searched much faster.
_DOMAIN = re.compile(r"@(?<=[\w+\]-]@)(?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}\b")
_MAILBOX = re.compile(r"(?<![\w.+%-])[\w.+%-]++(?:\[bot\])?" + _DOMAIN.pattern)


def for_keeping(pieces: Iterable[Dropped]) -> tuple[Dropped, ...]:
    distinct = list(dict.fromkeys(pieces))[:MAX_DROPPED_PIECES]
    return tuple(map(_tidy, distinct))


def _tidy(piece: Dropped) -> Dropped:
    text = piece.text
    if "@" in text and _DOMAIN.search(text):
        text = _MAILBOX.sub("…", text)
    if len(text) > MAX_DROPPED_CHARS:
        text = text[: MAX_DROPPED_CHARS - 1] + "…"
    return piece if text is piece.text else replace(piece, text=text)
