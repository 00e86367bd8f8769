"""What a page's window title and its address say about it."""

import re
from typing import NamedTuple

from prsearch.model import Skipped

LOGIN = r"[A-Za-z0-9][\w-]{0,38}(?:\[bot\])?"
REPO = r"[A-Za-z0-9][\w-]{0,38}/[\w.-]{1,100}"

ISSUE = "an issue"
LIST = "a list of pull requests or issues"
ERROR = "an error page"

_TITLE_END = re.compile(rf" [·•|-] Pull Request #(\d{{1,9}})(?: [·•|-] ({REPO}))?(?: [·•|-] .*)?$")
_BYLINE = re.compile(rf" by ({LOGIN})$")
# Searched for, not matched, because an archive puts its own address in front.
_ADDRESS = re.compile(
    rf"https?://(?:www\.)?([\w.-]{{1,253}}(?::\d{{1,5}})?)/({REPO})/pull/(\d{{1,9}})\b"
    r"(/(?:files|changes|commits|checks))?"
)
_OTHER_PAGES = {
    ISSUE: re.compile(rf" · Issue #\d+ · |^https?://[^/]+/{REPO}/issues/\d+"),
    LIST: re.compile(rf"^(?:Pull [Rr]equests|Issues) · |^https?://[^/]+/{REPO}/(?:pulls|issues)\b"),
    ERROR: re.compile(
        r"^(?:Page not found|Rate limit|Too many requests|Server Error|Unicorn!)(?: · GitHub|$)"
    ),
    "a sign-in page": re.compile(r"^Sign in to GitHub · GitHub"),
}


class WindowTitle(NamedTuple):
    title: str
    author: str | None
    number: int
    repo: str | None


class Address(NamedTuple):
    host: str
    repo: str
    number: int
    is_conversation: bool


def parse_window_title(text: str) -> WindowTitle | None:
    """Read `Title by author · Pull Request #1 · owner/name`."""
    text = " ".join(text.split())
    end = _TITLE_END.search(text)
    if not end:
        return None
    title = text[: end.start()]
    if byline := _BYLINE.search(title):
        title = title[: byline.start()]
    return WindowTitle(title, byline[1] if byline else None, int(end[1]), end[2])


def find_addresses(text: str) -> list[Address]:
    """The links to pull requests in a text."""
    return [
        Address(host.lower(), repo, int(number), not tab)
        for host, repo, number, tab in _ADDRESS.findall(text)
    ]


def other_page(title_or_address: str) -> Skipped | None:
    """Tell the pages that are easily saved in place of a pull request."""
    for reason, pattern in _OTHER_PAGES.items():
        if pattern.search(title_or_address):
            return Skipped(source="", reason=reason)
    return None
