"""Work out a pull request's areas from its title, its labels and the paths that it changes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path

from prsearch.assemble.titles import leading_names
from prsearch.cleaning.names import Names, applies_to
from prsearch.config.areas import AreaRule, AreasConfig
from prsearch.config.rules import read_shipped
from prsearch.fields import area_key, plain_key
from prsearch.model import Record
from prsearch.text.globs import compile_glob

# A change that sweeps the whole tree is not about each folder that it touches.
MIN_SHARE_OF_FILES = 0.1
REMEMBERED = 20_000  # paths, and names

_NO_NAME = re.compile(
    r"""(?x)
      [\W\d_]*+ | [kmnx] | \d++/[kmnx]                  # no word, or a counter such as "3/n"
    | [\u3000-\u9fff]{7,}+                              # a phrase in a script without spaces
    | (?:v|rc|(?:release|backport|milestone)[/-]?)?\d++(?:\.[\dx]++)*+(?:-?(?:rc|alpha|beta)\d*+)?
    | [\dx.]++-(?:backports?|release)
    | (?:part|step|phase|take|try|attempt|pr|patch|diff|reland|stack|round|issue|bug|gh|bpo|[dt])
        -?\#?\d++(?:-of-\d++)?
    | \d++-of-\w++ | \#.*+
    | [a-z][a-z0-9]++-\d{3,}+                           # a ticket
    """
)


@cache
def shipped_rules() -> AreasConfig:
    return read_shipped(Path(__file__).with_name("areas.toml"), AreasConfig)


class Areas:
    def __init__(self, config: AreasConfig) -> None:
        shipped = shipped_rules()
        rules = (*(shipped.rules if config.shipped_rules else ()), *config.rules)
        no_area = Names(map(_area_name, shipped.ignore))
        self._rules_for = cache(lambda repo: _RepoRules(rules, repo, no_area))
        self._unwanted = Names(map(_area_name, config.ignore))
        families = (*shipped.label_families, *config.label_families)
        names = "|".join(re.escape(family.rstrip(":/- ")) for family in families)
        self._family = re.compile(rf"\W*+(?:{names}) ?(?:::?|/|-) ?(.+)", re.IGNORECASE)

    def of(self, record: Record) -> tuple[str, ...]:
        """Each area once, as it was first spelt. The first is the one that it is filed under."""
        rules = self._rules_for(record.repo)
        title, labels = record.title or "", record.labels or ()
        areas = [*map(_area_name, record.areas or ())]
        for name in self._names(title, labels):
            areas += rules.named(name)
        areas += rules.shown_by(title, labels, record.files or ())
        spellings: dict[str, str] = {}
        for area in areas:
            if area not in self._unwanted:
                spellings.setdefault(_key(area), area)
        return tuple(spellings.values())

    def _names(self, title: str, labels: Sequence[str]) -> Iterator[str]:
        yield from leading_names(title)
        for label in labels:
            if member := self._family.match(label):
                yield member[1]


class _RepoRules:
    """The rules that hold in one repository, ready to match."""

    def __init__(self, rules: Sequence[AreaRule], repo: str | None, no_area: Names) -> None:
        here = [(_area_name(rule.area), rule) for rule in rules if applies_to(rule.repos, repo)]
        self._no_area = no_area
        self._aliases = {
            _key(name): area for area, rule in here for name in (*rule.words, *rule.aliases)
        }
        # A page that names no repository may well be from a project that the rules know.
        repos = [repo] if repo else [name for rule in rules for name in rule.repos]
        self._own_names = {_area_name(part) for name in repos for part in name.split("/")}
        self._words = [(area, word.casefold()) for area, rule in here for word in rule.words]
        self._labels = [(area, Names(rule.labels)) for area, rule in here if rule.labels]
        self._paths = [(area, _any_of(rule.paths)) for area, rule in here if rule.paths]
        self.named = lru_cache(REMEMBERED)(self._named)
        self._holding = lru_cache(REMEMBERED)(self._match_path)

    def shown_by(self, title: str, labels: Sequence[str], paths: Sequence[str]) -> list[str]:
        """The areas whose rules fit a word of the title, a label or enough of the paths."""
        title = title.casefold()
        found = [area for area, word in self._words if word in title and _has_word(title, word)]
        found += (area for area, names in self._labels for label in labels if label in names)
        if self._paths and (touched := [area for path in paths for area in self._holding(path)]):
            enough = MIN_SHARE_OF_FILES * len(paths)
            found += (area for area, count in Counter(touched).items() if count >= enough)
        return found

    def _named(self, written: str) -> list[str]:
        """The areas of a tag, a prefix or a label: a rule's name for it, and then its own."""
        name = _area_name(written.strip("`'\"*."))
        areas = [self._aliases[_key(name)]] if _key(name) in self._aliases else []
        if name in self._own_names or name in self._no_area or _NO_NAME.fullmatch(name):
            return areas
        return [*areas, name]

    def _match_path(self, path: str) -> list[str]:
        return [area for area, pattern in self._paths if pattern.match(path)]


_key = lru_cache(REMEMBERED)(area_key)


def _area_name(text: str) -> str:
    return plain_key(text).replace(" ", "-")


def _has_word(title: str, word: str) -> bool:
    return re.search(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", title) is not None


def _any_of(paths: Sequence[str]) -> re.Pattern[str]:
    """As for the `path:` qualifier, a name without a slash may be in any folder."""
    globs = [path.strip("/") if "/" in path else f"**/{path}" for path in paths]
    folders = [f"{glob}/**" for glob in globs]
    return re.compile("|".join(compile_glob(glob).pattern for glob in (*globs, *folders)))
