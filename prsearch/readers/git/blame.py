"""Follow lines back through a clone's history, to every commit that changed them.

`git blame` stops at the last change, and `git log -L` neither looks past white space nor follows
moved lines. So this reads a file's diffs once, newest first, and carries line numbers through them.
"""

import heapq
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from itertools import count, islice
from typing import Literal, NamedTuple

from rapidfuzz import fuzz, process

from prsearch.errors import InputError
from prsearch.readers.dates import parse_date
from prsearch.readers.git.command import Git

_BATCH = 64  # commits whose diffs are asked for at once
_MOVED_LETTERS = 20  # as in git: a shorter run of equal lines may be chance
_RUN_LINES, _MOST_TWINS = 8, 50  # how far a run is measured each way, and for how many equal lines
_ALIKE = 60  # per cent, between a line and the one that it replaced
_SMALL_HUNK = 3  # lines. So few replace each other, however unlike they are
_MOST_DIFF_LINES = 100_000  # of a whole commit, in which moved lines are looked for

_COMMITS = ("rev-list", "--first-parent", "--format=%x00%H%x00%P%x00%ct%x00%aN%x00%B%x00")
_DIFF = (
    *("--literal-pathspecs", "-c", "core.quotePath=false", "diff-tree", "--stdin", "--root", "-r"),
    *("--patch", "--unified=0", "--ignore-all-space", "--no-ext-diff", "--no-textconv"),
)
_HUNK = re.compile(r"@@ -([0-9]+)(,0)?\S* \+([0-9]+)(,0)?")
_END = "."  # git repeats a line of its input that is no commit, so this marks where a diff ends

Kind = Literal["added", "changed", "moved", "ignored"]
Tracked = dict[int, set[int]]  # line numbers in some commit, each with the asked lines it became


class Revision(NamedTuple):
    sha: str
    parents: list[str]
    time: datetime
    author: str
    message: str


class Lines(NamedTuple):
    """Some lines of a file, as of one commit."""

    commit: str
    path: str
    tracked: Tracked


class Change(NamedTuple):
    """What one commit did to the lines that are followed."""

    commit: Revision
    kind: Kind
    lines: Lines  # those that it touched, as it left them
    before: list[str]
    after: list[str]
    moved_from: list[Lines]  # in other files


@dataclass
class _Hunk:
    old: int  # the first line of each side; on an empty side, the line after the gap
    new: int
    removed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)

    @cached_property
    def only_rewraps(self) -> bool:
        return _squeezed("".join(self.removed)) == _squeezed("".join(self.added))


@dataclass
class _Diff:
    """Of one file."""

    old_path: str | None = None  # None if the file is new
    hunks: list[_Hunk] = field(default_factory=list)

    def split(self, tracked: Tracked) -> tuple[Tracked, dict[int, _Hunk]]:
        """The lines that it kept, by their earlier numbers, and the hunk of each that it added."""
        numbers, done, shift = sorted(tracked), 0, 0
        kept: Tracked = {}
        added: dict[int, _Hunk] = {}
        for hunk in self.hunks:
            start = bisect_left(numbers, hunk.new)
            kept |= {number + shift: tracked[number] for number in numbers[done:start]}
            done = bisect_left(numbers, hunk.new + len(hunk.added))
            added |= dict.fromkeys(numbers[start:done], hunk)
            shift = hunk.old + len(hunk.removed) - hunk.new - len(hunk.added)
        return kept | {number + shift: tracked[number] for number in numbers[done:]}, added


class Tracer:
    """`ignored` commits only reformat. They are reported as such, and lines pass through them."""

    def __init__(self, git: Git, ignored: frozenset[str]) -> None:
        self._git = git
        self._ignored = ignored

    def changes(self, lines: Lines, since: Sequence[str] = ()) -> Iterator[Change]:
        """Newest first, along first parents, and without the ancestors of `since`."""
        waiting: list[tuple[float, int, Change, Iterator[Change]]] = []
        ties = count()

        def advance(rest: Iterator[Change]) -> None:
            if change := next(rest, None):
                heapq.heappush(waiting, (-change.commit.time.timestamp(), next(ties), change, rest))

        advance(self._in_one_file(lines, since))
        while waiting:
            *_, change, rest = heapq.heappop(waiting)
            yield change
            advance(rest)
            for source in change.moved_from:
                advance(self._in_one_file(source, since))

    def on_branch(self, merge: Change) -> Iterator[Change]:
        """The changes that a merge brought in, as they were made on its branch."""
        main, *branches = merge.commit.parents
        sha, path, tracked = merge.lines
        for branch in branches:
            diff = self._renamed(sha, branch, path, self._diff(sha, branch, path))
            if kept := diff.split(tracked)[0]:
                yield from self.changes(Lines(branch, diff.old_path or path, kept), [main])

    def _in_one_file(self, lines: Lines, since: Sequence[str]) -> Iterator[Change]:
        start, path, tracked = lines
        while commits := self._commits(start, path, since):
            diffs = self._diffs(
                [[each.sha, *each.parents[:1]] for each in commits], ["--text"], path
            )
            for commit, files in zip(commits, diffs, strict=False):
                parent = "".join(commit.parents[:1])
                diff = self._renamed(commit.sha, parent, path, files[-1] if files else _Diff(path))
                change, tracked = self._step(commit, Lines(commit.sha, path, tracked), diff)
                if change:
                    yield change
                if not (tracked and parent and diff.old_path):
                    return
                start = parent
                if diff.old_path != path:
                    path = diff.old_path
                    break

    def _step(self, commit: Revision, lines: Lines, diff: _Diff) -> tuple[Change | None, Tracked]:
        """What the commit did to the lines, if anything, and which they were before it."""
        earlier, added = diff.split(lines.tracked)
        touched: dict[int, _Hunk] = {}
        new: dict[int, _Hunk] = {}
        before: dict[int, str] = {}
        removed, is_ignored = _Removed([diff] if added else []), commit.sha in self._ignored
        for number, hunk in added.items():
            self._git.deadline.check()
            twin = removed.twin(hunk, number, 1 if is_ignored else _MOVED_LETTERS)
            surely = is_ignored or hunk.only_rewraps
            replaced = [twin[1]] if twin else _replaced(hunk, number, surely=surely)
            for old in replaced:
                earlier[old] = earlier.get(old, set()) | lines.tracked[number]
            if twin:
                continue
            if not (hunk.only_rewraps and replaced):
                touched[number] = hunk
                before |= {old: hunk.removed[old - hunk.old] for old in replaced}
            if not replaced:
                new[number] = hunk
        if not touched:
            return None, earlier
        sources = self._moved_from(commit, lines, diff, new) if new and commit.parents else []
        kind: Kind = "changed" if before else "added"
        if is_ignored and new and not sources:  # it answers only for the lines that it brought in
            kind, touched, before = "added", new, {}
        elif is_ignored:
            kind = "ignored"
        elif sources and not before:
            kind = "moved"
        change = Change(
            commit,
            kind,
            lines._replace(tracked={number: lines.tracked[number] for number in touched}),
            before=[before[old] for old in sorted(before)],
            after=[hunk.added[number - hunk.new] for number, hunk in touched.items()],
            moved_from=sources,
        )
        return change, earlier

    def _moved_from(
        self, commit: Revision, lines: Lines, own: _Diff, new: dict[int, _Hunk]
    ) -> list[Lines]:
        """Where the commit took the new lines from, if it removed them from other files."""
        parent, files, options = commit.parents[0], [], ["--find-renames"]
        first, *others = (hunk.added[number - hunk.new].strip() for number, hunk in new.items())
        if first and first.isprintable() and not others:
            options.append(f"-S{first[:200]}")  # only the files that lost or gained this text
        with suppress(InputError):  # a partial clone may lack one of those files
            files = next(self._diffs([[commit.sha, parent]], options), [])
        removed = _Removed(diff for diff in files if diff.old_path != own.old_path)
        sources: dict[str, Tracked] = defaultdict(lambda: defaultdict(set))
        for number, hunk in new.items():
            self._git.deadline.check()
            if twin := removed.twin(hunk, number, _MOVED_LETTERS):
                sources[twin[0]][twin[1]] |= lines.tracked[number]
        return [Lines(parent, path, tracked) for path, tracked in sources.items()]

    def _renamed(self, commit: str, parent: str, path: str, diff: _Diff) -> _Diff:
        """The diff from the file's earlier name, if it only looks new."""
        if diff.old_path or not parent:
            return diff
        renames = ("diff-tree", "-r", "-z", "-l0", "--find-renames", "--diff-filter=R")
        names = list(self._git.fields(*renames, "--name-status", parent, commit))
        old = dict(zip(names[2::3], names[1::3], strict=True)).get(path)
        return _Diff(old, self._diff(commit, parent, old, path).hunks) if old else diff

    def _commits(self, start: str, path: str, since: Sequence[str]) -> list[Revision]:
        """The next commits that changed the file, back to the one that made it."""
        wanted = (f"--max-count={_BATCH}", "--remove-empty", start, "--not", *since, "--", path)
        fields = self._git.fields("--literal-pathspecs", *_COMMITS, "--encoding=UTF-8", *wanted)
        long_ago = datetime.fromtimestamp(0, UTC)
        return [
            Revision(sha, parents.split(), parse_date(time) or long_ago, author, message.strip())
            for _, sha, parents, time, author, message in zip(*[fields] * 6, strict=False)
        ]

    def _diff(self, commit: str, parent: str, *paths: str) -> _Diff:
        files = next(self._diffs([[commit, parent]], ["--find-renames"], *paths), [])
        return files[-1] if files else _Diff(paths[0])

    def _diffs(
        self, pairs: list[list[str]], options: list[str], *paths: str
    ) -> Iterator[list[_Diff]]:
        """For each commit and its parent, the diffs of the paths, or else of all files."""
        arguments = (*_DIFF, "--no-commit-id", *options, "--", *paths)
        asked = (line for pair in pairs for line in (" ".join(pair), _END))
        output = self._git.lines(*arguments, stdin=asked)
        return _parsed(output if paths else islice(output, _MOST_DIFF_LINES))


def _parsed(output: Iterable[str]) -> Iterator[list[_Diff]]:
    """A commit's diffs are given only when they are whole, since git may fail in the middle."""
    files: list[_Diff] = []
    for line in output:
        if line == _END:
            yield files
            files = []
        elif line.startswith("diff --git "):
            paths = line.removeprefix("diff --git ")  # a/PATH b/PATH, unless a rename follows
            files.append(_Diff(paths[2 : len(paths) // 2]))
        elif header := _HUNK.match(line):
            old, new = int(header[1]) + bool(header[2]), int(header[3]) + bool(header[4])
            files[-1].hunks.append(_Hunk(old, new))
        elif line.startswith("new file mode "):
            files[-1].old_path = None
        elif line.startswith("rename from "):
            files[-1].old_path = line.removeprefix("rename from ")
        elif line[0] in "+-" and files[-1].hunks:
            hunk = files[-1].hunks[-1]
            (hunk.added if line[0] == "+" else hunk.removed).append(line[1:].removesuffix("\r"))


class _Removed:
    """The lines that some diffs removed, in which to find those that they added elsewhere."""

    def __init__(self, diffs: Iterable[_Diff]) -> None:
        self._places: dict[str, list[tuple[str, _Hunk, int]]] = defaultdict(list)
        for diff in diffs:
            for hunk in diff.hunks:
                for at, text in enumerate(hunk.removed):
                    self._places[_squeezed(text)].append((diff.old_path or "", hunk, at))

    def twin(self, hunk: _Hunk, number: int, least_letters: int) -> tuple[str, int] | None:
        """The path and number of the same line, where enough of its neighbours went with it."""
        at, best, found = number - hunk.new, least_letters - 1, None
        for path, source, there in self._places.get(_squeezed(hunk.added[at]), [])[:_MOST_TWINS]:
            first, source_first = max(at - _RUN_LINES, 0), max(there - _RUN_LINES, 0)
            letters = _shared_letters(
                hunk.added[at : at + _RUN_LINES], source.removed[there : there + _RUN_LINES]
            ) + _shared_letters(
                hunk.added[first:at][::-1], source.removed[source_first:there][::-1]
            )
            if letters > best:
                best, found = letters, (path, source.old + there)
        return found


def _shared_letters(lines: list[str], others: list[str]) -> int:
    """How many letters and digits the lines have until the two lists differ."""
    letters = 0
    for line, other in zip(lines, others, strict=False):
        if _squeezed(line) != _squeezed(other):
            break
        letters += sum(map(str.isalnum, line))
    return letters


def _replaced(hunk: _Hunk, number: int, *, surely: bool) -> Sequence[int]:
    """The removed lines that an added one stands for. `surely` takes the closest, however far."""
    text = hunk.added[number - hunk.new]
    scorer, cutoff = (fuzz.WRatio, 0) if surely else (fuzz.ratio, _ALIKE)
    if alike := process.extractOne(
        text, hunk.removed, scorer=scorer, processor=str.strip, score_cutoff=cutoff
    ):
        return [hunk.old + alike[2]]
    is_small = max(len(hunk.removed), len(hunk.added)) <= _SMALL_HUNK
    return [hunk.old + at for at, old in enumerate(hunk.removed) if is_small and old.strip()]


def _squeezed(text: str) -> str:
    return "".join(text.split())
