"""Find the description, tell a whole page from an extract, and read the timeline as either."""

from prsearch.readers.pages.dates import parse_shown
from prsearch.readers.pages.findings import Findings
from prsearch.readers.pages.text.layout import Layout
from prsearch.readers.pages.text.lines import Lines
from prsearch.readers.pages.text.passages import Scanner, badges
from prsearch.readers.pages.text.people import account, infer_ghstack_author
from prsearch.readers.pages.text.prose import rejoined, written
from prsearch.readers.pages.text.rules import rules
from prsearch.readers.pages.text.timeline import Timeline


def read_conversation(lines: Lines, layout: Layout, found: Findings) -> None:
    _read_trailing_description(lines, layout.description, layout.footer, found)
    start, end = _after_trimmings(lines, layout.timeline, layout.sidebar), layout.sidebar
    is_headed = start < end and bool(lines.match(rules("anywhere", "comment"), start))
    is_extract = found.body is not None or not is_headed or _has_lost_frames(lines)
    if not is_headed and not layout.has_conversation and found.body is None:
        start = _read_leading_description(lines, start, end, found)
    timeline = Timeline(lines, found, is_extract=is_extract)
    timeline.read(Scanner(lines, start, end, is_extract=is_extract).passages())
    infer_ghstack_author(lines, timeline.ghstack_pusher, found)


def _read_trailing_description(lines: Lines, start: int, end: int, found: Findings) -> None:
    start = _after_trimmings(lines, start, end)
    if start < end and (heading := lines.match(rules("anywhere", "comment"), start)):
        login, _ = account(heading.get("actor"), lines)
        found.take_author(login)
        found.created = parse_shown(heading.get("date"))
        start = _after_trimmings(lines, heading.end, end)
    kept = []
    for hit in lines.find(
        (*rules("anywhere", "comment_end"), *rules("anywhere", "notices")), start, end
    ):
        kept += lines.span(start, hit.start)
        start = hit.end
    if text := written(kept + lines.span(start, end)):
        found.take_description(rejoined(text))


def _read_leading_description(lines: Lines, start: int, end: int, found: Findings) -> int:
    """Reader mode keeps the description and little else. Returns the line after it."""
    if start < end and lines[start].plain.startswith("|"):
        return start  # a cell may be any comment
    site_text = (*rules("anywhere"), *rules("between", "diff"))
    stops = [hit.start for hit in lines.find(site_text, start, end)]
    stops += [hit.start for hit in lines.find(rules("events"), start, end) if hit.get("date")]
    stop = min(stops, default=end)
    if text := written(lines.span(start, stop)):
        found.take_description(text)
    return stop


def _after_trimmings(lines: Lines, start: int, end: int) -> int:
    trimmings = (*rules("anywhere", "notices"), *badges())
    while start < end and (hit := lines.match(trimmings, start)):
        start = hit.end
    return start


def _has_lost_frames(lines: Lines) -> bool:
    """Every page that warns of bidirectional text also ends each comment with these words."""
    return "bidirectional Unicode" in lines.text and "Sorry, something went" not in lines.text
