"""Work out a pull request's areas from its title, its labels and the paths that it changes."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

import msgspec

from prsearch.assemble.titles import leading_names
from prsearch.cleaning.names import Names, applies_to
from prsearch.config.areas import AreaRule, AreasConfig
from prsearch.fields import area_key
from prsearch.model import Record
from prsearch.text.globs import compile_glob, is_glob

# A change that sweeps the whole tree is not about each folder that it touches.
MIN_SHARE_OF_FILES = 0.1

_NO_NAME = re.compile(
    r"""(?x)
      [\W\d_]*+ | [a-z]                                 # no word at all
    | (?:v|rc|release-?|backport-?)?\d++(?:\.[\dx]++)*+(?:-?(?:rc|alpha|beta)\d*+|-backports?)?
    | (?:part|step|phase|take|try|attempt|pr|patch|diff|reland|stack|round|issue|bug|gh|bpo|[dt])
        -?\#?\d++(?:-of-\d++)?
    | \d++-of-\w++ | \#.*+
    | [a-z][a-z0-9]++-\d{3,}+                           # a ticket
    """
)


@cache
def shipped_rules() -> AreasConfig:
    text = (files("prsearch.assemble") / "areas.toml").read_text("utf-8")
    return msgspec.convert(tomllib.loads(text), AreasConfig)


class _Signs:
    """One rule, ready to match."""

    def __init__(self, rule: AreaRule) -> None:
        self.area = area_key(rule.area)
        words = "|".join(re.escape(word.casefold()) for word in rule.words) or "(?!)"
        self._words = re.compile(rf"(?<![a-z0-9])(?:{words})(?![a-z0-9])")
        self._labels = Names(rule.labels) if rule.labels else None
        globs = (compile_glob(glob).pattern for path in rule.paths for glob in _globs(path))
        self._paths = re.compile("|".join(globs)) if rule.paths else None

    def fit(self, title: str, labels: Sequence[str], paths: Sequence[str]) -> bool:
        if self._words.search(title):
            return True
        if self._labels and any(label in self._labels for label in labels):
            return True
        if not self._paths or not paths:
            return False
        return len(list(filter(self._paths.match, paths))) >= MIN_SHARE_OF_FILES * len(paths)


def _globs(path: str) -> list[str]:
    """As for the `path:` qualifier: a name without a slash may be in any folder."""
    glob = path.strip("/") if "/" in path else f"**/{path}"
    if is_glob(path) and not path.endswith("/"):
        return [glob]
    return [glob, f"{glob}/**"]


class _RepoRules:
    """The rules that hold in one repository."""

    def __init__(self, rules: Sequence[AreaRule], repo: str | None) -> None:
        here = [rule for rule in rules if applies_to(rule.repos, repo)]
        self.signs = [_Signs(rule) for rule in here]
        self.aliases = {area_key(name): area_key(r.area) for r in here for name in r.aliases}
        # A page that names no repository may well be from a project that the rules know.
        repos = [repo] if repo else [name for rule in rules for name in rule.repos]
        self.own_names = {area_key(part) for name in repos for part in name.split("/")}


class Areas:
    def __init__(self, config: AreasConfig) -> None:
        shipped = shipped_rules()
        rules = (*(shipped.rules if config.shipped_rules else ()), *config.rules)
        self._rules_for = cache(lambda repo: _RepoRules(rules, repo))
        self._no_area = Names(map(area_key, shipped.ignore))
        self._unwanted = Names(map(area_key, config.ignore))
        families = (*shipped.label_families, *config.label_families)
        names = "|".join(re.escape(family.rstrip(":/- ")) for family in families)
        self._family = re.compile(rf"\W*+(?:{names}) ?(?:::?|/|-) ?(.+)", re.IGNORECASE)

    def of(self, record: Record) -> tuple[str, ...]:
        rules = self._rules_for(record.repo)
        title, labels = record.title or "", record.labels or ()
        areas = [*map(area_key, record.areas or ())]
        for name in map(area_key, self._names(title, labels)):
            if name in rules.aliases:
                areas.append(rules.aliases[name])
            elif not (name in rules.own_names or name in self._no_area or _NO_NAME.fullmatch(name)):
                areas.append(name)
        title, paths = title.casefold(), record.files or ()
        areas += (signs.area for signs in rules.signs if signs.fit(title, labels, paths))
        return tuple(area for area in dict.fromkeys(areas) if area not in self._unwanted)

    def _names(self, title: str, labels: Sequence[str]) -> Iterator[str]:
        yield from (name.strip("`'\"*.") for name in leading_names(title))
        for label in labels:
            if member := self._family.match(label):
                yield member[1]
