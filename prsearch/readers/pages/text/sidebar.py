"""The sidebar, whose sections are a heading and a few lines each."""

import re

from prsearch.readers.pages.findings import Findings
from prsearch.readers.pages.identity import LOGIN
from prsearch.readers.pages.reviewers import take_reviewers
from prsearch.readers.pages.text.labels import label_names
from prsearch.readers.pages.text.lines import LINK, Lines, plain
from prsearch.readers.pages.text.rules import rules

_EMPTY = ("None yet", "No one", "No milestone")


def read_sidebar(lines: Lines, start: int, end: int, found: Findings) -> None:
    headings = list(lines.find(rules("landmarks", "sidebar"), start, end))
    stops = [*(heading.start for heading in headings[1:]), end]
    for heading, stop in zip(headings, stops, strict=False):
        notice = next(lines.find(rules("anywhere", "notices"), heading.end, stop), None)
        section = lines.span(heading.end, notice.start if notice else stop)
        if not section:
            continue
        if section[0].plain.startswith(_EMPTY):
            section = []
        match heading.get("name"):
            case "Reviewers":
                # A name and its note are glued unless the link's end is kept as a break.
                notes = (plain(LINK.sub(r" \1 ", line.raw)) for line in section)
                take_reviewers(_unglued("\n".join(notes)), found)
            case "Assignee" | "Assignees":
                names = (line.plain.split()[-1] for line in section if line.plain.count(" ") < 2)
                found.assignees = [name for name in names if re.fullmatch(LOGIN, name)]
            case "Labels":
                found.labels = label_names([line for line in section if line.plain not in _EMPTY])
                found.inferred.discard("labels")
            case "Milestone":
                found.milestone = section[0].plain if section else None


def _unglued(notes: str) -> str:
    return re.sub(rf"^({LOGIN})\1 ", r"\1 ", notes, flags=re.MULTILINE)
