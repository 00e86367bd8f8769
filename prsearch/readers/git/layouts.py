"""Take apart the message of a merge commit, which each merging tool lays out in its own way."""

import re
import textwrap
from typing import NamedTuple

from prsearch.model import Comment, Commit
from prsearch.readers.dates import parse_date

_COMMIT_LINE = re.compile(r" *+([0-9a-f]{7,64}) (.*)")
_SYMFONY_DISCUSSION = re.compile(r"^Discussion\n-++\n", re.MULTILINE)
_SYMFONY_COMMITS = re.compile(r"^Commits\n-++\n((?:\n|[0-9a-f]{7,64} .*+)*+)", re.MULTILINE)
_SYMFONY_BASE = re.compile(r"merged into the (\S++) branch")
_SYMFONY_COMMENT = re.compile(r"^-{40,}+\n\nby (\S++) at (.*+)$", re.MULTILINE)
_BITCOIN_DESCRIPTION = re.compile(r"^Pull request description:\n((?:\n|  .*+)*+)", re.MULTILINE)
_BITCOIN_COMMITS = re.compile(r"(?:[0-9a-f]{7,64} .*\)(?:\n|\Z))++(?:\n|\Z)")
_BITCOIN_AUTHOR = re.compile(r" \([^()]*+\)$")
_QUEUE_NOTE = re.compile(r"\AAutomatic merge from submit-queue.*+\n*+")
_APPROVERS = re.compile(r"[ ,]r=([\w,-]++)")
_MACHINE_LINE = re.compile(r"See merge request |PiperOrigin-RevId:|[\w-]{1,40}-(?:by|on):")


class Layout(NamedTuple):
    title: str | None
    body: str
    base: str | None = None
    commits: tuple[Commit, ...] | None = None
    comments: tuple[Comment, ...] | None = None


def take_apart(body: str, title: str | None) -> Layout:
    """`body` follows the subject, and `title` is what the subject gave, if anything."""
    if discussion := _SYMFONY_DISCUSSION.search(body):
        preamble = body[: discussion.start()]
        if preamble.startswith(("This PR was ", "Commits\n")) or not preamble:
            return _symfony(preamble, body[discussion.end() :], title)
    if _BITCOIN_COMMITS.match(body):
        return _bitcoin(body, title)
    if title is None:
        first, _, rest = _QUEUE_NOTE.sub("", body).partition("\n")
        if not first or _MACHINE_LINE.match(first):
            return Layout(None, body)
        return Layout(first.strip(), rest.strip())
    return Layout(title, body)


def approvers(line: str) -> tuple[str, ...] | None:
    """The reviewers that bors names, as in `r=amy,kim`."""
    found = _APPROVERS.search(line)
    return tuple(filter(None, found[1].split(","))) if found else None


def _symfony(preamble: str, discussion: str, title: str | None) -> Layout:
    listed = _SYMFONY_COMMITS.search(preamble)
    if not listed and (lists := list(_SYMFONY_COMMITS.finditer(discussion))):
        listed = lists[-1]
        discussion = discussion[: listed.start()] + discussion[listed.end() :]
    description, *turns = _SYMFONY_COMMENT.split(discussion)
    heading, _, body = description.strip().partition("\n")
    base = _SYMFONY_BASE.search(preamble)
    comments = tuple(
        Comment(author=login, created=parse_date(date), body=text.strip())
        for login, date, text in zip(turns[::3], turns[1::3], turns[2::3], strict=True)
    )
    return Layout(
        title=heading.strip() or title,
        body=body.strip(),
        base=base[1] if base else None,
        commits=_commits(listed[1].split("\n")) if listed else None,
        comments=comments or None,
    )


def _bitcoin(body: str, title: str | None) -> Layout:
    listed, _, rest = body.partition("\n\n")
    commits = _commits([_BITCOIN_AUTHOR.sub("", line) for line in listed.split("\n")])
    if description := _BITCOIN_DESCRIPTION.match(rest):
        rest = textwrap.dedent(description[1]).strip() + "\n\n" + rest[description.end() :]
    return Layout(title or commits[0].message, rest.strip(), commits=commits)


def _commits(lines: list[str]) -> tuple[Commit, ...]:
    """The lists are newest first."""
    found = filter(None, map(_COMMIT_LINE.match, reversed(lines)))
    return tuple(Commit(sha=line[1], message=line[2]) for line in found)
