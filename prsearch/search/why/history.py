"""The history of some lines: git finds the commits, and the index their pull requests."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from prsearch.deadline import DeadlineError
from prsearch.errors import InputError, NotFoundError, QueryError
from prsearch.readers.git.blame import Change, Lines, Tracer
from prsearch.search.staleness import stale_notices
from prsearch.search.why.clones import FETCH_THE_REST, remembered_clones
from prsearch.search.why.locating import Location, locate
from prsearch.search.why.reasons import Owners, Reason, reason

if TYPE_CHECKING:
    from prsearch.search.index import Index

CHANGES_FOLLOWED = 50  # unless the page that is asked for needs more
CONTEXT_LINES = 3
MOST_LINES_SHOWN = 200

_GIT_SHARE = 0.85  # of the time. The rest is for the pull requests of what git has found by then


class Line(Struct, frozen=True):
    number: int
    text: str
    is_asked: bool  # or else it is context
    commit: str | None = None  # that last changed it, if it is asked about
    pull: int | None = None  # the number of that commit's pull request


class LineHistory(Struct, frozen=True, kw_only=True):
    repo: str | None
    commit: str
    revision: str | None  # the name that led to the commit, unless it is the default branch's
    path: str
    first: int
    last: int
    lines: list[Line]
    total: int
    hits: list[Reason]  # newest first
    more: bool  # older changes were not followed, so `total` is only a lower bound
    notices: list[str]

    @property
    def place(self) -> str:
        return f"{self.path}:{self.first}" + (f"-{self.last}" if self.last > self.first else "")


def find_place(
    index: "Index", text: str, at: str | None = None, cwd: Path | None = None
) -> Location:
    """Raises `NotFoundError` for a missing clone, revision, file or line."""
    deadline = index.deadline.sooner(index.deadline.remaining() * _GIT_SHARE)
    with _explaining_slowness():
        return locate(remembered_clones(index.folder, deadline), text, at, cwd)


def line_history(
    index: "Index",
    text: str,
    *,
    at: str | None = None,
    limit: int = 10,
    offset: int = 0,
    cwd: Path | None = None,
) -> LineHistory:
    if limit < 0 or offset < 0:
        raise QueryError("The limit and the offset must be 0 or more.")
    index = index.view()
    info = index.info  # a missing index is reported before a missing clone
    file, content, numbers, notices = find_place(index, text, at, cwd)
    owners = Owners(index, file.clone.repo)
    with _explaining_slowness():
        ignored = file.clone.ignored_commits([file.commit, "HEAD"])
        walk = _Walk(Tracer(file.clone.git, ignored), owners, ignored)
        start = Lines(file.commit, file.path, {number: {number} for number in numbers})
        walk.follow(walk.tracer.changes(start), max(CHANGES_FOLLOWED, offset + limit + 1))
        if any(not change.commit.parents for change in walk.changes) and file.clone.is_shallow():
            walk.end_at_shallow_commit()
        if walk.failure and not walk.changes:
            raise walk.failure

    grouped: dict[str, list[Change]] = {}
    latest: dict[int, Line] = {}
    for change in walk.changes:
        pull = owners.of(change.commit)
        grouped.setdefault(pull.id if pull else change.commit.sha, []).append(change)
        for number in set().union(*change.lines.tracked.values()) - latest.keys():
            by = change.commit.sha, pull.number if pull else None
            latest[number] = Line(number, content[number - 1], True, *by)
    hits = [reason(each, owners) for each in list(grouped.values())[offset : offset + limit]]
    times = [ref.time for refs in info.refs if refs.repo == file.clone.repo for ref in refs.refs]
    if times and any(not hit.pull and hit.time > max(times) for hit in hits):
        notices.append("A commit is newer than the index. If it has landed, run `prsearch index`.")
    shown = range(max(numbers.start - CONTEXT_LINES, 1), numbers.stop + CONTEXT_LINES)
    return LineHistory(
        repo=file.clone.repo,
        commit=file.commit,
        revision=file.revision,
        path=file.path,
        first=numbers[0],
        last=numbers[-1],
        lines=[
            latest.get(number) or Line(number, content[number - 1], number in numbers)
            for number in shown[:MOST_LINES_SHOWN]
            if number <= len(content)
        ],
        total=len(grouped),
        hits=hits,
        more=walk.is_cut,
        notices=[*notices, *walk.notices(), *stale_notices(info.sources)],
    )


class _Walk:
    """Collects changes for as long as git gives them, and keeps them if git then fails."""

    def __init__(self, tracer: Tracer, owners: Owners, ignored: frozenset[str]) -> None:
        self.tracer, self._owners, self._ignored = tracer, owners, ignored
        self.changes: list[Change] = []
        self.is_cut = False
        self.failure: NotFoundError | DeadlineError | None = None
        self._passed: list[str] = []

    def follow(self, changes: Iterator[Change], most: int) -> None:
        """Go on until `most` pull requests and commits are found. Several changes may be of one."""
        while (wanted := most - self._found()) > 0:
            batch = self._take(changes, wanted)
            self._owners.load([change.commit for change in batch])
            for change in batch:
                if self._found() >= most:  # the branch of a merge has filled the list
                    self.is_cut = True
                    return
                known = len(self.changes) + len(self._passed)
                if self._hides_its_branch(change):
                    self.follow(self.tracer.on_branch(change), most)
                if change.kind == "ignored":
                    self._passed.append(change.commit.sha)
                elif known == len(self.changes) + len(self._passed):
                    self.changes.append(change)
            if len(batch) < wanted:
                return
        self.is_cut = True

    def end_at_shallow_commit(self) -> None:
        """The oldest commit of a shallow clone seems to have added every line."""
        self.changes = [change for change in self.changes if change.commit.parents]
        self.failure = NotFoundError(
            "The clone is shallow, and lacks the older changes. "
            "Run `git fetch --unshallow` there, and then `prsearch index`."
        )

    def notices(self) -> list[str]:
        notices = []
        if self._passed:
            names = ", ".join(sha[:10] for sha in self._passed[:5])
            notices.append(f"Looked past {names}, which `.git-blame-ignore-revs` lists.")
        if isinstance(self.failure, DeadlineError):
            notices.append("The history is long, so the older changes are left out.")
        elif self.failure:
            notices.append(str(self.failure))
        return notices

    def _take(self, changes: Iterator[Change], most: int) -> list[Change]:
        taken = []
        try:
            for change in islice(changes, most):
                taken.append(change)
        except DeadlineError as error:
            self.failure, self.is_cut = error, True
        except InputError:
            lack = f"Git cannot read the older versions of this file in the clone. {FETCH_THE_REST}"
            self.failure, self.is_cut = NotFoundError(lack), True
        return taken

    def _hides_its_branch(self, change: Change) -> bool:
        """A merge of a release branch has pull requests in it, and any may have ignored commits."""
        if len(change.commit.parents) < 2 or change.kind == "ignored":
            return False
        pull = self._owners.of(change.commit)
        return not pull or any(commit.sha in self._ignored for commit in pull.commits)

    def _found(self) -> int:
        pulls = ((self._owners.of(change.commit), change.commit.sha) for change in self.changes)
        return len({pull.id if pull else sha for pull, sha in pulls})


@contextmanager
def _explaining_slowness() -> Iterator[None]:
    try:
        yield
    except DeadlineError:
        raise DeadlineError(
            "Git takes too long over this history. Ask about fewer lines, or speed it up with "
            "`git commit-graph write --reachable --changed-paths` in the clone."
        ) from None
