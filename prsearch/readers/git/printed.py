"""Commits from the text that `git log` prints: headers, the indented message, notes, then paths."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from prsearch.model import Problem
from prsearch.readers.dates import parse_date
from prsearch.readers.git.entry import Entry, Person, author_of, message_text, person
from prsearch.readers.git.paths import changed_paths
from prsearch.readers.limits import MAX_MESSAGE_CHARACTERS, MAX_PRINTED_CHARACTERS

_MAX_PREAMBLE = 5  # lines above the first commit, such as the command that printed it
_OPENING = 8_000  # characters in which the first commit has to begin

_COLOUR = re.compile(r"\x1b\[[0-9;]*+[mK]")
_FIRST_COMMIT = re.compile(
    r"^(?:\* [ |]*+)?commit [0-9a-f]{7,64}\b.*+\n(?:.*+\n){0,8}?[ |\\/]*+Author: ", re.MULTILINE
)
_COMMIT_WORD = re.compile(r"\ncommit (?=[0-9a-f]{7,64}+(?!\S))")
# An editor may have trimmed the indent off the message's empty lines, or dropped all empty lines.
_COMMIT = re.compile(
    r"""commit\ (?P<sha>[0-9a-f]++)(?P<parents>(?:\ [0-9a-f]{7,64}\b)*+).*+
        (?P<headers>(?:\n++(?:Merge|Author|AuthorDate|Commit|CommitDate|Date):.*+
                      |\n(?!\ {4}).++(?=\n(?:.++\n){0,20}?Author:))*+)
        (?P<message>(?:\n\ {4}.*+|\n(?!.))*+)""",
    re.VERBOSE,
)
_HEADER = re.compile(r"\n(\w++): *+(.*+)")
_COMMIT_LINE = re.compile(r"^[ |\\/_.*-]*+commit [0-9a-f]{7}", re.MULTILINE)
_GRAPH_NODE = re.compile(r"[ |\\/_.-]*+\*[ |\\/_.-]*+(?=commit [0-9a-f]{7})")


def looks_like_log(head: str) -> bool:
    text = _COLOUR.sub("", head).lstrip()
    start = _FIRST_COMMIT.search(re.sub(r"\n\s*\n", "\n", text[:_OPENING]))
    return start is not None and start.string.count("\n", 0, start.start()) <= _MAX_PREAMBLE


def entries_in(texts: Iterable[str]) -> Iterator[Entry | Problem]:
    """Each of `texts` ends where a line does."""
    plain = (_COLOUR.sub("", text).replace("\r\n", "\n") for text in texts)
    previous = ""
    for text, line_number in _commit_texts(_without_graph(plain)):
        is_cut = len(text) > MAX_PRINTED_CHARACTERS
        commit = _COMMIT.match(
            text[: text.rfind("\n", 0, MAX_PRINTED_CHARACTERS)] if is_cut else text
        )
        # `-m` prints a merge once for each parent, and the first is what it changed.
        if commit and commit["sha"] != previous:
            previous = commit["sha"]
            yield _entry(commit, line_number, is_cut)


def _commit_texts(texts: Iterable[str]) -> Iterator[tuple[str, int]]:
    """The text of each commit, up to a little past the limit, and its first line's number."""
    begun: list[str] = []
    size = 0
    start = line_number = 0
    for text in texts:
        # Each line has its line break before it here, so that a text can begin with a commit.
        for index, piece in enumerate(_COMMIT_WORD.split("\n" + text.removesuffix("\n"))):
            if index:
                yield "".join(begun), start
                line_number += 1
                begun, size, start = ["commit "], 0, line_number
            if size <= MAX_PRINTED_CHARACTERS:
                begun.append(piece)
            size += len(piece)
            line_number += piece.count("\n")
    yield "".join(begun), start


def _without_graph(texts: Iterator[str]) -> Iterator[str]:
    for text in texts:
        if first := _COMMIT_LINE.search(text):
            rest = chain([text], texts)
            lines = chain.from_iterable(map(io.StringIO, rest))
            yield from _cut_margin(lines) if _GRAPH_NODE.match(first[0]) else rest
            return
        yield text


def _cut_margin(lines: Iterable[str]) -> Iterator[str]:
    """`--graph` draws its edges as wide as the line that opens the commit, then tidies them."""
    margin = 0
    for line in lines:
        if node := _GRAPH_NODE.match(line):
            is_in_message = (
                margin and line[margin : margin + 4] == "    " and "*" not in line[:margin]
            )
            margin = margin if is_in_message else node.end()
        yield line[margin:] or "\n"


def _entry(commit: re.Match[str], line_number: int, is_cut: bool) -> Entry | Problem:
    headers = dict(_HEADER.findall(commit["headers"]))
    if "Author" not in headers:
        cause = f"commit {commit['sha'][:12]} has no Author line; is the log cut short?"
        return Problem(source="", cause=cause, line=line_number)
    date = headers.get("CommitDate") or headers.get("Date") or headers.get("AuthorDate")
    message = commit["message"].replace("\n    ", "\n")
    return Entry(
        sha=commit["sha"],
        parents=tuple((headers.get("Merge") or commit["parents"]).split()),
        author=author_of(_person(headers["Author"]), message),
        committer=_person(headers.get("Commit", "")),
        time=parse_date(date) if date else None,
        message=message_text(message),
        files=changed_paths(commit.string[commit.end() :]) or None,
        authored_time=bool(date) and "CommitDate" not in headers,
        message_is_cut=len(message) > MAX_MESSAGE_CHARACTERS,
        patch_is_cut=is_cut,
    )


def _person(header: str) -> Person:
    name, _, address = header.rpartition("<")
    return person(name.strip(), address.rstrip("> "))
