"""The changed paths in what `git log` prints after a message, whichever option listed them."""

import codecs
import re
from collections.abc import Iterator

_STATUS = re.compile(r"(?::++[0-7]{6} [^\t]*+|[ACDMRTUXB]++[0-9]*+)\t(.+)")
_NUMSTAT = re.compile(r"(?:[0-9]++|-)\t(?:[0-9]++|-)\t(.+)")
_STAT_COUNT = re.compile(r" *+(?:[0-9]++(?: [-+]*+)?|Bin(?: .*)?)$")
_RENAME = re.compile(r"([^{]*+)\{(?>(.*) => )(.*)\}(.*)")
_PATCH_PATH = re.compile(r"(?:diff --(?:cc|combined)|rename (?:from|to)|copy to) (.+)")
_ESCAPE = re.compile(rb'\\(?:[0-3][0-7]{2}|[abtnvfr"\\])')
_PATCH = re.compile(r"^diff --(?:git|cc|combined) ", re.MULTILINE)
_NOTES = re.compile(r"^Notes(?: \(.*\))?:(?:\n(?: {4}.*+)?(?!.))++", re.MULTILINE)
_MAX_LINE = 4_096


def changed_paths(text: str) -> tuple[str, ...]:
    """`text` is all that follows a commit's message."""
    if " " not in text and "\t" not in text and '"' not in text and "Notes:" not in text:
        return tuple(text.split())  # the usual case: plain names, one a line
    patch = _PATCH.search(text) if "diff --" in text else None
    listed = text[: patch.start()] if patch else text
    if "Notes" in listed:
        listed = _NOTES.sub("", listed)
    paths = [path for line in _lines(listed) for path in _in_list(line)]
    if patch:
        paths += (path for line in _lines(text[patch.start() :]) for path in _in_patch(line))
    return tuple(dict.fromkeys(map(_unquoted, paths) if '"' in text else paths))


def _lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if 0 < len(line) <= _MAX_LINE]


def _in_list(line: str) -> list[str]:
    if line.startswith(" "):
        path, bar, count = line[1:].rpartition(" |")
        # `--stat` cuts the front off a long path, and what is left is no path.
        is_whole = bar and _STAT_COUNT.match(count) and not path.startswith("...")
        return _both_names(path.rstrip()) if is_whole else []
    if "\t" not in line:
        return [] if line == "---" else [line]
    if status := _STATUS.match(line):
        return status[1].split("\t")
    numstat = _NUMSTAT.match(line)
    return _both_names(numstat[1]) if numstat else []


def _in_patch(line: str) -> Iterator[str]:
    if line.startswith("diff --git "):
        both = line.removeprefix("diff --git ")
        old, new = both[: len(both) // 2], both[len(both) // 2 + 1 :]
        quote = '"' if old.startswith('"') else ""
        if old == new:
            yield new
        elif old[len(quote) + 1 :] == new[len(quote) + 1 :]:
            yield quote + new[len(quote) + 2 :]
    elif named := _PATCH_PATH.match(line):
        yield named[1]


def _both_names(path: str) -> list[str]:
    """A rename is `old => new`, or `src/{old => new}/name`."""
    if " => " not in path:
        return [path]
    if parts := _RENAME.fullmatch(path):
        before, old, new, after = parts.groups()
        return [(before + name + after).replace("//", "/").lstrip("/") for name in (old, new)]
    return path.split(" => ")


def _unquoted(path: str) -> str:
    """Git writes an unusual path as a C string of its UTF-8 bytes."""
    if len(path) < 2 or not path.startswith('"') or not path.endswith('"'):
        return path
    return _ESCAPE.sub(_unescaped, path[1:-1].encode(errors="replace")).decode(errors="replace")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return codecs.decode(escape[0], "unicode_escape").encode("latin-1")
