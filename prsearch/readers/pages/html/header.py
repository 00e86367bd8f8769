"""The header above the tabs: title, state, branches and size."""

import json
import re
from typing import Any

from bs4 import Tag

from prsearch.readers.dates import parse_date
from prsearch.readers.pages.findings import Findings
from prsearch.readers.pages.html.parsing import text_of, time_in
from prsearch.readers.pages.identity import LOGIN

_BYLINE = re.compile(
    rf"(?<![\w-])({LOGIN})(?: [Bb]ot| AI)? (wants to merge|merged) [\d,]+ commits? into"
)


def read_header(page: Tag, found: Findings) -> bool:
    """Whether the page has a header of any era."""
    _read_size(page, found)
    if pull := _embedded_pull(page):
        _read_embedded(pull, found)
        return True
    # A browser that saves the page as shown may leave the React header and drop its data.
    header = page.select_one(".gh-header-meta") or page.select_one(
        '[class*="PageHeader-Description"]'
    )
    if not header:
        return False
    if not found.title:
        found.title = text_of(page.select_one(".js-issue-title, h1 .markdown-title")) or None
    found.take_state(text_of(header.select_one('.State, .state, [class*="StateLabel"]')))
    branches = [
        text_of(branch).replace(" ", "")
        for branch in header.select('.commit-ref, a[class*="BranchName"]')
    ]
    if len(branches) >= 2:
        found.take_branches(branches[0], None if "unknown" in branches[-1] else branches[-1])
    if byline := _BYLINE.search(text_of(header, " ")):
        if byline[2] == "merged":
            found.merged_by, found.merged = byline[1], time_in(header)
        else:
            found.take_author(byline[1])
    return True


def _read_size(page: Tag, found: Findings) -> None:
    size = text_of(page.find(id="diffstat"), " ").replace(",", "")
    if lines := re.match(r"\+(\d{1,9}) [−-](\d{1,9})\b", size):
        found.additions, found.deletions = int(lines[1]), int(lines[2])
    if files := re.fullmatch(r"\d{1,9}", text_of(page.find(id="files_tab_counter"))):
        found.changed_files = int(files[0])


def _embedded_pull(page: Tag) -> dict[str, Any] | None:
    for script in page.find_all("script", attrs={"data-target": "react-app.embeddedData"}):
        try:
            pull = json.loads(script.get_text())["payload"]["pullRequestsLayoutRoute"][
                "pullRequest"
            ]
        except (ValueError, LookupError, TypeError, RecursionError):
            continue
        if isinstance(pull, dict):
            return pull
    return None


def _read_embedded(pull: dict[str, Any], found: Findings) -> None:
    def text(value: object) -> str | None:
        if isinstance(value, dict):
            value = value.get("login")
        return value if isinstance(value, str) and value else None

    if found.number is None and isinstance(pull.get("number"), int):
        found.number = pull["number"]
    found.title = found.title or text(pull.get("title"))
    found.take_author(text(pull.get("author")))
    found.take_state(text(pull.get("state")) or "")
    found.take_branches(text(pull.get("baseBranch")), text(pull.get("headBranch")))
    found.created = parse_date(text(pull.get("createdTime")) or "")
    found.closed = parse_date(text(pull.get("closedTime")) or "")
    found.merged = parse_date(text(pull.get("mergedTime")) or "")
    found.merged_by = text(pull.get("mergedBy"))
