"""Work out a pull request's areas from its title, its labels and the paths that it changes."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files

import msgspec

from prsearch.assemble.titles import leading_names
from prsearch.cleaning.names import Names, applies_to
from prsearch.config.areas import AreaRule, AreasConfig
from prsearch.fields import area_key
from prsearch.model import Record
from prsearch.text.globs import compile_glob

# A change that sweeps the whole tree is not about each folder that it touches.
MIN_SHARE_OF_FILES = 0.1
REMEMBERED_PATHS = 20_000

_NO_NAME = re.compile(
    r"""(?x)
      [\W\d_]*+ | [kmnx]                                # no word, or the end of "3/n"
    | [\u3000-\u9fff]{7,}+                              # a phrase in a script without spaces
    | (?:v|rc|(?:release|backport)[/-]?)?\d++(?:\.[\dx]++)*+(?:-?(?:rc|alpha|beta)\d*+)?
    | [\dx.]++-backports?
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


class _RepoRules:
    """The rules that hold in one repository, ready to match."""

    def __init__(self, rules: Sequence[AreaRule], repo: str | None) -> None:
        here = [(area_key(rule.area), rule) for rule in rules if applies_to(rule.repos, repo)]
        self.aliases = {area_key(name): area for area, rule in here for name in rule.aliases}
        # A page that names no repository may well be from a project that the rules know.
        repos = [repo] if repo else [name for rule in rules for name in rule.repos]
        self.own_names = {area_key(part) for name in repos for part in name.split("/")}
        self._words = [(area, word.casefold()) for area, rule in here for word in rule.words]
        self._labels = [(area, Names(rule.labels)) for area, rule in here if rule.labels]
        self._paths = [(area, _any_of(rule.paths)) for area, rule in here if rule.paths]
        self._of_path = lru_cache(REMEMBERED_PATHS)(self._match_path)

    def areas(self, title: str, labels: Sequence[str], paths: Sequence[str]) -> list[str]:
        title = title.casefold()
        found = [area for area, word in self._words if word in title and _has_word(title, word)]
        found += (area for area, names in self._labels for label in labels if label in names)
        if self._paths and (touched := [area for path in paths for area in self._of_path(path)]):
            enough = MIN_SHARE_OF_FILES * len(paths)
            found += (area for area, count in Counter(touched).items() if count >= enough)
        return found

    def _match_path(self, path: str) -> list[str]:
        return [area for area, pattern in self._paths if pattern.match(path)]


def _has_word(title: str, word: str) -> bool:
    return re.search(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", title) is not None


def _any_of(paths: Sequence[str]) -> re.Pattern[str]:
    """As for the `path:` qualifier, a name without a slash may be in any folder."""
    globs = [path.strip("/") if "/" in path else f"**/{path}" for path in paths]
    folders = [f"{glob}/**" for glob in globs]
    return re.compile("|".join(compile_glob(glob).pattern for glob in (*globs, *folders)))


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
            if not (name in rules.own_names or name in self._no_area or _NO_NAME.fullmatch(name)):
                areas.append(name)
        areas += rules.areas(title, labels, record.files or ())
        return tuple(area for area in dict.fromkeys(areas) if area not in self._unwanted)

    def _names(self, title: str, labels: Sequence[str]) -> Iterator[str]:
        yield from (name.strip("`'\"*.") for name in leading_names(title))
        for label in labels:
            if member := self._family.match(label):
                yield member[1]
