"""CSV that a spreadsheet opens as it is meant: in UTF-8, with real dates and no formulas."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from prsearch.model import PullRequest
from prsearch.text.terminal import printable

COLUMNS = (
    *("repo", "number", "title", "author", "state", "reverted", "relanded", "areas", "labels"),
    *("created", "updated", "closed", "merged", "merged_by", "approved_by", "merge_commit"),
    *("base", "milestone", "release", "additions", "deletions", "changed_files", "comment_count"),
    "url",
)

_MAX_CELL_CHARACTERS = 32_000  # Excel holds 32,767
# Where the decimal mark is a comma, a spreadsheet starts a new cell after each semicolon.
_FORMULA = re.compile(r'(^|;)(?=[\s"\u200b\ufeff]*+[-=+@＝＋－＠])')


def csv_rows(pulls: Iterable[PullRequest]) -> Iterator[str]:
    yield "\ufeff" + _row(COLUMNS)  # without the mark, Excel assumes a legacy code page
    for pull in pulls:
        yield _row(_cell(getattr(pull, column)) for column in COLUMNS)


def _row(cells: Iterable[str]) -> str:
    row = io.StringIO()
    csv.writer(row).writerow(cells)
    return row.getvalue()


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "TRUE" if value else "FALSE"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S}"
        case tuple():
            value = ", ".join(value)
    one_line = printable(" ".join(str(value).split()))
    return _FORMULA.sub(r"\1'", one_line)[:_MAX_CELL_CHARACTERS]
