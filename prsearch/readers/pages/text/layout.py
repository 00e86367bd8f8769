"""Where a page's parts lie: header, timeline, sidebar, and what follows the suggestion block."""

from typing import NamedTuple

from prsearch.readers.pages.text.lines import Hit, Lines
from prsearch.readers.pages.text.rules import rules

HEADER_LINES = 600  # the site's menus, at one word a line, come to about 250


class Layout(NamedTuple):
    """Line numbers, in ascending order."""

    timeline: int
    sidebar: int
    suggestions: int
    description: int  # extractors take the description for a reader's comment, and put it last
    footer: int
    has_conversation: bool


def find_layout(lines: Lines, title_end: int) -> Layout:
    """`title_end` is the line after the page's first heading, or 0."""
    total = len(lines)

    def landmarks(name: str, start: int, end: int = total) -> list[Hit]:
        return list(lines.find(rules("landmarks", name), start, end))

    turn = next(lines.find(rules("anywhere", "comment"), title_end, HEADER_LINES), None)
    headings = landmarks("conversation", title_end, turn.start if turn else HEADER_LINES)
    if turn and (not headings or _is_only_sidebar(lines, headings[-1].end, turn.start)):
        start = turn.start
    elif headings:
        start = headings[-1].end
    else:
        bylines = landmarks("byline", title_end, title_end + 80)
        start = bylines[-1].end if bylines else title_end

    suggestions = _last_run(landmarks("suggestions", start))
    after = suggestions[-1].end if suggestions else start
    footers = landmarks("footer", after)
    footer = footers[0].start if footers else total
    end = suggestions[0].start if suggestions else footer
    description = after if suggestions else footer
    sidebar = _sidebar_start(lines, start, end)
    if not turn and not headings and landmarks("byline", 0, start):
        start = sidebar  # only the header was kept, and these are its last words
    return Layout(start, sidebar, end, description, footer, bool(headings))


def _is_only_sidebar(lines: Lines, start: int, end: int) -> bool:
    """Until 2018 the sidebar came between the heading and the description."""
    return start < end and bool(lines.match(rules("landmarks", "sidebar"), start))


def _last_run(hits: list[Hit]) -> list[Hit]:
    """The block at the foot of the page. Wrapped lines leave small gaps in it."""
    start = len(hits) - 1
    while start > 0 and hits[start].start - hits[start - 1].end < 14:
        start -= 1
    return hits[start:]


def _sidebar_start(lines: Lines, start: int, end: int) -> int:
    # Old pages ask the reader to sign in below every thread, so only one after the last turn counts.
    turns = list(lines.find(rules("anywhere", "comment"), start, end))
    start = turns[-1].end if turns else start
    prompts = list(lines.find(rules("landmarks", "sign_in"), start, end))
    if prompts:
        return prompts[0].start
    sections = list(lines.find(rules("landmarks", "sidebar"), max(start, end - 150), end))
    is_sidebar = len(sections) > 2 or any(not section.get("name") for section in sections)
    return sections[0].start if is_sidebar else end
