"""The clones that a data folder remembers, and the commits and files in them.

A typed revision reaches git only on its standard input. A typed path is matched here against the
list of a commit's files, and git is given one only as a literal path after `--`.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from prsearch.deadline import Deadline
from prsearch.errors import InputError, NoIndexError, NotFoundError, QueryError
from prsearch.readers.git import is_clone
from prsearch.readers.git.command import Git
from prsearch.readers.git.graph import GitRefs
from prsearch.readers.git.project import Project
from prsearch.store import Store

MAX_FILE_BYTES = 5 * 2**20
FETCH_THE_REST = "If it is a partial clone, run `git fetch --refetch --no-filter` there."

_LONGEST_PATH = 4096
_IGNORED_REVISIONS = ".git-blame-ignore-revs"
# A name or a commit, and steps to its parents. Git's other forms reach the reflog and the index.
_REVISION = re.compile(r"\w[\w./+@-]{0,250}(?:[~^][0-9]{0,6}){0,20}")
_IN_HISTORY = ("--ignore-missing", "--not", "--branches", "--tags", "--remotes", "HEAD", "--")


class _Cursor(msgspec.Struct):
    """The part of a clone's stored cursor that names its repository."""

    project: Project


class RememberedClone:
    def __init__(self, folder: Path, repo: str | None, deadline: Deadline) -> None:
        self.folder = folder
        self.repo = repo
        self.name = repo or folder.name  # unlike the folder, it may be shown to anyone
        self.git = Git(folder, deadline)
        self._files: dict[str, list[str]] = {}

    def default_commit(self) -> str | None:
        branch = GitRefs(self.git).default()
        return branch.commit if branch else self.commit("HEAD")

    def commit(self, revision: str) -> str | None:
        """The commit of that name, if a branch or a tag holds it: a stash is no history."""
        if not _REVISION.fullmatch(revision) or ".." in revision:
            return None
        names = [f"{remote}{revision}^{{commit}}" for remote in ("", "upstream/", "origin/")]
        for line in list(self.git.lines("cat-file", "--batch-check", stdin=names)):
            sha, kind, *_ = line.split()
            if kind == "commit" and not list(self.git.lines("rev-list", "-1", sha, *_IN_HISTORY)):
                return sha
        return None

    def files(self, commit: str) -> list[str]:
        if commit not in self._files:
            entries = (entry.partition("\t") for entry in self.git.fields("ls-tree", "-rz", commit))
            self._files[commit] = [path for kind, _, path in entries if " blob " in kind]
        return self._files[commit]

    def last_with(self, commit: str, path: str) -> str | None:
        """The latest ancestor of the commit that has a file which is now gone."""
        if not path.isprintable() or len(path) > _LONGEST_PATH:
            return None
        removal = ("--literal-pathspecs", "rev-list", "-1", "--first-parent", commit, "--", path)
        with suppress(InputError):  # the path leads out of the clone
            for sha in list(self.git.lines(*removal)):
                parent = self.commit(f"{sha}^")
                return parent if parent and path in self.files(parent) else None
        return None

    def text(self, commit: str, path: str) -> list[str]:
        """The lines of one of the commit's files."""
        output = self.git.fields("cat-file", "--batch", stdin=[f"{commit}:{path}"], separator=b"\n")
        size = ""
        with suppress(InputError):
            size = next(output).rpartition(" ")[2]
        if not size.isdecimal():
            raise NotFoundError(
                f"The clone of {self.name} lacks the text of {path}. {FETCH_THE_REST}"
            )
        lines = [line.removesuffix("\r") for line in output] if int(size) <= MAX_FILE_BYTES else []
        if not lines or any("\0" in line for line in lines):
            raise QueryError(
                f"{path} is binary or over {MAX_FILE_BYTES >> 20} MB, so its lines are not "
                f"followed. Search for `path:{path}` instead."
            )
        return lines if lines[-1] else lines[:-1]

    def ignored_commits(self, commits: Sequence[str]) -> frozenset[str]:
        """What `.git-blame-ignore-revs` lists in any of these commits."""
        listed: set[str] = set()
        for commit in set(commits):
            with suppress(NotFoundError, QueryError):
                lines = self.text(commit, _IGNORED_REVISIONS)
                listed.update(line.partition("#")[0].strip().lower() for line in lines)
        return frozenset(listed)

    def is_shallow(self) -> bool:
        return list(self.git.lines("rev-parse", "--is-shallow-repository")) == ["true"]


def remembered_clones(data_folder: Path, deadline: Deadline) -> list[RememberedClone]:
    """Those that are still there. Raises `NotFoundError` if none is."""
    clones = []
    with suppress(NoIndexError), Store.open(data_folder) as store:
        for source in store.sources():
            for file in store.files.of(source) if source.kind in ("clone", "folder") else ():
                with suppress(msgspec.DecodeError):
                    if file.cursor:  # only a clone has one
                        repo = msgspec.json.decode(file.cursor, type=_Cursor).project.repo
                        clones.append(RememberedClone(Path(file.location), repo, deadline))
    if present := [clone for clone in clones if is_clone(clone.folder)]:
        return present
    lack = f"The clone of {clones[0].name} is no longer where it was" if clones else "No clone is"
    raise NotFoundError(
        f"{lack} indexed. To follow lines of code, run `prsearch index PATH` on a clone."
    )
