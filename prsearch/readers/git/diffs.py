"""Read the patches of commits, and the names on their changed lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal

from prsearch.errors import InputError
from prsearch.readers.git.command import Git
from prsearch.text.diffs import FileNames, NameFinder
from prsearch.text.globs import compile_glob

MAX_FILE_BYTES = 4 << 20  # git takes a larger file for binary
MAX_FILE_PATCH_BYTES = 512 << 10
MAX_LINE_BYTES = 2000  # a file whose changed lines are longer on average is minified, or data
MAX_CHANGE_BYTES = 4 << 20  # of one commit's patch, less the files that are left out
MAX_PATCH_BYTES = 32 << 20  # with those files

Gap = Literal["missing", "too large"]  # why a commit has no patch

_DIFF = (
    *("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", "-c", "core.quotePath=false"),
    *("diff-tree", "--stdin", "--no-commit-id", "--root", "-r", "-p", "-U0", "-M", "-l1000"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules"),
)
_PARENTS = ("rev-list", "--no-walk", "--parents", "--ignore-missing", "--stdin")
# Git repeats a line of its input that names no commit, and no line of a patch begins with "#".
_END = "#end"
_END_LINE = f"\n{_END}\n".encode()

_PATHS = re.compile(rb"\n--- (.*?)\t?\n\+\+\+ (.*?)\t?(?=\n)")
_ADDED, _REMOVED = re.compile(rb"\n\+(.*)"), re.compile(rb"\n-(.*)")
_GENERATED_HEADER = re.compile(
    rb"\n@@ -[01]\b.*(?:\n[-+].*){0,20}?\n[-+]\W.{0,200}(?:@generated|DO NOT EDIT)"
)
_NOT_WRITTEN_HERE = re.compile(
    r"""(?:^|/)(?:
        (?:_?vendor(?:ed)?(?:-[^/]+)?|node_modules|bower_components|(?:third|3rd)[-_]?party
          |godeps|\.yarn|_*generated_*|__snapshots__)/
      | (?:go(?:\.work)?\.sum|npm-shrinkwrap\.json|package\.resolved|zz_generated[^/]*)$
    )
    | (?: \.lock(?:file)? | [-.]lock\.(?:json|ya?ml|hcl)
        | \.min\.(?:js|css) | \.(?:js|css)\.map | \.(?:svg|snap|pbxproj|po|csv|tsv)
        | \.pb(?:\.gw)?\.(?:go|cc|h|swift) | _pb2(?:_grpc)?\.pyi? | [._]generated\.\w+
        | \.designer\.cs | \.g\.dart
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_LINGUIST = re.compile(r"([-!]?)linguist-(?:generated|vendored)(=false)?(?:=true)?")


def patches(git: Git, shas: Sequence[str]) -> Iterator[tuple[str, bytes | Gap]]:
    """Each commit's patch against its first parent, without context. Each line follows a "\\n"."""
    asked = {line.partition(" ")[0]: line.split()[:2] for line in git.lines(*_PARENTS, stdin=shas)}
    if any(len(pair) == 1 for pair in asked.values()) and _is_shallow(git):
        asked = {sha: pair for sha, pair in asked.items() if len(pair) == 2}
    yield from ((sha, "missing") for sha in shas if sha not in asked)
    rest = [sha for sha in reversed(shas) if sha in asked]
    while rest:
        lines = [f"{' '.join(asked[sha])}\n{_END}" for sha in reversed(rest)]
        with suppress(InputError):
            for patch in _split(git.chunks(*_DIFF, stdin=lines)):
                yield rest.pop(), patch
        if rest:  # git stops at an object that the clone lacks, and is started again after it
            yield rest.pop(), "missing"


def _is_shallow(git: Git) -> bool:
    """The oldest commits of a shallow clone only seem to add every file."""
    return "true" in list(git.lines("rev-parse", "--is-shallow-repository"))


def _split(output: Iterable[bytes]) -> Iterator[bytes | Gap]:
    """The patches that were printed to their end. No more than the limit is held of each."""
    held, is_cut = bytearray(b"\n"), False
    for chunk in output:
        start = max(0, len(held) - len(_END_LINE))
        held += chunk
        while (end := held.find(_END_LINE, start)) >= 0:
            yield "too large" if is_cut or end > MAX_PATCH_BYTES else bytes(held[:end])
            del held[: end + len(_END_LINE) - 1]
            start, is_cut = 0, False
        if len(held) > MAX_PATCH_BYTES + len(_END_LINE):
            del held[: -len(_END_LINE)]
            is_cut = True


class DiffReader:
    def __init__(self, clone: Path) -> None:
        self._git = Git(clone)
        self._finder = NameFinder()

    def read(self, shas: Sequence[str]) -> Iterator[tuple[str, list[FileNames] | Gap]]:
        """The names in each commit's files. Raises `InputError` if git cannot read the clone."""
        for sha, patch in patches(self._git, shas):
            yield sha, self._names(patch) if isinstance(patch, bytes) else patch

    def _names(self, patch: bytes) -> list[FileNames] | Gap:
        files = [(path, hunks) for path, hunks in _files(patch) if self._is_source(path, hunks)]
        if sum(len(hunks) for _, hunks in files) > MAX_CHANGE_BYTES:
            return "too large"
        return [
            self._finder.in_file(path, _lines(_ADDED, hunks), _lines(_REMOVED, hunks))
            for path, hunks in files
        ]

    def _is_source(self, path: str, hunks: bytes) -> bool:
        """Whether this project's people wrote the file. Its own .gitattributes knows best."""
        if len(hunks) > min(MAX_FILE_PATCH_BYTES, MAX_LINE_BYTES * hunks.count(b"\n")):
            return False
        for pattern, is_source in self._attributes:
            if pattern.match(path):
                return is_source
        return not (_NOT_WRITTEN_HERE.search(path) or _GENERATED_HEADER.match(hunks))

    @cached_property
    def _attributes(self) -> list[tuple[re.Pattern[str], bool]]:
        """The paths that are marked as generated or vendored, or as neither. The last is first."""
        marked = []
        with suppress(InputError):  # there is no such file
            for line in self._git.lines("cat-file", "blob", "HEAD:.gitattributes"):
                glob, *attributes = line.split() or ["#"]
                marks = list(filter(None, map(_LINGUIST.fullmatch, attributes)))
                if marks and not glob.startswith("#"):
                    pattern = compile_glob(glob.lstrip("/") if "/" in glob else f"**/{glob}")
                    marked.append((pattern, all(mark[1] or mark[2] for mark in marks)))
        return marked[::-1]


def _files(patch: bytes) -> Iterator[tuple[str, bytes]]:
    """The path and the hunks of each file. One that is binary, or only renamed, has none."""
    for section in patch.split(b"\ndiff --git "):
        if found := _PATHS.search(section):
            old, new = found.groups()
            yield _unquoted(old if new == b"/dev/null" else new)[2:], section[found.end() :]


def _lines(kind: re.Pattern[bytes], hunks: bytes) -> bytes:
    return b" ".join(kind.findall(hunks))


def _unquoted(path: bytes) -> str:
    """Git writes a path that has a quote or a control character as a string of C."""
    if path.startswith(b'"'):
        path = path[1:-1].decode("unicode_escape").encode("latin-1")
    return path.decode(errors="replace")
