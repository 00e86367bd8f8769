"""Whole records, one a line, in the form that `prsearch index` reads back."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from prsearch.model import PullRequest

# JSON allows these as they are, but some end a line for other tools and some drive a terminal.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def json_lines(pulls: Iterable[PullRequest]) -> Iterator[str]:
    for pull in pulls:
        line = msgspec.json.encode(_with_defaults(pull)).decode()
        yield _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def _with_defaults(value: msgspec.Struct) -> dict[str, Any]:
    fields = msgspec.structs.asdict(value)
    for name, field in fields.items():
        if type(field) is tuple and field and isinstance(field[0], msgspec.Struct):
            fields[name] = [_with_defaults(item) for item in field]
    return fields
