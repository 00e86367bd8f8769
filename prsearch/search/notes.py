"""Release notes: what a release changes for its users, and who made that."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from prsearch.assemble.backports import bare_title
from prsearch.assemble.kinds import short_title
from prsearch.assemble.titles import parse_title, undoes
from prsearch.engines.protocol import Request
from prsearch.errors import NoIndexError, QueryError
from prsearch.fields import area_key, plain_key
from prsearch.model import PullRequest, Record
from prsearch.query.tree import Keyword, Node, all_of
from prsearch.search.notes_changes import Change, changes_in
from prsearch.search.notes_commits import direct_commits
from prsearch.search.notes_people import Contributor, People, Person, Site
from prsearch.search.releases import Range, clone_notices, find_range, fits, package_of, repository

if TYPE_CHECKING:
    from prsearch.search.index import Index

GROUPINGS = ("kind", "area", "label")

_LONGEST_TITLE = 200
_BREAKING, _OTHER, _DEPENDENCIES = "Breaking changes", "Other changes", "Dependencies"
# In the order in which users care. Deprecations, reverts and upkeep are told by the title alone.
_HEADINGS = {
    "breaking": _BREAKING,
    "deprecation": "Deprecations",
    "feature": "Features",
    "fix": "Fixes",
    "performance": "Performance",
    "revert": "Reverts",
    "": _OTHER,
    "docs": "Documentation",
    "tests": "Tests",
    "build": "Build and CI",
    "upkeep": "Maintenance",
    "dependency": _DEPENDENCIES,
}
# Besides those that name the kind, the prefixes that its heading makes needless.
_PREFIXES = {
    "breaking": ("feat", "enh", "fix", "bug", "perf"),
    "build": ("ci",),
    "deprecation": ("dep", "depr", "deprecation", "feat", "enh"),
    "revert": ("rev",),
}
_BUMP = re.compile(
    r"(?P<what>(?:\S+: )?(?:bump|update|upgrade) \S++(?: requirement)?)"
    r"(?: from (?P<old>\S++))? to (?P<new>\S*[0-9]\S*+)(?: in /\S*+)?",
    re.IGNORECASE,
)
_RELEASING = re.compile(r"(?i)^(?:REL: |(?:\S+: )?(?:prepare|release)\b.{0,60}[0-9]\.[0-9])")
_DEPRECATING = re.compile(r"(?i)^(?:(?:depr?|deprecation)[:,] |(?:\S+: )?deprecat(?:e|ing)\b)")
_FOR_THE_CI = re.compile(r"(?i) ?\[(?:skip[ -]\w+|\w+[ -]skip|no ci|\w+ build)\]")
_SAYS_NOTHING = re.compile(r"(?i)back-? ?port|cherry.?pick|^\W*$")
_PLAIN_WORD = re.compile(r"[a-z]+(?:-[a-z]+)* ")


class PullLink(Struct, frozen=True):
    id: str
    number: int
    url: str | None


class Entry(Struct, frozen=True, kw_only=True):
    title: str
    pulls: list[PullLink]  # several for a reland, equal titles, or bumps of one dependency
    backport_of: list[PullLink]
    authors: list[Person]  # of the original, for a backport. Bots are left out


class Section(Struct, frozen=True):
    heading: str
    entries: list[Entry]


class DirectCommit(Struct, frozen=True, kw_only=True):
    sha: str
    url: str | None
    title: str
    authors: list[Person]


class Notes(Struct, frozen=True, kw_only=True):
    repo: str | None
    title: str
    start: str | None  # None for a first release
    end: str
    date: datetime | None  # None for a branch
    compare_url: str | None
    sections: list[Section]
    commits: list[DirectCommit]  # that name no pull request
    contributors: list[Contributor]
    left_out: list[PullLink]  # reverted within the range, and their reverts
    notices: list[str]


def release_notes(
    index: "Index", release: str = "", query: str = "", group_by: str = "kind"
) -> Notes:
    """The notes of a tag, a branch or `A..B`, or else of what is not yet released."""
    if group_by not in GROUPINGS:
        raise QueryError(f"Cannot group by {group_by!r}. Use one of: {', '.join(GROUPINGS)}.")
    index = index.view()
    resolved = index.resolve(query)
    within = find_range(index, release, resolved.node)
    changes = changes_in(index, within, resolved.node)
    notices = [*index.notices(resolved), *clone_notices(index, within.refs)]
    records = _commits(index, within, resolved.node, changes.pulls, notices)
    site = Site(index, within)
    people = People(index, site)
    sections = _sections(changes.listed, group_by, people)
    commits = [
        DirectCommit(
            sha=record.landing.sha,
            url=site.page(f"commit/{record.landing.sha}"),
            title=_tidy(record.title or ""),
            authors=people.of_commit(record),
        )
        for record in records
        if record.landing and record.landing.sha
    ]
    start, end = within.start.name if within.start else None, within.end.name
    return Notes(
        repo=within.refs.refs.repo,
        title=_title(within),
        start=start,
        end=end,
        date=within.end.time if within.end.is_tag else None,
        compare_url=start and site.page(f"compare/{start}...{end}"),
        sections=sections,
        commits=commits,
        contributors=people.contributors(within),
        left_out=list(map(_link, changes.left_out)),
        notices=notices + _advice(index, within, query, is_empty=not (sections or commits)),
    )


def _title(within: Range) -> str:
    if within.start and ".." in within.name:
        return f"Changes from {within.start.name} to {within.end.name}"
    if within.end.is_tag:
        return within.end.name
    is_default = within.end.name == within.refs.refs.default
    return "Unreleased" if is_default else f"Unreleased on {within.end.name}"


def _advice(index: "Index", within: Range, query: str, *, is_empty: bool) -> list[str]:
    if is_empty:
        since = f" since {within.start.name}" if within.start else ""
        matching = " that matches the query" if query.strip() else ""
        return [f"{within.end.name} has nothing new{since}{matching}."]
    version = within.refs.versions.get(within.end.name)
    if version and (folder := package_of(version.family)) and "path:" not in query:
        own = all_of([repository(within.refs), Keyword("path-name", plain_key(folder))])
        families = {each.family for each in within.refs.versions.values()}
        if len(families) > 1 and index.snapshot().search(Request(own, limit=0)).total:
            return [f"These are the changes to all packages. To narrow them, add path:{folder}"]
    return []


def _commits(
    index: "Index", within: Range, query: Node, pulls: Sequence[PullRequest], notices: list[str]
) -> list[Record]:
    unlisted = "Commits that name no pull request are not listed"
    try:
        records = direct_commits(index.config.index, within, pulls)
    except NoIndexError:
        notices.append(f"{unlisted}: this machine has the index, but not its data folder.")
        return []
    answers = [fits(query, record.repo, record.files or ()) for record in records]
    if None in answers:
        notices.append(f"{unlisted}: of a query, only path: and repo: apply to them.")
    return [record for record, answer in zip(records, answers, strict=True) if answer]


def _link(pull: PullRequest) -> PullLink:
    return PullLink(pull.id, pull.number, pull.url)


def _sections(changes: Sequence[Change], group_by: str, people: People) -> list[Section]:
    """Breaking changes come first and dependencies last, however the rest is grouped."""
    same = area_key if group_by == "area" else plain_key
    spellings: dict[str, str] = {}
    entries = defaultdict[str, list[Entry]](list)
    for change in changes:
        title, kind = _title_of(change), _kind_of(change)
        if group_by == "kind" or kind in ("breaking", "dependency"):
            heading = _HEADINGS[kind]
            title = short_title(title, kinds=[kind], areas=_PREFIXES.get(kind, ()))
        else:
            names = (
                n for p in change.sources for n in (p.areas if group_by == "area" else p.labels)
            )
            name = next(names, _OTHER)
            heading = spellings.setdefault(same(name), name)
            title = short_title(title, areas=[name])
        people.of_pulls(change.pulls)  # who backported it has contributed too
        entry = Entry(
            title=_tidy(title),
            pulls=list(map(_link, change.pulls)),
            backport_of=list(map(_link, change.originals)),
            authors=people.of_pulls(change.originals) or people.of_pulls(change.pulls[:1]),
        )
        entries[heading].append(entry)
    if _DEPENDENCIES in entries:
        entries[_DEPENDENCIES].sort(key=_subject)
    named = sorted(entries.keys() - {_BREAKING, _OTHER, _DEPENDENCIES}, key=plain_key)
    order = _HEADINGS.values() if group_by == "kind" else (_BREAKING, *named, _OTHER, _DEPENDENCIES)
    return [
        Section(name, sorted(_folded(entries[name]), key=_scope))
        for name in order
        if name in entries
    ]


def _title_of(change: Change) -> str:
    """A squashed commit may have no title, and a backport's may say only that it is one."""
    own = change.pulls[0]
    if not own.title:
        texts = (own.body, *(commit.message for commit in own.commits), own.head)
        return next(filter(None, texts), "").partition("\n")[0].lstrip("*- ")[:_LONGEST_TITLE]
    if not own.backport_of and not re.match(r"\[[^\]]*[0-9]\.[0-9x]", own.title):
        return own.title
    title = bare_title(own.title)
    if change.originals and _SAYS_NOTHING.search(title):
        return "; ".join(original.title for original in change.originals)
    return title or own.title


def _kind_of(change: Change) -> str:
    kinds = [kind for pull in change.sources for kind in pull.kinds]
    title = _title_of(change)
    if _RELEASING.search(title) and {"build", "docs"}.issuperset(kinds):
        return "upkeep"
    if _DEPRECATING.match(title) and {"feature", "fix"}.issuperset(kinds):
        return "deprecation"
    if kinds:
        return "breaking" if "breaking" in kinds else kinds[0]
    if undoes(parse_title(title).lead):
        return "revert"
    return "upkeep" if short_title(title) != title else ""


def _tidy(title: str) -> str:
    """As a sentence without its full stop, unless it begins with a prefix or a name in code."""
    title = re.sub(r"(?<=\w\w)\.$", "", _FOR_THE_CI.sub("", title).strip())
    is_sentence = _PLAIN_WORD.match(title) and not parse_title(title).prefixes
    return title[0].upper() + title[1:] if is_sentence else title or "Untitled"


def _scope(entry: Entry) -> str:
    """Entries with one prefix stand together, after those with none."""
    return "".join(prefix.text for prefix in parse_title(entry.title).prefixes[:1]).lower()


def _subject(entry: Entry) -> str:
    """The title, less the versions if it is a bump's."""
    bump = _BUMP.fullmatch(entry.title)
    return (bump["what"] if bump else entry.title).lower().replace("`", "")


def _folded(entries: Sequence[Entry]) -> list[Entry]:
    """One entry for equal titles, and one for all bumps of a dependency."""
    groups = defaultdict[str, list[Entry]](list)
    for entry in entries:
        groups[_subject(entry)].append(entry)
    return [_as_one(group) if group[1:] else group[0] for group in groups.values()]


def _as_one(bumps: Sequence[Entry]) -> Entry:
    first, last = _BUMP.fullmatch(bumps[0].title), _BUMP.fullmatch(bumps[-1].title)
    title = bumps[-1].title
    if first and last:
        title = f"{last['what']}{' from ' + first['old'] if first['old'] else ''} to {last['new']}"
    return Entry(
        title=title,
        pulls=[pull for bump in bumps for pull in bump.pulls],
        backport_of=[pull for bump in bumps for pull in bump.backport_of],
        authors=list(dict.fromkeys(author for bump in bumps for author in bump.authors)),
    )
