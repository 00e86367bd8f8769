"""A page's text or Markdown to a record."""

import re

from prsearch.errors import InputError
from prsearch.model import Record, Skipped
from prsearch.readers.pages.findings import Findings
from prsearch.readers.pages.identity import find_addresses, other_page, parse_window_title
from prsearch.readers.pages.text.front_matter import FrontMatter, split_front_matter
from prsearch.readers.pages.text.header import find_heading, read_header
from prsearch.readers.pages.text.layout import HEADER_LINES, Layout, find_layout
from prsearch.readers.pages.text.lines import Lines
from prsearch.readers.pages.text.passages import Scanner
from prsearch.readers.pages.text.people import infer_ghstack_author
from prsearch.readers.pages.text.prose import rejoined, written
from prsearch.readers.pages.text.rules import rules
from prsearch.readers.pages.text.sidebar import read_sidebar
from prsearch.readers.pages.text.timeline import Timeline

MAX_TEXT_LINES = 100_000
MAX_TEXT_CHARACTERS = 8_000_000

_OPENING = 200_000  # characters in which a page shows what it is
_WORTH_READING = re.compile(
    r"Conversation|Comments|commits?\s*into|GitHub|Pull Request|/pull/|issue"
)
_SITE_SUMMARY = re.compile(r"Pull Request #\d|by creating an account on GitHub")


def read_text(page: str, repo: str | None) -> Record | Skipped | None:
    if not _WORTH_READING.search(page[:_OPENING]):
        return None
    front, page = split_front_matter(page)
    found = Findings()
    opening = Lines(page[:_OPENING])
    if skipped := _identify(front, opening, found):
        return skipped
    is_named = found.title is not None or (
        found.number is not None and front.text.startswith("---")
    )
    heading = find_heading(opening, found.number)
    if heading:
        found.title, found.number = found.title or heading.title, heading.number
    title_end = heading.end if heading else _window_title_end(opening)
    if not is_named and not _has_landmark(opening, title_end if heading else 0, found):
        is_issue = heading and _is_issue(opening, title_end)
        return Skipped(source="", reason="an issue") if is_issue else None

    if len(page) > MAX_TEXT_CHARACTERS or page.count("\n") > MAX_TEXT_LINES:
        raise InputError(
            f"a page saved as text may have at most {MAX_TEXT_LINES:,} lines"
            f" and {MAX_TEXT_CHARACTERS:,} characters"
        )
    if found.number is None:
        raise InputError("the page does not give its pull request's number")
    lines = opening if len(page) <= _OPENING else Lines(page)
    if not found.repo:
        _infer_repo(page, found)
    _read_parts(lines, title_end, front, found)
    return found.record(repo)


def _identify(front: FrontMatter, lines: Lines, found: Findings) -> Skipped | None:
    # A line that is a link or an item of a list is some other document's mention of the page.
    titles = [front.title] + [
        re.sub(r"\\(?=\W|_)", "", line.raw.strip().removeprefix("# "))
        for line in lines.span(0, 3)
        if "](" not in line.raw and not line.raw.lstrip().startswith(("- ", "* "))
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


def _has_landmark(lines: Lines, title_end: int, found: Findings) -> bool:
    """Whether the words around the title are those of a pull request's page."""

    def shows(name: str, end: int) -> bool:
        return any(lines.find(rules("landmarks", name), max(0, title_end - 12), end))

    if found.number is None:
        return shows("conversation", 5) and shows("suggestions", len(lines))
    return shows("conversation", title_end + 60) or shows("byline", title_end + 60)


def _is_issue(lines: Lines, title_end: int) -> bool:
    below = lines.span(title_end, title_end + 3)
    return any(line.plain == "Comments" for line in below) or any(
        lines.find(rules("landmarks", "issue"), title_end, title_end + 40)
    )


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
    diff = next(lines.find(rules("landmarks", "diff"), title_end, title_end + 80), None)
    if diff or not all(address.is_conversation for address in find_addresses(front.address)):
        read_header(lines, diff.start if diff else HEADER_LINES, found)
        found.set_aside("other tab", lines.text)
        return

    layout = find_layout(lines, title_end)
    read_header(lines, layout.timeline, found)
    _read_conversation(lines, layout, found)
    read_sidebar(lines, max(title_end, layout.timeline - 60), layout.timeline, found)
    read_sidebar(lines, layout.sidebar, layout.suggestions, found)
    found.set_aside("header", lines.words(0, layout.timeline))
    found.set_aside("sidebar", lines.words(layout.sidebar, layout.suggestions))
    found.set_aside("footer", lines.words(layout.suggestions, layout.description))
    found.set_aside("footer", lines.words(layout.footer, len(lines)))
    if found.body is None and front.description and not _SITE_SUMMARY.search(front.description):
        found.body = front.description  # the start of the description, as link previews show it
        found.inferred.add("body")


def _read_conversation(lines: Lines, layout: Layout, found: Findings) -> None:
    if description := written(lines.span(layout.description, layout.footer)):
        found.take_description(rejoined(description))
    start, end = layout.timeline, layout.sidebar
    lead = (*rules("between", "role"), *rules("between", "buttons"))
    while start < end and (hit := lines.match(lead, start)):
        start = hit.end
    is_headed = start < end and bool(lines.match(rules("anywhere", "comment"), start))
    if not is_headed and not layout.has_conversation and found.body is None:
        # Reader mode keeps the description and little else.
        turn = next(lines.find(rules("anywhere"), start, end), None)
        stop = turn.start if turn else end
        if text := written(lines.span(start, stop)):
            found.take_description(text)
        start, is_headed = stop, True
    is_extract = bool(description) or not is_headed
    timeline = Timeline(lines, found, is_extract=is_extract)
    timeline.read(Scanner(lines, start, end, is_extract=is_extract).passages())
    infer_ghstack_author(lines, timeline.ghstack_pusher, found)
