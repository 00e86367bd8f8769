"""Facts that machines write into descriptions and commit messages, read before those are cut."""

import re
from collections.abc import Iterable, Iterator

# The words before an id, which are looked for first as that is faster, and the pattern of the rest.
_REVIEW_IDS = [
    (lead, re.compile(lead + rest))
    for lead, rest in (
        ("Differential Revision:", r"\s{0,4}+\[?(?:https?://\S{1,100}?/)?(D\d{3,12})\b"),
        ("/intern/diff/", r"(D\d{3,12})\b"),
        ("Change-Id: ", r"(I[0-9a-f]{40})\b"),
    )
]

_STACK_HEADING = re.compile(
    r"Stack from\s\[?ghstack(?:\S{0,99}+\s\(oldest\sat\sbottom\))?"
    r"|Stack created with \[?Sapling|\*\*Stack\*\*:"
)
_STACK_ENTRY = re.compile(r"[ \t*_>→-]*+\[?(?:\S{0,200}?/pull/|#)(\d{1,9})\b")
_DEPENDENCIES = re.compile(r"ghstack dependencies: ((?:#\d{1,9},? ?)++)")

_LOGINS = re.compile(r"\n(?:Reviewed|Approved) [Bb]y: (.*+)")
_PERSON = re.compile(r"\n(?:Reviewed|Approved)-[Bb]y: @?([^<@\n]{1,80}+)(?=<|$)(.*+)", re.MULTILINE)
_ACK = re.compile(r"\n  ([\w-]++):\n    (?!Concept ACK|Approach ACK).*?(?<!N)ACK\b")
_BORS_APPROVAL = re.compile(r"(?:Auto merge of|Rollup merge of) #\d++ - \S++ r=([\w,-]++)")
_LOGIN = re.compile(r"(?:https://[^/\s]++/|@)?([A-Za-z0-9][\w-]{0,38}+)/?")
_NOREPLY = re.compile(r"<(?:\d++\+)?([\w-]++)@users\.noreply\.")


def review_ids(texts: Iterable[str]) -> Iterator[str]:
    """Phabricator revisions and Gerrit changes."""
    text = "\0".join(texts)
    for lead, pattern in _REVIEW_IDS:
        if lead in text:
            yield from pattern.findall(text)


def stack(number: int, texts: Iterable[str]) -> tuple[int, ...]:
    """The stack that a text lists, bottom first. A list without `number` is a copy of another's."""
    for text in texts:
        if "Stack" in text and (heading := _STACK_HEADING.search(text)):
            numbers = _listed(text[heading.end() :])[::-1]
        elif "ghstack dep" in text and (below := _DEPENDENCIES.search(text)):
            numbers = [*map(int, re.findall(r"\d+", below[1])), number]
        else:
            continue
        if number in numbers and len(set(numbers)) > 1:
            return tuple(dict.fromkeys(numbers))
    return ()


def _listed(text: str) -> list[int]:
    numbers = []
    for line in text.splitlines()[1:]:
        if entry := _STACK_ENTRY.match(line):
            numbers.append(int(entry[1]))
        elif "(to be filled)" not in line and (numbers or line.strip()):
            break
    return numbers


def approvers(message: str) -> Iterator[str]:
    """Who approved a commit that landed: a login where it gives one, or else a name."""
    if bors := _BORS_APPROVAL.match(message):
        yield from filter(None, bors[1].split(","))
    for people in _LOGINS.findall(message):
        logins = (_LOGIN.fullmatch(part.strip()) for part in people.split(","))
        yield from (login[1] for login in logins if login)
    for name, address in _PERSON.findall(message):
        login = _NOREPLY.match(address)
        yield login[1] if login else name.strip()
    yield from _ACK.findall(message.partition("\nACKs for ")[2])
