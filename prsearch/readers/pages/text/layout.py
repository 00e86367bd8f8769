"""Where a page's parts lie: header, timeline, sidebar, and what follows the suggestion block."""

from typing import NamedTuple

from prsearch.readers.pages.text.lines import Hit, Lines
from prsearch.readers.pages.text.rules import rules

HEADER_LINES = 600  # the site's menus, at one word a line, come to about 250

_SIDEBAR_LINES = 150
_BYLINE_LINES = 80  # how far below the title the byline may be


class Layout(NamedTuple):
    """The line at which each part begins. They come in this order, and any may be empty."""

    timeline: int
    sidebar: int
    suggestions: int
    description: int  # extractors take the description for a reader's comment, and put it last
    footer: int
    has_conversation: bool


def landmarks(lines: Lines, name: str, start: int, end: int) -> list[Hit]:
    return list(lines.find(rules("landmarks", name), start, end))


def find_layout(lines: Lines, title_end: int) -> Layout:
    """`title_end` is the line after the page's first heading, or 0."""
    block = _last_run(landmarks(lines, "suggestions", title_end, len(lines)))
    footers = landmarks(lines, "footer", block[-1].end if block else title_end, len(lines))
    footer = footers[0].start if footers else len(lines)
    suggestions, description = (block[0].start, block[-1].end) if block else (footer, footer)

    start, has_conversation = _timeline_start(lines, title_end, suggestions)
    sidebar = _sidebar_start(lines, title_end if start is None else start, suggestions)
    if (
        not block
        and not footers
        and (prompt := lines.match(rules("landmarks", "sign_up"), sidebar))
    ):
        # Before the suggestion block existed, the description followed the prompt to sign in.
        has_sections = landmarks(lines, "sidebar", prompt.end, footer)
        suggestions = description = footer if has_sections else prompt.end
    start = sidebar if start is None else min(start, sidebar)
    return Layout(start, sidebar, suggestions, description, footer, has_conversation)


def _timeline_start(lines: Lines, title_end: int, end: int) -> tuple[int | None, bool]:
    """Its first line, or None if only the header was kept; and whether "Conversation" heads it."""
    end = min(end, title_end + HEADER_LINES)
    turn = next(lines.find(rules("anywhere", "comment"), title_end, end), None)
    headings = landmarks(lines, "conversation", title_end, turn.start if turn else end)
    below = headings[0].end if headings else title_end
    # Until 2018 the sidebar came between the heading and the description.
    if turn and (not headings or lines.match(rules("landmarks", "sidebar"), below)):
        return turn.start, bool(headings)
    if headings:
        return below, True
    near = min(end, title_end + _BYLINE_LINES)
    is_header = any(landmarks(lines, name, 0, near) for name in ("byline", "size"))
    if not is_header:
        return title_end, False
    event = next(lines.find(rules("events"), title_end, end), None)
    return (event.start if event else None), False


def _last_run(hits: list[Hit]) -> list[Hit]:
    """The block at the foot of the page. Wrapped lines leave small gaps in it."""
    start = len(hits) - 1
    while start > 0 and hits[start].start - hits[start - 1].end < 14:
        start -= 1
    return hits[start:]


def _sidebar_start(lines: Lines, start: int, end: int) -> int:
    # Old pages ask to sign in below every thread, so only a prompt after all turns counts.
    turn_rules = (*rules("anywhere", "comment"), *rules("anywhere", "inline"))
    start = max((turn.end for turn in lines.find(turn_rules, start, end)), default=start)
    if prompts := landmarks(lines, "sign_up", start, end):
        end = prompts[-1].start
    if prompts := landmarks(lines, "sign_in", start, end):
        end = min((at.start for at in prompts if end - at.start < _SIDEBAR_LINES), default=end)
    sections = landmarks(lines, "sidebar", max(start, end - _SIDEBAR_LINES), end)
    is_sidebar = len(sections) > 2 or any(not section.get("name") for section in sections)
    return sections[0].start if is_sidebar else end
