"""The shape of a history: which merge brought in each commit, and which tag first holds it."""

import sys
from collections.abc import Iterable

Tag = tuple[str, str]  # its name and its commit


class Graph:
    def __init__(self, rev_list: Iterable[str]) -> None:
        """`rev_list` has a commit and its parents on each line, children first."""
        rows = (tuple(map(sys.intern, line.split())) for line in rev_list)
        self.parents = {row[0]: row[1:] for row in rows}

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
