"""Whole records, one a line, in the form that `prsearch index` reads back."""

import re
from collections.abc import Iterable, Iterator

import msgspec

from prsearch.model import PullRequest
from prsearch.search.shapes import pull_json

# JSON allows these as they are, but some end a line for other tools and some drive a terminal.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def json_lines(pulls: Iterable[PullRequest]) -> Iterator[str]:
    for pull in pulls:
        line = msgspec.json.encode(pull_json(pull)).decode()
        yield _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"
