"""A draft of release notes in Markdown: one line for each pull request."""

import re
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote, urlsplit

from prsearch.fields import area_key, plain_key
from prsearch.model import PullRequest
from prsearch.text.terminal import printable

# A pull request is listed once, so one with several areas or labels goes under its first.
GROUPINGS: dict[str, Callable[[PullRequest], str | None]] = {
    "area": lambda pull: next(iter(pull.areas), None),
    "label": lambda pull: next(iter(pull.labels), None),
    "author": lambda pull: pull.author,
    "repo": lambda pull: pull.repo,
}

_MARKUP = re.compile(
    r"""
      [\\`*\[\]<>&~|$#@]
    | (?<![^\W_])_ | _(?![^\W_])  # within a word, an underscore is only itself
    | :(?=\S) | (?<=www)\.        # bare links and emoji
    | ^[-+]
    """,
    re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")
_LOGIN = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)


def notes(pulls: Iterable[PullRequest]) -> Iterator[str]:
    return map(_entry, pulls)


def grouped_notes(pulls: Iterable[PullRequest], group_by: str) -> Iterator[str]:
    """Sections in order of name. Only the finished lines are held until the last has come."""
    same_section = area_key if group_by == "area" else plain_key
    sections: dict[str, list[str]] = {}
    for pull in pulls:
        name = GROUPINGS[group_by](pull) or ""
        heading = f"## {_literal(name) or f'No {group_by}'}\n\n"
        sections.setdefault(same_section(name), [heading]).append(_entry(pull))
    for position, name in enumerate(sorted(sections, key=lambda name: (not name, name))):
        if position:
            yield "\n"
        yield from sections[name]


def _entry(pull: PullRequest) -> str:
    title = _link(_literal(pull.title) or "Untitled", pull.url)
    author = f" by {_author(pull, pull.author)}" if pull.author else ""
    caution = "reverted" if pull.reverted else pull.state
    note = "" if caution in ("merged", "unknown") else f", {caution}"
    return f"- {title}{author} ({_literal(pull.repo or '')}#{pull.number}{note})\n"


def _author(pull: PullRequest, author: str) -> str:
    """A guessed login may be a stranger's, so it is neither linked nor mentioned."""
    if not pull.url or "author" in pull.inferred or not _LOGIN.fullmatch(author):
        return _literal(author)
    site = urlsplit(pull.url)
    return _link(f"@{_literal(author)}", f"{site.scheme}://{site.netloc}/{author}")


def _link(markdown: str, url: str | None) -> str:
    if not url or not url.lower().startswith(("https://", "http://")):
        return markdown
    return f"[{markdown}]({quote(url, safe=':/?#=%@+,')})"


def _literal(text: str) -> str:
    """Markdown that shows exactly this text, on one line."""
    escaped = _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))
    return _LIST_NUMBER.sub(r"\g<0>\\", escaped)
