"""Lucene's regular expressions, which match a whole term."""

import re
from collections.abc import Iterable

_SPECIAL = re.compile(r"""[.?+*|{}\[\]()"\\#@&<>~^]""")


def beginning(prefixes: Iterable[str]) -> str:
    return "|".join(_literal(prefix) + ".*" for prefix in prefixes)


def ending(suffix: str, *, inside: bool) -> str:
    return ".*" + _literal(suffix) + (".*" if inside else "")


def from_glob(glob: str) -> str:
    """The twin of `prsearch.text.globs.compile_glob`."""
    *folders, last = glob.split("/")
    parts = ["([^/]*/)*" if name == "**" else _name(name) + "/" for name in folders]
    return "".join(parts) + (".*" if last == "**" else _name(last))


def _name(name: str) -> str:
    pieces = ("[^/]".join(map(_literal, piece.split("?"))) for piece in re.split(r"\*+", name))
    return "[^/]*".join(pieces)


def _literal(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
