"""Whole records, one a line, in the form that `prsearch index` reads back."""

from collections.abc import Iterable, Iterator

import msgspec

from prsearch.model import PullRequest
from prsearch.search.serialize import pull_json
from prsearch.text.terminal import printable_json


def json_lines(pulls: Iterable[PullRequest]) -> Iterator[str]:
    for pull in pulls:
        yield printable_json(msgspec.json.encode(pull_json(pull)).decode()) + "\n"
