"""What a qualifier's values mean, and which of them can be offered.

A row in `prsearch.fields` says what type of value it `takes`. Each type is a class here.
"""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from prsearch import fields
from prsearch.fields import Field, KeywordField, NumberField, plain_key
from prsearch.model import IndexInfo
from prsearch.query import ranges, references
from prsearch.query.tree import (
    Everything,
    Glob,
    Keyword,
    Node,
    Not,
    Nothing,
    Phrase,
    Range,
    Said,
    Sort,
    any_of,
)
from prsearch.text.globs import is_glob

MAX_WILDCARDS = 16
MOST_OFFERS = 10
_SEARCHED_WITHIN = 1000  # the commonest values, for what is typed from their middle
_MOST_KNOWN = 20_000

# Given a keyword field, a folded prefix and a limit: the commonest such values, with their counts.
Lookup = Callable[[str, str, int], dict[str, int]]
Offers = dict[str, int | None]  # values, best first, with their counts where those are at hand


@dataclass(frozen=True)
class Context:
    """What a query's meaning depends on, besides its text."""

    me: str = ""
    info: IndexInfo = IndexInfo()  # noqa: RUF009 (it is frozen)
    lookup: Lookup = lambda field, prefix, limit: {}  # in the whole index


class BadValueError(ValueError):
    """Its message says what the qualifier takes."""


class NoDataError(Exception):
    """GitHub could answer this, and we cannot."""


class Values:
    """The values of one qualifier. By default they are the row's choices."""

    def __init__(self, field: Field, context: Context) -> None:
        self.field = field
        self.context = context

    def meaning(self, value: str) -> Node:
        """Raises `BadValueError` or `NoDataError`."""
        raise NotImplementedError

    def known(self) -> Sequence[str]:
        """The values among which to look for the one that a wrong value meant."""
        return self.field.choices

    def variants(self, value: str) -> list[str]:
        """Other ways to write a value that finds nothing, for advice to try."""
        return []

    def offers(self, typed: str, among: Lookup) -> Offers:
        """Completions of a value. `among` counts within the matches of the rest of the query."""
        return {value: None for value in self.known() if value.startswith(typed.lower())}

    def is_literal(self, value: str) -> bool:
        """Whether the value finds just those that hold it, so that a facet's count is its own."""
        return False

    def rivalry(self, name: str, meaning: Node) -> Hashable:
        """Repeats with equal answers are joined by OR, unless they `overlap`. None means AND."""
        return self.field.name if self.field.either else None

    def overlap(self, left: Node, right: Node) -> bool:
        return False

    def _choice(self, key: str) -> str:
        key = self.field.synonyms.get(key, key)
        if key not in self.field.choices:
            raise BadValueError(f"one of {', '.join(self.field.choices)}")
        return key


class Keywords(Values):
    """A whole value, or before a star the beginning of one."""

    field: KeywordField

    def meaning(self, value: str) -> Node:
        key = self.field.key(value.removesuffix("*"))
        return self._beginning(key) if value.endswith("*") else self._whole(key)

    def _whole(self, key: str) -> Node:
        return Keyword(self.field.name, self._choice(key) if self.field.choices else key)

    def _beginning(self, key: str) -> Node:
        choices = self.field.choices
        if choices and not any(choice.startswith(key) for choice in choices):
            key = self._choice(key)
        return Keyword(self.field.name, key, prefix=True)

    def known(self) -> Sequence[str]:
        return self.field.choices or list(self.context.lookup(self.field.name, "", _MOST_KNOWN))

    def offers(self, typed: str, among: Lookup) -> Offers:
        name, key = self.field.name, self.field.key(typed)
        found: Offers = {**among(name, key, MOST_OFFERS)}
        if self.field.facet and key and len(found) < MOST_OFFERS:
            # People type the telling part: vulkan for "module: vulkan", or a repository's own name.
            common = among(name, "", _SEARCHED_WITHIN)
            found |= {value: n for value, n in common.items() if key in self.field.key(value)}
        return found

    def is_literal(self, value: str) -> bool:
        return self.meaning(value) == Keyword(self.field.name, self.field.key(value))


class Beginnings(Keywords):
    """The beginning of a value, with or without a star."""

    def _whole(self, key: str) -> Node:
        return self._beginning(key)


class Links(Keywords):
    """Another pull request or an issue, by its number, owner/name#number or URL."""

    def _whole(self, key: str) -> Node:
        return Keyword(self.field.name, references.link_key(key))

    def known(self) -> Sequence[str]:
        return ()  # a number near the typed one is no help


class People(Keywords):
    """A login, a person's name or `@me`."""

    def meaning(self, value: str) -> Node:
        if value.endswith("*"):
            return super().meaning(value)
        return any_of(Keyword(self.field.name, login) for login in self.logins(value))

    def logins(self, value: str) -> list[str]:
        if value.lower() == "@me":
            if not self.context.me:
                raise BadValueError('a login; @me needs a line such as me = "amy" in config.toml')
            value = self.context.me
        key, lookup = fields.login_key(value), self.context.lookup
        named = [fields.login_key(login) for login in self._named(key + fields.NAME_END)]
        # One word that is somebody's login is that person, and not a namesake.
        if named and " " not in key:
            logins = lookup(self.field.name, key, _SEARCHED_WITHIN)
            named = [] if key in map(fields.login_key, logins) else named
        return [key, *named]

    def known(self) -> Sequence[str]:
        return [*super().known(), *self._named("").values()]

    def offers(self, typed: str, among: Lookup) -> Offers:
        found = super().offers(typed, among)
        if (key := plain_key(typed)) and len(found) < MOST_OFFERS:
            offered = set(map(fields.login_key, found))
            for login, name in self._named("").items():
                if f" {key}" in f" {plain_key(name)}" and fields.login_key(login) not in offered:
                    found[name] = None
        return found

    def is_literal(self, value: str) -> bool:
        """An indexed login stands for itself. A name may also be that of somebody with a login."""
        return super().is_literal(value) if " " in value else not value.endswith("*")

    def _named(self, prefix: str) -> dict[str, str]:
        """The logins of those whose name begins so, each with the name."""
        people = self.context.lookup("person", prefix, _MOST_KNOWN)
        return {login: name for name, _, login in (p.rpartition(fields.NAME_END) for p in people)}


class Speakers(People):
    """Someone who wrote the query's words, which `words.bound_to_speakers` fills in."""

    def meaning(self, value: str) -> Node:
        if not value.endswith("*"):
            return Said(tuple(self.logins(value)), Everything())
        logins = self.context.lookup(self.field.name, self.field.key(value[:-1]), _MOST_KNOWN)
        return Said(tuple(map(self.field.key, logins)), Everything())

    def is_literal(self, value: str) -> bool:
        return False


class Traits(Keywords):
    """What `is:` takes."""

    _NO_DATA = ("public", "private", "internal", "locked", "unlocked", "queued", "archived")
    _OPPOSITES = ({"open", "closed"}, {"merged", "unmerged"})
    _NESTED = ({"open", "draft"}, {"closed", "merged"})

    def _whole(self, key: str) -> Node:
        if key in self._NO_DATA:
            raise NoDataError
        return Nothing() if key == "issue" else super()._whole(key)

    def rivalry(self, name: str, meaning: Node) -> Hashable:
        """Opposites are rivals, as on GitHub. Under the name `state:`, so are all four states."""
        trait = meaning.value if isinstance(meaning, Keyword) else ""
        if name == "state" and trait in ("draft", "merged"):
            trait = "open"
        return next((frozenset(pair) for pair in self._OPPOSITES if trait in pair), None)

    def overlap(self, left: Node, right: Node) -> bool:
        return {node.value for node in (left, right) if isinstance(node, Keyword)} in self._NESTED


class Repositories(Keywords):
    """owner/name, the name alone, or a URL."""

    _AROUND_THE_NAME = re.compile(r"^https?://[^/]+/|(?:\.git)?/?$")

    def _whole(self, key: str) -> Node:
        return references.in_repository(self._AROUND_THE_NAME.sub("", key) if "://" in key else key)

    def _beginning(self, key: str) -> Node:
        by_name = Nothing() if "/" in key else references.in_repository(key + "*")
        return any_of([super()._beginning(key), by_name])


class Paths(Keywords):
    """A value with a slash starts at the root. One without is any folder's or file's name."""

    def meaning(self, value: str) -> Node:
        key = self.field.key(value).replace("\\", "/")
        path = key.removeprefix("./").strip("/")
        if path.count("*") > MAX_WILDCARDS:
            raise BadValueError(f"at most {MAX_WILDCARDS} stars")
        if "/" not in key:
            return Glob("path-name", path) if is_glob(path) else Keyword("path-name", path)
        if not is_glob(path):
            file = Nothing() if key.endswith("/") else Keyword("path", path)
            return any_of([file, Keyword("path", path and path + "/", prefix=True)])
        if not is_glob(stem := path.rstrip("*")):
            return Keyword("path", stem, prefix=True)
        return any_of([Glob("path", path), Glob("path", path + "/**")])

    def known(self) -> Sequence[str]:
        folders = self.context.lookup("folder", "", _MOST_KNOWN)
        return [*map(fields.folder_path, folders), *super().known()]

    def variants(self, value: str) -> list[str]:
        """The path may start below the root or, pasted from a terminal, above it."""
        names = value.replace("\\", "/").strip("/").split("/")[-MAX_WILDCARDS:]
        tails = ["/".join(names[start:]) for start in range(1, len(names) - 1)]
        return [*tails, f"**/{'/'.join(names)}"] if "/" in value or names[1:] else []

    def offers(self, typed: str, among: Lookup) -> Offers:
        """The changed folders that begin so, and lie no deeper."""
        folders = among("folder", fields.folder_prefix(typed), MOST_OFFERS)
        return {fields.folder_path(folder): count for folder, count in folders.items()}

    def is_literal(self, value: str) -> bool:
        return value.endswith("/") and not is_glob(value) and "\\" not in value


class Numbers(Values):
    """A number, a comparison or a range."""

    _FORM = "a whole number"

    def meaning(self, value: str) -> Node:
        try:
            return Range(self.field.name, *self._bounds(value))
        except ranges.ReversedError as turned:
            raise BadValueError(f"the lower end of a range first, as in {turned}") from None
        except ValueError:
            raise BadValueError(f"{self._FORM}, alone, after > or <, or as first..last") from None

    def _bounds(self, value: str) -> ranges.Bounds:
        return ranges.number_bounds(value)

    def variants(self, value: str) -> list[str]:
        """A range that is turned round, or that has a dash in place of the dots."""
        ends = re.fullmatch(r"(.+)\.\.(.+)|([0-9]+)-([0-9]+)", value)
        first, last = filter(None, ends.groups()) if ends else ("", "")
        return [f"{first}..{last}", f"{last}..{first}"] if ends else []

    def overlap(self, left: Node, right: Node) -> bool:
        """`created:2021 created:2021-04` is April."""
        assert isinstance(left, Range) and isinstance(right, Range)
        return max(left.low or 0, right.low or 0) <= min(left.high or 0, right.high or 0)


class Dates(Numbers):
    _FORM = "a year, month, day or instant"

    def _bounds(self, value: str) -> ranges.Bounds:
        return ranges.date_bounds(value, datetime.now(UTC).date())

    def variants(self, value: str) -> list[str]:
        """Also `7d` for a week ago, and the month or the year of a day that does not exist."""
        ago = re.fullmatch(r"([<>=]*)-?([0-9]+) ?([dwmy])[a-z]*", value.lower())
        if ago:
            return [f"{ago[1] or '>='}@today-{ago[2]}{ago[3]}"]
        period = re.fullmatch(r"([<>=]*)[0-9/.]*?([0-9]{4})(-[0-9]{1,2})?(?:-[0-9]+)?", value)
        wider = [period[1] + period[2] + month for month in (period[3] or "", "")] if period else []
        return [*super().variants(value), *wider]

    def known(self) -> Sequence[str]:
        return (">=@today-7d", ">=@today-1m", ">=@today-1y")


class Filled(Values):
    """The name of a field, which must hold something."""

    _NO_DATA = ("project", "type", "parent-issue", "sub-issue")
    _OFTEN_EMPTY = ("label", "area", "assignee", "milestone", "approved-by", "release", "body")

    def meaning(self, value: str) -> Node:
        key = plain_key(value)
        match fields.qualifier(self.field.synonyms.get(key, key)):
            case KeywordField(name):
                return Keyword(name, "", prefix=True)
            case NumberField(name, takes=takes):
                return Range(name, None if takes == "date" else 1)
            case fields.TextField(name):
                return Phrase(("",), (name,), prefix=True)
        if key in self._NO_DATA:
            raise NoDataError
        raise BadValueError("the name of a field, such as label, assignee, milestone or area")

    def known(self) -> Sequence[str]:
        return self._OFTEN_EMPTY


class Empty(Filled):
    """The name of a field, which must hold nothing."""

    def meaning(self, value: str) -> Node:
        return Not(super().meaning(value))


@dataclass
class Settings:
    """What holds for the whole query, wherever it stands."""

    sort: Sort | None = None
    inside: frozenset[str] = frozenset()  # the text fields that `in:` names
    outside: frozenset[str] = frozenset()  # and those that `-in:` does

    @property
    def text_fields(self) -> tuple[str, ...]:
        allowed = (self.inside or set(fields.ALL_TEXT)) - self.outside
        return tuple(name for name in fields.ALL_TEXT if name in allowed)


class Setting(Values):
    """A qualifier that is no filter."""

    def apply(self, value: str, negated: bool, settings: Settings) -> None:
        raise NotImplementedError


class Scopes(Setting):
    """The name of a text field, in the singular or the plural."""

    def apply(self, value: str, negated: bool, settings: Settings) -> None:
        key = plain_key(value)
        name = key if key in fields.ALL_TEXT else self._choice(key).removesuffix("s")
        if negated:
            settings.outside |= {name}
        else:
            settings.inside |= {name}


class Orders(Setting):
    _NO_DATA = ("reactions", "interactions", "author-date", "committer-date")

    def apply(self, value: str, negated: bool, settings: Settings) -> None:
        key = plain_key(value)
        key = self.field.synonyms.get(key, key)
        name = key.removesuffix("-asc").removesuffix("-desc")
        if name in ("relevance", "best-match"):
            settings.sort = Sort()
        elif isinstance(fields.qualifier(name), NumberField):
            settings.sort = Sort(name, ascending=key.endswith("-asc"))
        elif name.startswith(self._NO_DATA):
            raise NoDataError
        else:
            names = ", ".join(order for order in self.known() if not order.endswith("-asc"))
            raise BadValueError(f"one of {names}, with -asc or -desc if you like")

    def known(self) -> Sequence[str]:
        names = [field.name for field in fields.NUMBER_FIELDS]
        return ["relevance", *names, *(f"{name}-asc" for name in names)]


_TYPES: dict[fields.Takes, type[Values]] = {
    "words": Values,  # `prsearch.query.words` reads these
    "keyword": Keywords,
    "beginning": Beginnings,
    "link": Links,
    "person": People,
    "speaker": Speakers,
    "trait": Traits,
    "repository": Repositories,
    "path": Paths,
    "number": Numbers,
    "date": Dates,
    "filled field": Filled,
    "empty field": Empty,
    "text field": Scopes,
    "order": Orders,
}


def values_of(field: Field, context: Context) -> Values:
    return _TYPES[field.takes](field, context)


def is_setting(field: Field) -> bool:
    return issubclass(_TYPES[field.takes], Setting)
