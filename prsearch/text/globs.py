"""Path globs: `*` and `?` stay within one name, and `**` spans any number of folders."""

import re
from functools import lru_cache

_WILDCARD = re.compile(r"[*?]")


def is_glob(pattern: str) -> bool:
    return _WILDCARD.search(pattern) is not None


def literal_prefix(pattern: str) -> str:
    """What every path that fits the pattern begins with."""
    return _WILDCARD.split(pattern, maxsplit=1)[0]


def longest_literal(pattern: str) -> str:
    """A piece that every such path holds. Looking for it first spares most of them the regex."""
    return max(re.split("[*?/]", pattern), key=len)


@lru_cache(maxsize=512)
def compile_glob(pattern: str) -> re.Pattern[str]:
    """A regex for `match`. It commits to the first fit after each star, so it cannot blow up."""
    names = pattern.split("/")
    if names[-1] == "**":
        names.append("*")
    stretches = [""]
    for name in names:
        if name == "**":
            stretches.append("")
        else:
            stretches[-1] += _name(name) + "/"
    stretches[-1] = stretches[-1].removesuffix("/") + r"\Z"
    return re.compile(_with_gaps(stretches, r"(?:[^/]*+/)*"))


def _name(name: str) -> str:
    pieces = [re.escape(piece).replace(r"\?", "[^/]") for piece in re.split(r"\*+", name)]
    return f"(?>{_with_gaps(pieces, '[^/]*')}(?![^/]))"


def _with_gaps(pieces: list[str], gap: str) -> str:
    if len(pieces) == 1:
        return pieces[0]
    first, *middle, last = pieces
    return first + "".join(f"(?>{gap}?{piece})" for piece in middle) + gap + last
