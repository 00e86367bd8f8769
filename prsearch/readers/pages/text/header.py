"""The lines above the conversation: title, state, byline, branches and size."""

import re
from typing import NamedTuple

from prsearch.readers.pages.dates import parse_shown
from prsearch.readers.pages.findings import Findings
from prsearch.readers.pages.identity import LOGIN
from prsearch.readers.pages.text.layout import HEADER_LINES
from prsearch.readers.pages.text.lines import Lines
from prsearch.readers.pages.text.people import account
from prsearch.readers.pages.text.rules import rules, term

_LONGEST_BYLINE = 1000

_HEADING = re.compile(
    r"^(?P<title>.{1,600}?)\s?(?:-\s)?#\s?(?P<number>\d{1,9})(?:\s?#\s?(?P=number))?"
    rf"(?: ?{term('state')})?(?:{LOGIN} ?(?:merged|wants to merge) .*)?$",
    re.MULTILINE,
)
_STATE = re.compile(rf"^({term('state')})(?:$| \S+ (?:merged|wants to merge) )", re.MULTILINE)
_BRANCHES = re.compile(rf"(\S+?)(?:\s[^\s:]++:\S+?)?\s?from(?:\s?(?!{term('date')})(\S+)|$|\s)")
_BRANCH_MENU = re.compile(r"\s[_*]?base:.*?(?=\nfrom|$)", re.DOTALL)
_SIZE = re.compile(r"^\+([\d,]{1,11})\s[−-]([\d,]{1,11})$", re.MULTILINE)
_FILES = re.compile(r"Files changed\s(\d{1,6})$", re.MULTILINE)
_CRUMBS = re.compile(
    rf"^({LOGIN})\s?/\s?([\w.-]{{1,100}})\s(?:Public|Private|forked from|Watch|Code)\b",
    re.MULTILINE,
)


class Heading(NamedTuple):
    title: str
    number: int
    end: int  # the line after it


def find_heading(lines: Lines, number: int | None) -> Heading | None:
    """The first `Title #N` above the conversation."""
    starts = (*rules("landmarks", "conversation"), *rules("anywhere", "comment"))
    first = next(lines.find(starts, 0, HEADER_LINES), None)
    for match in _HEADING.finditer(lines.words(0, first.start if first else HEADER_LINES)):
        if number in (None, int(match["number"])):
            return Heading(match["title"], int(match["number"]), lines.index_at(match.end()) + 1)
    return None


def read_header(lines: Lines, end: int, found: Findings) -> None:
    words = lines.words(0, end)
    if state := _STATE.search(words):
        found.take_state(state[1])
    if size := _SIZE.search(words):
        found.additions, found.deletions = (int("0" + n.replace(",", "")) for n in size.groups())
    if files := _FILES.search(words):
        found.changed_files = int(files[1])
    if crumbs := _CRUMBS.search(words):
        found.repo = found.repo or f"{crumbs[1]}/{crumbs[2]}"
    for byline in lines.find(rules("landmarks", "byline"), 0, end):
        login, _ = account(byline.get("actor"), lines)
        # Without a conversation, the branches and date lie beyond what counts as the header.
        rest = f"{byline.match['rest']}\n{lines.words(byline.end, byline.end + 30)}".strip()
        rest = rest[:_LONGEST_BYLINE].partition("Conversation")[0]
        _read_branches(rest, found)
        if byline.get("verb") == "merged":
            found.state, found.merged_by = "merged", login
            found.merged = found.merged or parse_shown(rest)
        else:
            found.take_author(login)


def _read_branches(rest: str, found: Findings) -> None:
    rest = re.sub(r"\s?:\s?", ":", _BRANCH_MENU.sub("", rest.partition("Copy head branch")[0]))
    if branches := _BRANCHES.match(rest):
        found.take_branches(_without_tooltip(branches[1]), _without_tooltip(branches[2] or ""))


def _without_tooltip(branch: str) -> str:
    """A branch may have its full name glued on: `mainacme/anvil:main`."""
    start, colon, name = branch.rpartition(":")
    if colon and "/" in start:
        owner, colon, _ = start.partition(":")
        return f"{owner}:{name}" if colon else name
    return branch
