"""The patterns of site_text.toml, compiled."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple


class Rule(NamedTuple):
    group: str
    name: str
    pattern: re.Pattern[str]


@cache
def rules(group: str, name: str | None = None) -> tuple[Rule, ...]:
    """The rules of one table, or of one of its keys, in order."""
    table = _tables()[group]
    return tuple(
        Rule(group, key, re.compile(f"(?:{_expand(pattern)})$", re.MULTILINE))
        for key in ([name] if name else table)
        for pattern in table[key]
    )


@cache
def term(name: str) -> str:
    """An entry of [terms], as a regular expression."""
    return _expand(_tables()["terms"][name])


@cache
def glued_words() -> re.Pattern[str]:
    return re.compile("|".join(map(_expand, _tables()["breaks"]["words"])))


def trailer_keys() -> str:
    """A regular expression for the key of any known trailer."""
    return "|".join(map(re.escape, _tables()["messages"]["trailers"]))


def _expand(pattern: str) -> str:
    # A space that is itself followed by "?" is already optional.
    spaced = re.sub(r" \??", lambda _: r"\s?", pattern)
    return re.sub(r"(?<!\?P)<([a-z_]+)>", lambda name: f"(?:{term(name[1])})", spaced)


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("site_text.toml").read_text("utf-8"))
