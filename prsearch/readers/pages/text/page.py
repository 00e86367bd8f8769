"""A page's text or Markdown to a record."""

import re

from prsearch.errors import InputError
from prsearch.model import Record, Skipped
from prsearch.readers.limits import MAX_TEXT_CHARACTERS
from prsearch.readers.pages.findings import Findings
from prsearch.readers.pages.identity import (
    ERROR,
    ISSUE,
    LIST,
    find_addresses,
    other_page,
    parse_window_title,
)
from prsearch.readers.pages.text.conversation import read_conversation
from prsearch.readers.pages.text.flattening import is_flattened, unflattened
from prsearch.readers.pages.text.front_matter import FrontMatter, split_front_matter
from prsearch.readers.pages.text.header import Heading, find_heading, read_header
from prsearch.readers.pages.text.layout import HEADER_LINES, find_layout, landmarks
from prsearch.readers.pages.text.lines import Lines
from prsearch.readers.pages.text.sidebar import read_sidebar
from prsearch.readers.pages.text.wrapping import unwrapped

_OPENING = 200_000  # characters in which a page shows what it is
_OPENING_LINES = 20_000
_WORTH_READING = re.compile(
    r"Conversation|Comments|commits?\s*into|GitHub|Request #|/pull/|issue|uggestion|Filter by"
)
_SITE_SUMMARY = re.compile(r"Pull Request #\d|by creating an account on GitHub")


def read_text(page: str, repo: str | None) -> Record | Skipped | None:
    if not _WORTH_READING.search(page[:_OPENING]):
        return None
    front, page = split_front_matter(page)
    is_too_long = len(page) > MAX_TEXT_CHARACTERS
    page = page[:MAX_TEXT_CHARACTERS]
    page = unflattened(page) if is_flattened(page[:_OPENING]) else unwrapped(page)
    found = Findings()
    start = "\n".join(page[:_OPENING].split("\n")[:_OPENING_LINES])
    opening = Lines(start)
    if skipped := _identify(front, opening, found):
        return skipped
    is_named = found.title is not None or (
        found.number is not None and front.text.startswith("---")
    )
    heading = find_heading(opening, found.number)
    if heading:
        found.title, found.number = found.title or heading.title, heading.number
    title_end = heading.end if heading else _window_title_end(opening)
    if not is_named and not _has_landmark(opening, heading, found):
        return _other_page(opening, heading)

    if is_too_long:
        raise InputError(f"its text has more than {MAX_TEXT_CHARACTERS:,} characters")
    if found.number is None:
        raise InputError("the page does not give its pull request's number")
    lines = opening if start == page else Lines(page)
    if not found.repo:
        _infer_repo(page, found)
    _read_parts(lines, title_end, front, found)
    return found.record(repo)


def _identify(front: FrontMatter, lines: Lines, found: Findings) -> Skipped | None:
    # In a link, a quotation or a list, the title is some other document's mention of the page.
    titles = [front.title] + [
        re.sub(r"\\(?=\W|_)", "", line.raw.strip().removeprefix("# "))
        for line in lines.span(0, 3)
        if "](" not in line.raw and not line.raw.lstrip().startswith(("- ", "* ", ">", "//"))
    ]
    if window := next(filter(None, map(parse_window_title, titles)), None):
        found.take_window_title(window)
    for address in find_addresses(front.address):
        found.take_address(address)
    if found.number is not None:
        return None
    return next(filter(None, map(other_page, [*titles, front.address])), None)


def _window_title_end(lines: Lines) -> int:
    titles = (at + 1 for at, line in enumerate(lines.span(0, 3)) if parse_window_title(line.plain))
    return next(titles, 0)


def _has_landmark(lines: Lines, heading: Heading | None, found: Findings) -> bool:
    """Whether the words around the title are those of a pull request's page."""
    title_end = heading.end if heading else 0
    if found.number is not None:
        near = ("conversation", "byline", "size")
        if any(landmarks(lines, name, max(0, title_end - 12), title_end + 60) for name in near):
            return True
    return len(landmarks(lines, "suggestions", title_end, len(lines))) > 0 and title_end < 10


def _other_page(lines: Lines, heading: Heading | None) -> Skipped | None:
    if heading:
        has_comments = any(
            line.plain == "Comments" for line in lines.span(heading.end, heading.end + 9)
        )
        if has_comments or landmarks(lines, "issue", heading.end, heading.end + 40):
            return Skipped(source="", reason=ISSUE)
    for name, reason in (("list", LIST), ("not_found", ERROR)):
        if landmarks(lines, name, 0, HEADER_LINES):
            return Skipped(source="", reason=reason)
    return None


def _infer_repo(page: str, found: Findings) -> None:
    """The tabs and the comments' dates link to the page itself."""
    own = {address[:2] for address in find_addresses(page) if address.number == found.number}
    repos = {repo for host, repo in own if host == found.host}
    repos |= set(re.findall(rf"\]\(/([\w-]+/[\w.-]+)/pull/{found.number}\b", page))
    if len(repos) == 1:
        found.repo = repos.pop()
        found.inferred.add("repo")


def _read_parts(lines: Lines, title_end: int, front: FrontMatter, found: Findings) -> None:
    found.set_aside("front matter", front.text)
    diff = landmarks(lines, "diff", title_end, title_end + 80)
    if diff or not all(address.is_conversation for address in find_addresses(front.address)):
        read_header(lines, diff[0].start if diff else HEADER_LINES, found)
        found.set_aside("other tab", lines.text)
        return

    layout = find_layout(lines, title_end)
    read_header(lines, layout.timeline, found)
    read_conversation(lines, layout, found)
    read_sidebar(lines, max(title_end, layout.timeline - 60), layout.timeline, found)
    read_sidebar(lines, layout.sidebar, layout.suggestions, found)
    found.set_aside("header", lines.words(0, layout.timeline))
    found.set_aside("sidebar", lines.words(layout.sidebar, layout.suggestions))
    found.set_aside("footer", lines.words(layout.suggestions, layout.description))
    found.set_aside("footer", lines.words(layout.footer, len(lines)))
    if found.body is None and front.description and not _SITE_SUMMARY.search(front.description):
        found.body = front.description  # the start of the description, as link previews show it
        found.inferred.add("body")
