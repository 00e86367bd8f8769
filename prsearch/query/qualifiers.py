"""What one value of a qualifier means."""

import re
from datetime import date

from prsearch import fields
from prsearch.fields import Field, KeywordField, NumberField
from prsearch.query import ranges, references
from prsearch.query.tree import Glob, Keyword, Node, Not, Nothing, Phrase, Range, Sort, any_of
from prsearch.text.globs import is_glob

MAX_WILDCARDS = 16

# Values that GitHub takes, and that we hold no data for.
_UNSUPPORTED_TRAITS = ("public", "private", "internal", "locked", "unlocked", "queued", "archived")
_UNSUPPORTED_SORT = re.compile(r"reactions|interactions|author-date|committer-date")
_SYNONYMS = {
    "pull-request": "pr",
    "landed": "merged",
    "changes-requested": "changes_requested",
    "description": "body",
    "labels": "label",
    "assignees": "assignee",
    "areas": "area",
}
_AROUND_A_REPOSITORY = re.compile(r"^https?://[^/]+/|(?:\.git)?/?$")


class BadValueError(ValueError):
    """Its message says what the qualifier takes."""


class NoDataError(Exception):
    """GitHub could answer this, and we cannot."""


def condition(field: Field, value: str, today: date) -> Node:
    if isinstance(field, NumberField):
        return _range(field, value, today)
    if field.name in ("has", "no"):
        return _has(value) if field.name == "has" else Not(_has(value))
    assert isinstance(field, KeywordField)
    prefix = value.endswith("*")
    key = field.key(value.removesuffix("*"))
    if field.name == "is" and key in _UNSUPPORTED_TRAITS:
        raise NoDataError
    if field.name == "is" and key == "issue":
        return Nothing()
    if field.name == "path":
        return _path(field.key(value))
    if field.name == "repo" and prefix and "/" not in key:
        return any_of([Keyword("repo", key, prefix), references.in_repository(key + "*")])
    if field.name == "repo" and not prefix:
        return references.in_repository(_AROUND_A_REPOSITORY.sub("", key) if "://" in key else key)
    if field.name in ("references", "closes") and not prefix:
        key = references.link_key(key)
    if field.name == "stack":
        key = key.removeprefix("#")
    if field.choices and not (prefix and any(choice.startswith(key) for choice in field.choices)):
        key = _choice(field, key)
    return Keyword(field.name, key, prefix or field.name == "head")


def text_field(field: Field, value: str) -> str:
    """The text field that a value of `in:` names."""
    key = fields.plain_key(value)
    return key if key in fields.ALL_TEXT else _choice(field, key).removesuffix("s")


def sort_order(value: str) -> Sort:
    key = fields.plain_key(value)
    name = key.removesuffix("-asc").removesuffix("-desc")
    if name in ("relevance", "best-match"):
        return Sort()
    if isinstance(fields.qualifier(name), NumberField):
        return Sort(name, ascending=key.endswith("-asc"))
    if _UNSUPPORTED_SORT.match(name):
        raise NoDataError
    names = ", ".join(["relevance", *(field.name for field in fields.NUMBER_FIELDS)])
    raise BadValueError(f"one of {names}, with -asc or -desc if you like")


def _choice(field: Field, key: str) -> str:
    key = _SYNONYMS.get(key, key)
    if key not in field.choices:
        raise BadValueError(f"one of {', '.join(field.choices)}")
    return key


def _range(field: NumberField, value: str, today: date) -> Node:
    try:
        bounds = ranges.date_bounds(value, today) if field.is_date else ranges.number_bounds(value)
    except ranges.ReversedError as turned:
        raise BadValueError(f"the lower end of a range first, as in {turned}") from None
    except ValueError:
        what = "a year, month, day or instant" if field.is_date else "a whole number"
        raise BadValueError(f"{what}, alone, after > or <, or as first..last") from None
    return Range(field.name, *bounds)


def _has(value: str) -> Node:
    key = fields.plain_key(value)
    field = fields.qualifier(_SYNONYMS.get(key, key))
    if isinstance(field, KeywordField):
        return Keyword(field.name, "", prefix=True)
    if isinstance(field, NumberField):
        return Range(field.name, None if field.is_date else 1)
    if isinstance(field, fields.TextField):
        return Phrase(("",), (field.name,), prefix=True)
    if key in ("project", "type", "parent-issue", "sub-issue"):
        raise NoDataError
    raise BadValueError("the name of a field, such as label, assignee, milestone or area")


def _path(key: str) -> Node:
    """A value with a slash starts at the root. One without is any folder's or file's name."""
    key = key.replace("\\", "/")
    anywhere = "/" not in key
    path = key.removeprefix("./").strip("/")
    if not is_glob(path):
        if anywhere:
            return Keyword("path-name", path)
        return any_of([Keyword("path", path), Keyword("path", path and path + "/", prefix=True)])
    if path.count("*") > MAX_WILDCARDS:
        raise BadValueError(f"at most {MAX_WILDCARDS} stars")
    if anywhere:
        return Glob("path-name", path)
    if not is_glob(stem := path.rstrip("*")):
        return Keyword("path", stem, prefix=True)
    return any_of([Glob("path", path), Glob("path", path + "/**")])
