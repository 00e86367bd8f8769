"""Find a named place in the remembered clones: the commit, the file and the lines."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from posixpath import basename, normpath
from typing import NamedTuple

from rapidfuzz import fuzz, process

from prsearch.errors import NotFoundError
from prsearch.search.why.clones import MAX_FILE_BYTES, RememberedClone
from prsearch.search.why.places import Place, places_in
from prsearch.text.counting import counted

_CANDIDATES_NAMED = 5
_ALIKE = 85  # per cent, between a mistyped path and the one to offer
_MOST_SLASHES = 5  # in the name of a permalink's branch
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/|~/")
# The folder of an installed package, such as kiln-1.2.0 or kiln@v1.2.0.
_VERSIONED = re.compile(r"(.+?)[-@]v?([0-9]+\.[0-9]+[\w.+-]*)")


class File(NamedTuple):
    clone: RememberedClone
    commit: str
    path: str
    revision: str | None = None  # the name that led to the commit, unless it is the default


class Location(NamedTuple):
    file: File
    text: list[str]  # the whole file
    numbers: range
    notices: list[str]


def locate(clones: list[RememberedClone], text: str, at: str | None, cwd: Path | None) -> Location:
    """The first of the text's places that is in a clone. `cwd` is where the user stands."""
    finder, failures = _Finder(clones, at, cwd), []
    for place in places_in(text):
        try:
            file = finder.file(place)
        except NotFoundError as failure:
            failures.append(failure)
        else:
            is_checked_out = not at and file.revision == "HEAD" and not place.repo
            return _lines(file, place, is_checked_out)
    raise failures[0]


class _Finder:
    def __init__(self, clones: list[RememberedClone], at: str | None, cwd: Path | None) -> None:
        self._clones, self._at, self._cwd = clones, at, cwd
        self._commits: dict[tuple[Path, str | None], str | None] = {}

    def file(self, place: Place) -> File:
        if place.repo:
            return self._linked(place)
        path = place.path.replace("\\", "/")
        for file in self._on_disk(path):
            if file.path in file.clone.files(file.commit):
                return file
        parts = [part for part in normpath(path).split("/") if part]
        is_foreign = place.is_frame or bool(_ABSOLUTE.match(path))
        roots = [root for clone in self._clones if (root := self._root(clone, parts))]
        if not roots:
            raise _no_revision(self._at or "HEAD", self._clones)
        best: dict[tuple[bool, int], list[File]] = {}
        for root in roots:
            for name in root.clone.files(root.commit):
                if name.endswith(basename(path)) and (fit := _fit(parts, is_foreign, root, name)):
                    best.setdefault(fit, []).append(root._replace(path=name))
        if not best:
            raise _no_file(path, roots, is_frame=is_foreign)
        found = best[max(best)]
        found = [file for file in found if self._stands_in(file.clone)] or found
        if len(found) > 1:
            raise NotFoundError(
                f"{len(found):,} files fit {place.path[:200]}. Give more of the path, as in "
                f"{_listed([self._name(file) for file in found])}."
            )
        return found[0]

    def _on_disk(self, path: str) -> Iterator[File]:
        """The path as the user's shell would take it, in each clone that holds it."""
        if not self._cwd or "\0" in path:
            return
        whole = Path(os.path.realpath((self._cwd / path).parent), basename(path))
        for clone in self._clones:
            revision, top = self._at or "HEAD", clone.folder.resolve()
            if whole.is_relative_to(top) and (commit := self._commit(clone, revision)):
                yield File(clone, commit, whole.relative_to(top).as_posix(), revision)

    def _root(self, clone: RememberedClone, parts: list[str]) -> File | None:
        """The commit in which to look. The path of an installed package tells its release."""
        revisions: list[str | None] = []
        for package in filter(None, map(_VERSIONED.fullmatch, parts[:-1][-8:])):
            name, version = package.groups()
            is_own = name.lower() == basename(clone.name).lower()
            revisions += [f"{name}-{version}", *([f"v{version}", version] if is_own else [])]
        revisions.append("HEAD" if self._stands_in(clone) else None)
        for revision in [self._at] if self._at else revisions:
            if commit := self._commit(clone, revision):
                return File(clone, commit, "", revision)
        return None

    def _linked(self, link: Place) -> File:
        """A link to a fork will do, if the clone has its commit."""
        parts, repo = link.path.split("/"), link.repo or ""
        clones = [clone for clone in self._clones if (clone.repo or repo).lower() == repo.lower()]
        if not clones and not re.fullmatch("[0-9a-f]{7,64}", parts[0]):
            raise NotFoundError(f"No clone of {repo} is indexed. Run `prsearch index PATH` on one.")
        failure = _no_revision(self._at or parts[0], clones or self._clones)
        for clone in clones or self._clones:
            for cut in range(1, min(len(parts), _MOST_SLASHES + 2)):
                revision, path = self._at or "/".join(parts[:cut]), "/".join(parts[cut:])
                if commit := self._commit(clone, revision):
                    file = File(clone, commit, path, revision)
                    if path in clone.files(commit):
                        return file
                    failure = _no_file(path, [file])
        raise failure

    def _commit(self, clone: RememberedClone, revision: str | None) -> str | None:
        key = clone.folder, revision
        if key not in self._commits:
            self._commits[key] = clone.commit(revision) if revision else clone.default_commit()
        return self._commits[key]

    def _stands_in(self, clone: RememberedClone) -> bool:
        return bool(self._cwd and self._cwd.resolve().is_relative_to(clone.folder.resolve()))

    def _name(self, file: File) -> str:
        return f"{file.clone.name}/{file.path}" if self._clones[1:] else file.path


def _fit(given: list[str], is_foreign: bool, root: File, path: str) -> tuple[bool, int] | None:
    """Whether the given path is just this one, and how many of their last parts agree."""
    own = path.split("/")
    shared = 0
    for part, other in zip(given[::-1], [*root.clone.name.split("/"), *own][::-1], strict=False):
        package = _VERSIONED.fullmatch(part)
        if other != part and not (shared and package and package[1] == other):
            break
        shared += 1
    # Another machine has its own folders above the project, and may lack some such as src/.
    is_enough = shared == len(given) or (is_foreign and shared >= min(len(own), 2))
    return (given == own, shared) if shared and is_enough else None


def _lines(file: File, place: Place, is_checked_out: bool) -> Location:
    text, notices = file.clone.text(file.commit, file.path), []
    edited = (_working_copy(file) if is_checked_out and place.first else None) or text
    first = 1 if place.first is None else place.first
    if not 1 <= first <= len(edited):
        raise NotFoundError(
            f"{file.path} has {counted(len(edited), 'line')} at {_shown(file)}, so there is no "
            f"line {first}. If the number is from another version, give that revision."
        )
    numbers = range(first, min(place.last or len(edited), len(edited)) + 1)
    if edited != text and (committed := _committed(numbers, text, edited, file)) != numbers:
        numbers = committed
        notices.append(f"{file.path} has uncommitted changes. These are the lines as committed.")
    return Location(file, text, numbers, notices)


def _working_copy(file: File) -> list[str] | None:
    """Read here, since git would run the clone's filters on it. It is compared, and never shown."""
    path = file.clone.folder / file.path
    with suppress(OSError):
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= MAX_FILE_BYTES:
            return path.read_text("utf-8", "replace").removesuffix("\n").split("\n")
    return None


def _committed(numbers: range, text: list[str], edited: list[str], file: File) -> range:
    """The committed lines that those of the working copy are, or that they replace."""
    old: list[int] = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, text, edited).get_opcodes():
        asked = range(max(new_start + 1, numbers.start), min(new_end + 1, numbers.stop))
        if kind == "equal":
            old += [number + start - new_start for number in asked]
        elif asked:
            old += range(start + 1, end + 1)
    if not old:
        raise NotFoundError(
            f"Line {numbers.start} of {file.path} is not committed yet. Ask about a line near it."
        )
    return range(old[0], old[-1] + 1)


def _no_revision(revision: str, clones: list[RememberedClone]) -> NotFoundError:
    return NotFoundError(
        f"The clone of {_listed([clone.name for clone in clones])} has no branch, tag or commit "
        f"{revision[:100]} in its history. Check the name, or run `git fetch` there."
    )


def _no_file(path: str, roots: list[File], *, is_frame: bool = False) -> NotFoundError:
    where = _listed([f"{root.clone.name} at {_shown(root)}" for root in roots])
    lack = f"There is no file {path[:200]} in {where}."
    for root in () if is_frame else roots:  # a stack has many frames of other projects
        if commit := root.clone.last_with(root.commit, path):
            return NotFoundError(f"{lack} It was moved or deleted: ask at revision {commit[:10]}.")
    files = [name for root in roots for name in root.clone.files(root.commit)]
    near = [name for name in files if basename(name) == basename(path)]
    if not (near or is_frame):
        endings = ["/".join(name.split("/")[-1 - path.count("/") :]) for name in files]
        alike = process.extract(path[:200], endings, scorer=fuzz.ratio, score_cutoff=_ALIKE)
        near = [files[at] for _, _, at in alike]
    advice = f"Did you mean {_listed(near)}?" if near else "Check the path and the revision."
    return NotFoundError(f"{lack} {advice}")


def _shown(file: File) -> str:
    return file.revision or file.commit[:10]


def _listed(names: list[str]) -> str:
    return " or ".join(names[:_CANDIDATES_NAMED])
