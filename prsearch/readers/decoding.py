"""From bytes to text, whichever way the file was saved."""

import io
from typing import IO

import chardet

HEAD_BYTES = 1 << 17  # the start of a file, from which its encoding and format are told

# chardet also knows encodings that nobody saves a page or an export in, and may pick them.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "mac-roman"),
    *("iso8859-2", "iso8859-7", "koi8-r", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)


def encoding_of(head: bytes) -> str | None:
    """The encoding of a file that starts with `head`, or None if it is not text."""
    if head.isascii() and b"\0" not in head:  # this is UTF-8 so far, and the rest usually is too
        return "utf-8"
    return chardet.detect(head, include_encodings=_ENCODINGS, compat_names=False)["encoding"]


def open_text(binary: IO[bytes], encoding: str, head: bytes) -> io.TextIOWrapper:
    """A lone CR ends a line only where nothing else does. Elsewhere it is part of a message."""
    return io.TextIOWrapper(binary, encoding, "replace", newline="\n" if b"\n" in head else None)


def to_text(data: bytes) -> str:
    return data.decode(encoding_of(data[:HEAD_BYTES]) or "utf-8", "replace")
