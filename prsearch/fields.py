"""The one table of fields. A new qualifier is one row here.

The parser, the engines, facets, completion and the syntax page all read it.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from prsearch.model import PullRequest, ReviewStatus, State
from prsearch.text.folding import fold

MAX_VALUE_LENGTH = 1000  # a longer keyword is cut, in queries too
_BLANKS = re.compile(r"[\s\x00-\x1f]+")
# Each goes to its shortest form. There is no rule for plurals, since "ios" is not "io".
_SAME_AREA = {
    **dict.fromkeys(("docs", "documentation"), "doc"),
    **dict.fromkeys(("tests", "testing"), "test"),
    **dict.fromkeys(("benchmark", "benchmarks"), "bench"),
    **dict.fromkeys(("logs", "logging"), "log"),
    **{f"{name}s": name for name in ("util", "tool", "example", "translation")},
}


def one_line(value: str) -> str:
    if value.isprintable() and "  " not in value:
        return value[:MAX_VALUE_LENGTH].strip()
    return _BLANKS.sub(" ", value[:MAX_VALUE_LENGTH]).strip()


def plain_key(value: str) -> str:
    return one_line(fold(value))


def login_key(login: str) -> str:
    """`@amy` is `amy`, and `x[bot]`, `app/x` and `x` are one account."""
    return plain_key(login).removeprefix("@").removeprefix("app/").removesuffix("[bot]")


def area_key(area: str) -> str:
    """`Core ML`, `core_ml` and `coreml` are one area, and so are `doc` and `docs`."""
    key = plain_key(area).replace(" ", "").replace("-", "").replace("_", "")
    return _SAME_AREA.get(key, key)


@dataclass(frozen=True)
class Field:
    """A row with an example is a qualifier. One without is only used inside."""

    name: str
    help: str = ""
    example: str = ""
    group: str = ""
    choices: tuple[str, ...] = ()  # if given, any other value is refused


@dataclass(frozen=True, kw_only=True)
class TextField(Field):
    texts: Callable[[PullRequest], Iterable[str]]  # a phrase stays within one of them
    weight: float
    length_penalty: float = 0.75  # BM25's b
    authors: Callable[[PullRequest], Iterable[str | None]] | None = None  # of each of `texts`


@dataclass(frozen=True, kw_only=True)
class KeywordField(Field):
    values: Callable[[PullRequest], Iterable[str | None]]
    key: Callable[[str], str] = plain_key
    single: bool = False  # a pull request has one value, so a repeated qualifier means OR
    facet: str = ""  # the name under which every search counts it

    def spelling(self, value: str) -> tuple[str, str]:
        """The key that the value is matched by, and how it is shown."""
        return self.key(value), one_line(value)

    def spellings(self, pull: PullRequest) -> dict[str, str]:
        return dict(map(self.spelling, filter(None, self.values(pull))))


@dataclass(frozen=True, kw_only=True)
class NumberField(Field):
    value: Callable[[PullRequest], int | datetime | None]
    is_date: bool = False

    def number(self, pull: PullRequest) -> int | None:
        value = self.value(pull)
        return int(value.timestamp()) if isinstance(value, datetime) else value


def _people(
    name: str,
    help: str,
    get: Callable[[PullRequest], Iterable[str | None]],
    *,
    single: bool = False,
    facet: str = "",
) -> Field:
    return KeywordField(
        name, help, f"{name}:amy", "People", values=get, key=login_key, single=single, facet=facet
    )


def _date(name: str, help: str, value: str, get: Callable[[PullRequest], datetime | None]) -> Field:
    return NumberField(name, help, f"{name}:{value}", "Dates", value=get, is_date=True)


def _count(name: str, help: str, value: str, get: Callable[[PullRequest], int | None]) -> Field:
    return NumberField(name, help, f"{name}:{value}", "Numbers", value=get)


_TRAITS_OF_STATE: dict[State, tuple[str, ...]] = {
    "open": ("open", "unmerged"),
    "draft": ("open", "unmerged", "draft"),
    "merged": ("closed", "merged"),
    "closed": ("closed", "unmerged"),
    "unknown": ("unknown",),
}
KINDS = ("feature", "fix", "performance", "docs", "tests", "build", "dependency", "breaking")
_TRAITS = ("open", "closed", "merged", "unmerged", "draft", "reverted", "relanded", "unknown", "pr")


def _traits(pull: PullRequest) -> Iterator[str]:
    yield "pr"
    yield from _TRAITS_OF_STATE[pull.state]
    yield from (flag for flag in ("draft", "reverted", "relanded") if getattr(pull, flag))


def _folders(pull: PullRequest) -> Iterator[str]:
    """Each changed folder after its depth, so that one level's folders share a prefix."""
    for folder in {path.rpartition("/")[0] for path in pull.files} - {""}:
        names = folder.split("/")
        for depth in range(1, len(names) + 1):
            yield f"{depth}/{'/'.join(names[:depth])}/"


def _ids_and_numbers(ids: tuple[str, ...]) -> list[str]:
    return [*ids, *(id_.rpartition("#")[2] for id_ in ids)]


def _shas(pull: PullRequest) -> list[str | None]:
    landings = (event.commit for event in pull.timeline if event.kind == "landed")
    return [pull.merge_commit, *landings, *(commit.sha for commit in pull.commits)]


# fmt: off
FIELDS: tuple[Field, ...] = (
    TextField("title", "Words in the title", 'title:"out of memory"', "Text",
              texts=lambda p: [p.title], weight=5.0, length_penalty=0.5),
    TextField("body", "Words in the description", 'body:"out of memory"', "Text",
              texts=lambda p: [p.body], authors=lambda p: [p.author], weight=1.1),
    TextField("comment", "Words in a comment", 'comment:"out of memory"', "Text",
              texts=lambda p: [c.body for c in p.comments],
              authors=lambda p: [c.author for c in p.comments], weight=0.4),
    TextField("commit", "Words in a commit message", 'commit:"out of memory"', "Text",
              texts=lambda p: [c.message for c in p.commits], weight=0.7),
    TextField("issue", "Words in an issue that it closes", 'issue:"out of memory"', "Text",
              texts=lambda p: [text for i in p.issues for text in (i.title, i.body)], weight=1.1),
    Field("in", "Where the query's words must be", "leak in:title,body", "Text",
          ("title", "body", "comments", "commits", "issues")),

    _people("author", "Who opened it", lambda p: [p.author], single=True, facet="author"),
    _people("assignee", "Who it is assigned to", lambda p: p.assignees),
    _people("commenter", "Who commented", lambda p: p.commenters),
    _people("mentions", "Who is @-mentioned", lambda p: p.mentions),
    _people("involves", "Its author, an assignee, a commenter or someone mentioned",
            lambda p: [*p.mentions, *p.commenters, *p.assignees, p.author]),
    _people("reviewed-by", "Who reviewed it, with any verdict", lambda p: p.reviewed_by),
    _people("review-requested", "Who is asked for a review", lambda p: p.review_requested),
    _people("approved-by", "Whose latest verdict is an approval", lambda p: p.approved_by,
            facet="approved-by"),
    _people("merged-by", "Who landed it", lambda p: [p.merged_by], single=True),

    KeywordField("is", "Its state. Closed includes merged, and merged includes what a bot landed",
                 "is:merged -is:reverted", "State", _TRAITS, values=_traits),
    KeywordField("outcome", "Exactly one state: closed leaves out merged, and open drafts",
                 "outcome:closed", "State", get_args(State),
                 values=lambda p: [p.state], single=True, facet="state"),
    KeywordField("draft", "Whether it is a draft", "draft:false", "State", ("true", "false"),
                 values=lambda p: ["true" if p.draft or p.state == "draft" else "false"],
                 single=True),
    KeywordField("review", "Where its review stands", "review:approved", "State",
                 get_args(ReviewStatus), values=lambda p: [p.review], single=True),

    KeywordField("area", "Its area, from title tags, labels and rules", "area:vulkan", "Place",
                 values=lambda p: p.areas, key=area_key, facet="area"),
    KeywordField("kind", "Its kind of change", "kind:fix", "Place", KINDS,
                 values=lambda p: p.kinds),
    KeywordField("label", "A whole label", 'label:"good first issue",bug', "Place",
                 values=lambda p: p.labels, facet="label"),
    KeywordField("path", "A changed folder or file, or a glob", "path:src/**/*.cc", "Place",
                 values=lambda p: p.files),
    KeywordField("repo", "Its repository, with or without the owner", "repo:owner/name", "Place",
                 values=lambda p: [p.repo], single=True, facet="repo"),
    KeywordField("org", "The owner of its repository", "org:owner", "Place",
                 values=lambda p: [p.repo and p.repo.partition("/")[0]], single=True),
    KeywordField("base", "The branch that it goes into", "base:main", "Place",
                 values=lambda p: [p.base], single=True),
    KeywordField("head", "How the name of its own branch begins", "head:fix-", "Place",
                 values=lambda p: [p.head], single=True),
    KeywordField("milestone", "Its milestone", "milestone:2.1", "Place",
                 values=lambda p: [p.milestone], single=True),
    KeywordField("release", "The first tag that holds it", "release:v2.1", "Place",
                 values=lambda p: [p.release], single=True),
    KeywordField("stack", "In one stack with this number", "stack:812", "Place",
                 values=lambda p: map(str, p.stack)),
    KeywordField("references", "Refers to this number, owner/name#number or URL", "references:812",
                 "Place", values=lambda p: _ids_and_numbers(p.references)),
    KeywordField("closes", "Closes the issue of this number, owner/name#number or URL",
                 "closes:640", "Place", values=lambda p: _ids_and_numbers(p.closes)),
    Field("has", "A field that is known and not empty", "has:milestone", "Place"),
    Field("no", "A field that is empty or unknown", "no:label", "Place"),

    _date("created", "When it was opened", "2021-03-01..2021-03-31", lambda p: p.created),
    _date("updated", "When it last changed", ">@today-7d", lambda p: p.updated),
    _date("closed", "When it was closed", "<2021", lambda p: p.closed),
    _date("merged", "When it last landed", "2021-04", lambda p: p.merged),
    _date("date", "When it was opened or, if that is unknown, landed", ">=2021", lambda p: p.date),
    KeywordField("year", "The year of that date", "year:2021", "Dates",
                 values=lambda p: [str(p.date.year)] if p.date else [], single=True, facet="year"),

    _count("number", "Its number", "800..900", lambda p: p.number),
    _count("comments", "How many comments it has", ">20", lambda p: p.comment_count),
    _count("additions", "Lines added", ">=1000", lambda p: p.additions),
    _count("deletions", "Lines removed", "<10", lambda p: p.deletions),
    _count("files", "Files changed", "1", lambda p: p.changed_files),

    Field("sort", "Relevance, or any date or number, with -asc or -desc", "sort:merged-asc",
          "Order"),

    KeywordField("id", values=lambda p: [p.id]),
    KeywordField("sha", values=_shas),
    KeywordField("review-id", values=lambda p: p.review_ids),
    KeywordField("month", values=lambda p: [p.date.isoformat()[:7]] if p.date else []),
    KeywordField("folder", values=_folders),
    KeywordField("path-name", values=lambda p: {n for path in p.files for n in path.split("/")}),
)
# fmt: on

# GitHub's other names for these qualifiers.
ALIASES = {
    "state": "is",
    "type": "is",
    "user": "org",
    "owner": "org",
    "user-review-requested": "review-requested",
    "team-review-requested": "review-requested",
    "team": "mentions",
}

QUALIFIERS = tuple(field for field in FIELDS if field.example)
TEXT_FIELDS = tuple(field for field in FIELDS if isinstance(field, TextField))
KEYWORD_FIELDS = tuple(field for field in FIELDS if isinstance(field, KeywordField))
NUMBER_FIELDS = tuple(field for field in FIELDS if isinstance(field, NumberField))
FACETS = {field.facet: field for field in KEYWORD_FIELDS if field.facet}
ALL_TEXT = tuple(field.name for field in TEXT_FIELDS)

_BY_NAME = {field.name: field for field in QUALIFIERS}


def qualifier(name: str) -> Field | None:
    """The qualifier of this name or alias, in any case."""
    return _BY_NAME.get(ALIASES.get(name.lower(), name.lower()))
