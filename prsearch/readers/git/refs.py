"""A clone's remotes, default branch and tags."""

import re

from prsearch.readers.git.command import Git
from prsearch.readers.git.graph import Tag
from prsearch.readers.git.home import Home, of_remote

_USUAL_BRANCHES = ("main", "master", "trunk", "develop")
_PREFERRED_REMOTES = ("upstream", "origin")
_VERSION = re.compile(r"[0-9][._-][0-9]|^[vV][0-9]")
_FORMAT = "%(refname) %(objecttype) %(objectname) %(*objecttype) %(*objectname) %(symref) %(HEAD)"


class Refs:
    def __init__(self, git: Git) -> None:
        self._commits: dict[str, str] = {}
        self._aliases: dict[str, str] = {}
        self._checked_out = ""
        for line in git.lines("for-each-ref", f"--format={_FORMAT}"):
            name, kind, sha, tagged_kind, tagged, alias, current = line.split(" ", 6)
            if "commit" in (kind, tagged_kind):
                self._commits[name] = tagged or sha
            if alias:
                self._aliases[name] = alias
            if current == "*":
                self._checked_out = name.removeprefix("refs/heads/")
        self._config = dict(
            entry.partition("\n")[::2] for entry in git.fields("config", "--list", "-z")
        )
        urls = (re.fullmatch(r"remote\.(.+)\.url", key) for key in self._config)
        names = [url[1] for url in urls if url]
        self._remotes = [name for name in _PREFERRED_REMOTES if name in names]
        self._remotes += [name for name in names if name not in _PREFERRED_REMOTES]

    def remote(self) -> tuple[str, Home] | None:
        """The first remote whose address names a repository."""
        homes = ((name, of_remote(self._config[f"remote.{name}.url"])) for name in self._remotes)
        return next(((name, home) for name, home in homes if home), None)

    def has_trees(self) -> bool:
        filters = (v for key, v in self._config.items() if key.endswith(".partialclonefilter"))
        return not any("tree:" in value or "object:" in value for value in filters)

    def tip(self) -> str | None:
        """The last commit of the default branch, as the remote has it."""
        # A remote that was added by hand has no HEAD, but is likely to share its name with one.
        defaults = [
            self._aliases[head].removeprefix(f"refs/remotes/{remote}/")
            for remote in self._remotes
            if (head := f"refs/remotes/{remote}/HEAD") in self._aliases
        ]
        candidates = [
            f"refs/remotes/{remote}/{branch}"
            for remote in self._remotes
            for branch in ("HEAD", *defaults, *_USUAL_BRANCHES)
        ]
        own = self._checked_out
        is_default = own in _USUAL_BRANCHES or self._config.get("core.bare") == "true"
        branches = (own,) * is_default + _USUAL_BRANCHES + (own,)
        candidates += [f"refs/heads/{branch}" for branch in branches]
        return next((self._commits[name] for name in candidates if name in self._commits), None)

    def tags(self) -> list[Tag]:
        """Where some tags are versions, the others are bookmarks, as of a CI system."""
        tags = [
            (name.removeprefix("refs/tags/"), commit)
            for name, commit in self._commits.items()
            if name.startswith("refs/tags/")
        ]
        return [tag for tag in tags if _VERSION.search(tag[0])] or tags
