"""A commit as git prints it. E-mail addresses are removed here, before anything is stored."""

import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from prsearch.readers.limits import MAX_MESSAGE_CHARACTERS

_LONGEST_ADDRESS = 320
_NOREPLY = re.compile(
    r"(?:[0-9]++(?:\+|-(?=.*@.*gitlab)))?([^@]++)@(?:users\.noreply\..+|noreply\.(?!github\.com).+)"
)
_LOGIN = re.compile(r"(?![0-9]+$)[\w.-]{1,39}(?:\[bot\])?")
_GENERIC = frozenset(
    {
        *("admin", "bot", "code", "commits", "contact", "dev", "devel", "developer", "email"),
        *("git", "gitea", "github", "gitlab", "hello", "hey", "hi", "i", "info", "mail", "me"),
        *("no-reply", "nobody", "none", "noreply", "office", "opensource", "oss", "public"),
        *("root", "spam", "support", "team", "ubuntu", "unknown", "user", "webmaster", "you"),
    }
)
_DOMAIN = re.compile(r"@(?:[\w-]++\.)+(?!(?:png|jpe?g|gif|svg|webp)\b)[^\W\d_]{2,}+(?![\w-])")
_ADDRESS = re.compile(
    rf" ?<(?:mailto:)?[^\s<>@/]++(?:{_DOMAIN.pattern}|@localhost)>"
    rf"|(?<![\w.+%-])(?!git@)[\w.+%-]++(?:\[bot\])?{_DOMAIN.pattern}"
)
_CO_AUTHOR = re.compile(r"^Co-authored-by: ([^<\n]*?) ?<([^<>\n]*+)>", re.IGNORECASE | re.MULTILINE)
_SIGNATURE = re.compile(r"^([\w-]{1,40}-by: [^<\n]*?) ?<[^<>\n]*+>", re.IGNORECASE | re.MULTILINE)


class Person(NamedTuple):
    login: str | None = None
    inferred: bool = False  # the login is only the local part of an address


class GitCommit(NamedTuple):
    sha: str
    parents: tuple[str, ...]  # a saved log gives them only for a merge, and abbreviated
    author: Person
    committer: Person
    time: datetime | None
    message: str
    files: tuple[str, ...] | None
    authored_time: bool = False  # `time` is when it was written, which may be long before it landed
    message_is_cut: bool = False
    patch_is_cut: bool = False

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1


@lru_cache(maxsize=8192)
def person(name: str, address: str) -> Person:
    if len(address) > _LONGEST_ADDRESS:
        return Person()
    if noreply := _NOREPLY.fullmatch(address):
        return Person(noreply[1])
    local, at, _ = address.partition("@")
    local, plus, _ = local.partition("+")
    if plus and _LOGIN.fullmatch(name):
        local = name  # people register their bots as "me+bot@"
    if at and _LOGIN.fullmatch(local) and local.lower() not in _GENERIC:
        return Person(local, inferred=True)
    return Person()


def author_of(committed_as: Person, raw_message: str) -> Person:
    """A bot that relays a ghstack pull request names its author as a co-author."""
    if "ghstack" not in raw_message or not (committed_as.login or "").endswith(("bot", "[bot]")):
        return committed_as
    people = (person(*signed) for signed in _CO_AUTHOR.findall(raw_message))
    known = [one for one in people if one.login and one.login != committed_as.login]
    best = min(known, key=lambda one: one.inferred, default=None)
    return Person(best.login, inferred=True) if best else committed_as


def message_text(raw: str) -> str:
    """A commit's message with plain line ends and without e-mail addresses."""
    text = raw[:MAX_MESSAGE_CHARACTERS].replace("\r\n", "\n").replace("\0", "").strip()
    if "@" not in text:
        return text
    return "\n".join(_without_addresses(line) if "@" in line else line for line in text.split("\n"))


def _without_addresses(line: str) -> str:
    line = _SIGNATURE.sub(r"\1", line)
    return _ADDRESS.sub("", line) if _DOMAIN.search(line) or "@localhost" in line else line
