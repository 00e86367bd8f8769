"""A clone's branches and tags, which merge brought in each commit, and which tag first holds it."""

import re
import sys
from collections.abc import Iterable

from prsearch.readers.git.command import Git
from prsearch.readers.git.project import Project, project_at

_USUAL_BRANCHES = ("main", "master", "trunk", "develop")
_PREFERRED_REMOTES = ("upstream", "origin")
_VERSION = re.compile(r"[0-9][._-][0-9]|^[vV][0-9]")
_FORMAT = "%(refname) %(objecttype) %(objectname) %(*objecttype) %(*objectname) %(symref) %(HEAD)"

Tag = tuple[str, str]  # its name and its commit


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

    def remote(self) -> tuple[str, Project] | None:
        """The first remote whose address names a repository."""
        projects = (
            (name, project_at(self._config[f"remote.{name}.url"])) for name in self._remotes
        )
        return next(((name, project) for name, project in projects if project), None)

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


class Graph:
    def __init__(self, rev_list: Iterable[str]) -> None:
        """`rev_list` has a time, a commit and its parents on each line, children first."""
        self.parents: dict[str, tuple[str, ...]] = {}
        self._times: dict[str, int] = {}
        for line in rev_list:
            time, commit, *parents = line.split()
            commit = sys.intern(commit)
            self.parents[commit] = tuple(map(sys.intern, parents))
            self._times[commit] = int(time)

    def merges(self, tip: str) -> dict[str, str | None]:
        """Each commit that `tip` holds, with the merge whose branch it is on, if any.

        Parents come before their children, and a branch comes just before its merge.
        """
        done: dict[str, str | None] = {}
        stack: list[tuple[str, str | None, bool]] = [(tip, None, False)]
        while stack:
            commit, merge, parents_are_done = stack.pop()
            if parents_are_done:
                done[commit] = merge
            elif commit not in done:
                parents = self.parents[commit]
                stack.append((commit, merge, True))
                stack += [(parent, commit, False) for parent in reversed(parents[1:])]
                stack += [(parent, merge, False) for parent in parents[:1]]
        return done

    def series(self, tip: str, seconds: int) -> dict[str, tuple[str, int]]:
        """Find the runs of plain commits on the main line that are at most `seconds` apart.

        Each commit of a run but its last gets that last one, and how far before it it is.
        """
        series: dict[str, tuple[str, int]] = {}
        child = tip
        while parents := self.parents[child]:
            parent = parents[0]
            is_plain = len(parents) == len(self.parents[parent]) == 1
            if is_plain and 0 <= self._times[child] - self._times[parent] <= seconds:
                end, place = series.get(child, (child, 0))
                series[parent] = end, place + 1
            child = parent
        return series

    def imported(self, merges: dict[str, str | None]) -> set[str]:
        """The commits of histories that were merged in whole, as by `git subtree`."""
        imported: set[str] = set()
        for commit, merge in merges.items():
            parents = self.parents[commit]
            if merge and (not parents or parents[0] in imported):
                imported.add(commit)
        return imported

    def oldest_first(self, tags: Iterable[Tag]) -> list[Tag]:
        """By the age of their commits. On one commit, `v2.0` goes before `v2.0-rc3`."""
        position = {commit: index for index, commit in enumerate(self.parents)}
        return sorted(tags, key=lambda tag: (-position[tag[1]], len(tag[0]), tag[0]))

    def releases(self, tags: Iterable[Tag]) -> dict[str, str]:
        """For each commit, the first of `tags` that holds it."""
        releases: dict[str, str] = {}
        for name, tagged in tags:
            stack = [tagged]
            while stack:
                commit = stack.pop()
                if commit not in releases:
                    releases[commit] = name
                    stack += self.parents[commit]
        return releases
