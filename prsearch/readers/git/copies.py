"""Find the commits on release branches that are cherry-picks of others."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

from prsearch.model import SHA_DIGITS
from prsearch.readers.git.command import Git
from prsearch.readers.git.commits import GitCommit
from prsearch.readers.git.diffs import patches
from prsearch.readers.git.graph import Graph

REACH_SECONDS = 365 * 24 * 3600  # how much older an original may be, unless its copy names it
MAX_COMPARED = 3  # of the earlier commits that change the same files, the latest so many
MAX_FILES = 100  # a larger patch is not compared

_PICKED = re.compile(r"(?:cherry[- ]picked from commit|^Rebased-From:) ([0-9a-f]{12,})", re.M)
_CHANGED_LINE = re.compile(rb"\n[-+].*")
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{12,})")


class _Seen(NamedTuple):
    authorship: int  # a cherry-pick keeps the author, the time of writing and the subject
    paths: int | None
    picked: str | None
    reverts: str | None


class CopyFinder:
    """It is shown commits as they are read, and keeps a few numbers of each."""

    def __init__(self, git: Git, graph: Graph, aside: Collection[str]) -> None:
        """`aside` are the commits that the default branch lacks."""
        self._git = git
        self._graph = graph
        self._aside = aside
        self._seen: dict[str, _Seen] = {}

    def watching(self, commits: Iterable[GitCommit]) -> Iterator[GitCommit]:
        for commit in commits:
            is_aside, files = commit.sha in self._aside, commit.files
            picked = _PICKED.findall(commit.message) if is_aside else []
            reverts = _REVERTS.search(commit.message) if is_aside else None
            subject = commit.message.partition("\n")[0]
            self._seen[commit.sha] = _Seen(
                authorship=hash((commit.authors[0], commit.written, subject)),
                paths=hash(files) if files and len(files) <= MAX_FILES else None,
                picked=picked[0][:SHA_DIGITS] if picked else None,
                reverts=reverts[1][:SHA_DIGITS] if reverts else None,
            )
            yield commit

    def unseen(self, new: Collection[str]) -> list[str]:
        """The commits that it has yet to see, of those that the new ones may be copies of."""
        times = self._graph.times
        floor = min((times[sha] for sha in new), default=None)
        if floor is None:
            return []
        recent = (sha for sha, time in times.items() if time >= floor - REACH_SECONDS)
        return [sha for sha in recent if sha not in self._seen and sha not in self._aside]

    def reverts(self, new: Iterable[str]) -> dict[str, str]:
        return {undone: sha[:SHA_DIGITS] for sha in new if (undone := self._seen[sha].reverts)}

    def copies(self, new: Iterable[str], *, has_blobs: bool) -> dict[str, str]:
        """Each of the new commits that is a copy, with its original on the default branch."""
        by_author = defaultdict[int, list[str]](list)
        by_paths = defaultdict[int | None, list[str]](list)
        for sha in self._graph.parents:  # newest first
            if sha in self._seen and sha not in self._aside:
                by_author[self._seen[sha].authorship].append(sha)
                by_paths[self._seen[sha].paths].append(sha)
        found, alike = {}, {}
        for sha in new:
            seen = self._seen[sha]
            if original := seen.picked or next(self._before(sha, by_author[seen.authorship]), None):
                found[sha] = original
            # A merge of cherry-picks is told by them, since they come before it.
            elif has_blobs and seen.paths is not None and self._merged(sha) not in found:
                alike[sha] = [*islice(self._before(sha, by_paths[seen.paths]), MAX_COMPARED)]
        found |= self._with_equal_patches({sha: others for sha, others in alike.items() if others})
        return {sha[:SHA_DIGITS]: original[:SHA_DIGITS] for sha, original in found.items()}

    def _before(self, sha: str, others: Iterable[str]) -> Iterator[str]:
        times = self._graph.times
        return (other for other in others if 0 <= times[sha] - times[other] <= REACH_SECONDS)

    def _merged(self, sha: str) -> str:
        return "".join(self._graph.parents[sha][1:2])

    def _with_equal_patches(self, alike: Mapping[str, list[str]]) -> dict[str, str]:
        compared = list(dict.fromkeys(chain(alike, *alike.values())))
        changes = {
            sha: hash(b"".join(b"".join(lines).split()))  # white space may differ
            for sha, patch in (patches(self._git, compared) if compared else ())
            if isinstance(patch, bytes) and (lines := _CHANGED_LINE.findall(patch))
        }
        return {
            sha: other
            for sha, others in alike.items()
            for other in others
            if sha in changes and changes[sha] == changes.get(other)
        }
