"""What the tables of rules have in common: those in config.toml and those that are shipped."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import msgspec

from prsearch.config.section import Section
from prsearch.errors import ConfigError

Table = TypeVar("Table", bound=Section)


def read_shipped(file: Path, table: type[Table]) -> Table:
    return msgspec.convert(tomllib.loads(file.read_text("utf-8")), table)


def check_pattern(name: str, pattern: str) -> None:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"the rule `{name}` has a bad pattern: {error}") from None


def check_disabled(table: str, disabled: Iterable[str], shipped: Iterable[str]) -> None:
    names = sorted(set(shipped))
    for name in disabled:
        if name not in names:
            raise ConfigError(
                f"{table}.disable: no rule is named `{name}`; the rules are {', '.join(names)}"
            )
