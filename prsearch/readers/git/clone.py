"""A clone, read through the git command."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

import msgspec

from prsearch.model import Problem, Record, Skipped
from prsearch.readers.dates import parse_date
from prsearch.readers.git import records
from prsearch.readers.git.command import Git
from prsearch.readers.git.commits import GitCommit, author_of, message_text, person
from prsearch.readers.git.graph import Graph, Refs, Tag
from prsearch.readers.git.project import SAMPLED_COMMITS, Project, project_named_in
from prsearch.readers.limits import MAX_BRANCH_COMMITS, MAX_MESSAGE_CHARACTERS

# An empty field opens each commit, and its paths follow the last field.
_FORMAT = "%x00%H%x00%an%x00%ae%x00%cn%x00%ce%x00%ct%x00%B"
_WITH_PATHS = ("diff-tree", "--always", "-r", "-z", "--name-only", f"--format={_FORMAT}")
_WITHOUT_PATHS = ("rev-list", "--no-walk=unsorted", f"--format={_FORMAT}%x00%x00")
_NEWEST_MESSAGES = ("rev-list", "--stdin", f"--max-count={SAMPLED_COMMITS}", "--format=%x00%B%x00")


class CloneRead(NamedTuple):
    cursor: str
    complete: bool  # if not, a record replaces the stored ones that have its `landing.sha`
    records: Iterator[Record | Problem | Skipped]


class _Cursor(msgspec.Struct, frozen=True):
    """The state of the clone at a read, from which the next read tells what is new."""

    project: Project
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
        starts = [tip, *(commit for _, commit in tags)]
        graph = Graph(
            self._git.lines("rev-list", "--parents", "--date-order", "--stdin", stdin=starts)
        )
        merges = graph.merges(tip)
        now = _Cursor(self._project(refs, tip), tip, len(merges), graph.oldest_first(tags))
        releases = graph.releases(now.tags)
        changed = _changed_since(_decoded(cursor), now, graph, merges, releases)
        wanted = merges if changed is None else _with_branches(changed, merges)
        commits = self._commits(wanted, graph, with_files=refs.has_trees())
        return CloneRead(
            cursor=msgspec.json.encode(now).decode(),
            complete=changed is None,
            records=_records(commits, now.project, merges, releases, graph.imported(merges)),
        )

    def _detached_head(self) -> str | None:
        """A CI system's checkout may have no branch at all."""
        return "".join(self._git.lines("rev-list", "-1", "--ignore-missing", "HEAD", "--")) or None

    def _project(self, refs: Refs, tip: str) -> Project:
        name, remote = refs.remote() or ("", None)
        if remote and self._repo and _short_name(self._repo) == _short_name(remote.repo):
            return remote._replace(repo=self._repo)
        if remote and name == "upstream":
            return remote
        newest = self._git.fields(*_NEWEST_MESSAGES, stdin=[tip])
        named = project_named_in(islice(newest, 1, None, 2), None if remote else self._repo)
        if not remote:
            return named
        # The remote may be the user's fork, which has the name but not the owner.
        if _short_name(named.repo) != _short_name(remote.repo):
            return remote
        is_fork = (named.repo or "").lower() != (remote.repo or "").lower()
        return named if is_fork else remote._replace(forge=remote.forge or named.forge)

    def _commits(self, shas: Iterable[str], graph: Graph, with_files: bool) -> Iterator[GitCommit]:
        if with_files:
            # Naming the first parent makes a merge list all that its branch changed.
            asked = [" ".join((sha, *graph.parents[sha][:1])) for sha in shas]
        else:
            asked = list(shas)
        if not asked:
            return
        command = _WITH_PATHS if with_files else _WITHOUT_PATHS
        fields = self._git.fields(*command, "--stdin", "--encoding=UTF-8", stdin=asked)
        for sha in filter(graph.parents.__contains__, fields):
            author, author_address, committer, committer_address, time, message = islice(fields, 6)
            paths = [path.removeprefix("\n") for path in takewhile(bool, fields)]
            parents = graph.parents[sha]
            yield GitCommit(
                sha=sha,
                parents=parents,
                author=author_of(person(author, author_address), message),
                committer=person(committer, committer_address),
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
    if not old or old.project != now.project or old.tip not in merges or merges[old.tip]:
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


def _with_branches(changed: set[str], merges: dict[str, str | None]) -> list[str]:
    """A merge's record is made from its branch's commits too."""
    wanted = set(changed)
    for commit, merge in reversed(merges.items()):
        if merge in wanted:
            wanted.add(commit)
    return [commit for commit in merges if commit in wanted]


def _records(
    commits: Iterable[GitCommit],
    project: Project,
    merges: dict[str, str | None],
    releases: dict[str, str],
    imported: set[str],
) -> Iterator[Record | Problem | Skipped]:
    branches: defaultdict[str, list[GitCommit]] = defaultdict(list)
    for commit in commits:
        branch = branches.pop(commit.sha, [])
        landings = records.landings(commit, project)
        written = [one for one in branch if not one.is_merge]
        own = written if len(landings) == 1 else []  # a batch does not say whose each commit is
        yield from records.past_limits(commit, landings, own)
        for landing in landings:
            yield records.landing_record(
                commit,
                landing.doubted() if commit.sha in imported else landing,
                project,
                tip=written[-1] if written else None,
                branch=own,
                release=releases.get(commit.sha),
            )
        # What a pull request's own commits revert is in its record.
        told = set(own[:MAX_BRANCH_COMMITS])
        for one in branch:
            if one in told:
                yield records.NO_PULL_REQUEST
            else:
                yield records.revert_or_skipped(one, project)
        if landings:
            continue
        if merge := merges[commit.sha]:
            branches[merge].append(commit._replace(files=None))
        else:
            yield records.revert_or_skipped(commit, project)
