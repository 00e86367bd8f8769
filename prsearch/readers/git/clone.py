"""A clone, read through the git command."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

import msgspec

from prsearch.errors import InputError
from prsearch.model import Problem, Record
from prsearch.readers.dates import parse_date
from prsearch.readers.git.branches import MainLine
from prsearch.readers.git.command import Git
from prsearch.readers.git.commits import GitCommit, git_user, message_text, with_co_authors
from prsearch.readers.git.graph import Graph, Refs, Tag
from prsearch.readers.git.project import (
    SAMPLED_COMMITS,
    Project,
    has_bare_numbers,
    project_named_in,
)
from prsearch.readers.git.records import SERIES_SECONDS
from prsearch.readers.limits import MAX_MESSAGE_CHARACTERS

# An empty field opens each commit, and its paths follow the last field. Capitals apply .mailmap.
_FORMAT = "%x00%H%x00%aN%x00%aE%x00%an%x00%ae%x00%cN%x00%cE%x00%cn%x00%ce%x00%ct%x00%B"
_WITH_PATHS = ("diff-tree", "--always", "-r", "-z", "--name-only", f"--format={_FORMAT}")
_WITHOUT_PATHS = ("rev-list", "--no-walk=unsorted", f"--format={_FORMAT}%x00%x00")
_NEWEST_MESSAGES = ("rev-list", "--stdin", f"--max-count={SAMPLED_COMMITS}", "--format=%x00%B%x00")
_GRAPH = ("rev-list", "--timestamp", "--parents", "--date-order", "--stdin")


class CloneRead(NamedTuple):
    cursor: str
    complete: bool  # if not, a record replaces the stored ones that have its `landing.sha`
    records: Iterator[Record | Problem]


class _Cursor(msgspec.Struct, frozen=True):
    """The state of the clone at a read, from which the next read tells what is new."""

    project: Project
    mailmap: str  # a digest of it, or empty
    tip: str
    commits: int  # a shallow clone may be deepened under the same tip
    tags: list[Tag]


def is_clone(folder: Path) -> bool:
    """Whether `folder` is the root of a clone, a worktree or a bare repository."""
    try:
        inner = folder / ".git"
        return inner.is_file() or _is_git_folder(inner) or _is_git_folder(folder)
    except OSError:
        return False


def _is_git_folder(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir()


class Clone:
    def __init__(self, folder: Path, repo: str | None = None) -> None:
        self._git = Git(folder)
        self._repo = repo

    def read(self, cursor: str | None = None) -> CloneRead:
        """What is new or changed since `cursor`, or else everything."""
        refs = Refs(self._git)
        tip = refs.tip() or self._detached_head()
        if tip is None:
            return CloneRead("", True, iter(()))
        tags = refs.tags()
        graph = Graph(self._git.lines(*_GRAPH, stdin=[tip, *(commit for _, commit in tags)]))
        merges = graph.merges(tip)
        messages = list(islice(self._git.fields(*_NEWEST_MESSAGES, stdin=[tip]), 1, None, 2))
        project = self._project(refs, messages)._replace(bare_numbers=has_bare_numbers(messages))
        now = _Cursor(project, self._mailmap(tip), tip, len(merges), graph.oldest_first(tags))
        releases, series = graph.releases(now.tags), graph.series(tip, SERIES_SECONDS)
        changed = _changed_since(_decoded(cursor), now, graph, merges, releases)
        wanted = merges if changed is None else _with_branches(changed, merges, series)
        commits = self._commits(wanted, graph, now, with_files=refs.has_trees())
        main_line = MainLine(self._git, project, merges, releases, series, graph.imported(merges))
        return CloneRead(
            cursor=msgspec.json.encode(now).decode(),
            complete=changed is None,
            records=main_line.records(commits),
        )

    def _mailmap(self, tip: str) -> str:
        try:
            lines = list(self._git.lines("cat-file", "blob", f"{tip}:.mailmap"))
        except InputError:  # there is none, or a partial clone has not fetched it
            return ""
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()

    def _detached_head(self) -> str | None:
        """A CI system's checkout may have no branch at all."""
        return "".join(self._git.lines("rev-list", "-1", "--ignore-missing", "HEAD", "--")) or None

    def _project(self, refs: Refs, messages: list[str]) -> Project:
        name, remote = refs.remote() or ("", None)
        if remote and self._repo and _short_name(self._repo) == _short_name(remote.repo):
            return remote._replace(repo=self._repo)
        if remote and name == "upstream":
            return remote
        named = project_named_in(messages, None if remote else self._repo)
        if not remote:
            return named
        # The remote may be the user's fork, which has the name but not the owner.
        if _short_name(named.repo) != _short_name(remote.repo):
            return remote
        is_fork = (named.repo or "").lower() != (remote.repo or "").lower()
        return named if is_fork else remote._replace(forge=remote.forge or named.forge)

    def _commits(
        self, shas: Iterable[str], graph: Graph, state: _Cursor, with_files: bool
    ) -> Iterator[GitCommit]:
        if with_files:
            # Naming the first parent makes a merge list all that its branch changed.
            asked = [" ".join((sha, *graph.parents[sha][:1])) for sha in shas]
        else:
            asked = list(shas)
        if not asked:
            return
        command = _WITH_PATHS if with_files else _WITHOUT_PATHS
        mailmap = f"mailmap.blob={state.tip}:.mailmap" if state.mailmap else "mailmap.blob="
        options = ("-c", mailmap, *command, "--stdin", "--encoding=UTF-8")
        fields = self._git.fields(*options, stdin=asked)
        for sha in filter(graph.parents.__contains__, fields):
            author, committer = git_user(*islice(fields, 4)), git_user(*islice(fields, 4))
            time, message = islice(fields, 2)
            paths = [path.removeprefix("\n") for path in takewhile(bool, fields)]
            parents = graph.parents[sha]
            yield GitCommit(
                sha=sha,
                parents=parents,
                authors=with_co_authors(author, message),
                committer=committer,
                time=parse_date(time),
                message=message_text(message),
                files=tuple(paths) if with_files and parents else None,
                message_is_cut=len(message) > MAX_MESSAGE_CHARACTERS,
            )


def _short_name(repo: str | None) -> str:
    return (repo or "").rpartition("/")[2].lower()


def _decoded(cursor: str | None) -> _Cursor | None:
    try:
        return msgspec.json.decode(cursor or "", type=_Cursor)
    except msgspec.DecodeError:
        return None


def _changed_since(
    old: _Cursor | None,
    now: _Cursor,
    graph: Graph,
    merges: dict[str, str | None],
    releases: dict[str, str],
) -> set[str] | None:
    """The commits that are new or in another release. None when all must be read afresh."""
    if not old or (old.project, old.mailmap) != (now.project, now.mailmap):
        return None
    if old.tip not in merges or merges[old.tip]:
        return None
    # The order of `merges` puts all that the old tip holds first.
    order = list(merges)
    if order.index(old.tip) + 1 != old.commits:
        return None
    changed = set(order[old.commits :])
    if old.tags != now.tags:
        if any(commit not in graph.parents for _, commit in old.tags):
            return None
        before = graph.releases(old.tags)
        changed.update(commit for commit in order if before.get(commit) != releases.get(commit))
    return changed


def _with_branches(
    changed: set[str], merges: dict[str, str | None], series: dict[str, tuple[str, int]]
) -> list[str]:
    """The changed commits, and all that reached the main line together with one of them."""
    arrival: dict[str, str] = {}
    for commit, merge in reversed(merges.items()):
        arrival[commit] = arrival[merge] if merge else series.get(commit, (commit,))[0]
    wanted = {arrival[commit] for commit in changed}
    return [commit for commit in merges if arrival[commit] in wanted]
