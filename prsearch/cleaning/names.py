"""Lists of account, repository, label and area names, in which `*` stands for any text."""

import fnmatch
import re
from collections.abc import Iterable


class Names:
    """A set of names that ignores case."""

    def __init__(self, patterns: Iterable[str]) -> None:
        folded = {pattern.casefold() for pattern in patterns}
        self._plain = {name for name in folded if "*" not in name}
        # Brackets are part of names such as "x[bot]", and no character class.
        globs = [fnmatch.translate(name.replace("[", "[[]")) for name in folded - self._plain]
        self._globs = re.compile("|".join(globs) or "(?!)")

    def __contains__(self, name: str) -> bool:
        name = name.casefold()
        return name in self._plain or self._globs.match(name) is not None


def applies_to(repos: tuple[str, ...], repo: str | None) -> bool:
    """Whether a rule that is limited to `repos` holds in `repo`. No limit means everywhere."""
    return not repos or (repo is not None and repo in Names(repos))
