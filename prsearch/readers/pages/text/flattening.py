"""Give lines back to a page whose words a crawler ran together with spaces."""

import re

from prsearch.readers.pages.text.lines import Hit, Lines
from prsearch.readers.pages.text.rules import rules

_TELLTALE = re.compile(
    r" Conversation (?:[\d,]+ )?Commits .{0,60}Files changed .{0,2000} commented"
)
_WINDOW_TITLE = re.compile(r".{1,400}? · Pull Request #\d+ · \S+(?: · GitHub)?")
_OPEN_ENDED = ("byline", "suggestions", "footer")  # their lines run on past the words that match
_WHOLE = ("conversation", "size", "sidebar")


def is_flattened(page: str) -> bool:
    return bool(_TELLTALE.search(page))


def unflattened(page: str) -> str:
    """With a word to a line, the rules can match anywhere. Each match then begins a line."""
    page = " ".join(page.split())
    title = window[0] if (window := _WINDOW_TITLE.match(page)) else ""
    words = Lines(page[len(title) :].replace(" ", "\n"))
    site_text = (
        *rules("anywhere"),
        *rules("events"),
        *rules("between", "role"),
        *rules("between", "buttons")[:1],
        *(rule for name in (*_OPEN_ENDED, *_WHOLE) for rule in rules("landmarks", name)),
    )
    starts: set[int] = set()
    for hit in filter(_is_certain, words.find(site_text, 0, len(words))):
        starts |= {hit.start} if hit.rule.name in _OPEN_ENDED else {hit.start, hit.end}
    spaced = (("\n" if at in starts else " ") + words[at].raw for at in range(len(words)))
    return f"{title}\n{''.join(spaced).lstrip()}"


def _is_certain(hit: Hit) -> bool:
    """Without its date, "Ada commented" may be part of anyone's sentence."""
    is_deed = hit.rule.group == "events" or hit.rule.name == "comment"
    return not is_deed or bool(hit.get("date"))
