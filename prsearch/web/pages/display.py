"""How values read on a page. The templates use these as filters."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache

from markupsafe import Markup, escape

from prsearch.fields import area_key, qualifier
from prsearch.forges.payloads import format_time
from prsearch.model import PullRequest, Span
from prsearch.text.counting import counted

_UNITS = (
    ("year", 365 * 86400),
    ("month", 30 * 86400),
    ("day", 86400),
    ("hour", 3600),
    ("minute", 60),
)
# A passage may begin inside backticks, or a mark may cross them. Both are left as they are.
_BACKTICKS = re.compile(r"(?<![\w`])`(?! )((?:[^`<]|<mark>[^`<]*</mark>){1,300})(?<! )`(?![\w`])")
_QUALIFIER = re.compile(r'(?<!\S)([a-z-]+):(?:"[^"]*"|\S*[^\s.,?])?')
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@cache  # a page has hundreds, and a template's macro costs far more
def icon(name: str) -> Markup:
    """One of the drawings in icons.html."""
    return Markup('<svg class="icon" aria-hidden="true"><use href="#i-{}"/></svg>').format(name)


def marked(text: str, spans: Iterable[Span]) -> Markup:
    """Neighbouring words share one mark."""
    runs: list[list[int]] = []
    for start, end in sorted(spans):
        if runs and text[runs[-1][1] : start] in ("", " "):
            runs[-1][1] = max(runs[-1][1], end)
        else:
            runs.append([start, end])
    parts: list[str] = []
    done = 0
    for start, end in runs:
        parts += [escape(text[done:start]), "<mark>", escape(text[start:end]), "</mark>"]
        done = end
    return Markup("".join([*parts, escape(text[done:])]))


def with_code(text: str) -> Markup:
    """With what stands in `backticks` set as code. The text may hold marks already."""
    return Markup(_BACKTICKS.sub(r'<code class="literal">\1</code>', str(escape(text))))


def explained(message: str) -> Markup:
    """A message about a query, with the qualifiers in it set as code."""

    def quoted(found: re.Match[str]) -> str:
        return f"`{found[0]}`" if qualifier(found[1]) else found[0]

    return with_code(message if "`" in message else _QUALIFIER.sub(quoted, message))


def outcome(pull: PullRequest) -> str:
    """The state, unless the change was taken out again and has not come back."""
    return "reverted" if pull.reverted else pull.state


def outcome_in_words(pull: PullRequest) -> str:
    if pull.reverted:
        return "Reverted, open again" if pull.state in ("open", "draft") else "Reverted"
    word = "State unknown" if pull.state == "unknown" else pull.state.capitalize()
    return f"{word}, relanded" if pull.relanded else word


def name(pull: PullRequest) -> str:
    return f"{pull.repo or ''}#{pull.number}"


def other_labels(pull: PullRequest) -> list[str]:
    """The labels that do more than repeat the state or an area, as "module: vulkan" does."""
    shown = {outcome(pull), *map(area_key, pull.areas)}
    return [label for label in pull.labels if area_key(re.split("[:/]", label)[-1]) not in shown]


def thousands(count: int) -> str:
    return f"{count:,}"


def day(time: datetime) -> str:
    return f"{time:%b} {time.day}, {time.year}"


def instant(time: datetime) -> str:
    return format_time(time)


def ago(time: datetime) -> str:
    seconds = int((datetime.now(UTC) - time).total_seconds())
    for unit, length in _UNITS:
        if seconds >= length:
            return f"{counted(seconds // length, unit)} ago"
    return "just now"


def xml_safe(document: str) -> str:
    """XML has no way to write these characters, and one of them makes a feed unreadable."""
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", document)


FILTERS = (
    marked,
    with_code,
    explained,
    outcome,
    outcome_in_words,
    name,
    other_labels,
    counted,
    thousands,
    day,
    instant,
    ago,
)
