"""A page that a browser saved as a single file: a MIME message, one of whose parts is the HTML."""

import re
from email.parser import BytesHeaderParser
from typing import cast

from prsearch.readers.decoding import decode

_FIRST_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*[A-Za-z-]+:")
_RELATED = re.compile(rb"(?:^|[\r\n])content-type:\s{0,9}multipart/related", re.I)
_HTML_TYPE = re.compile(rb"\ncontent-type:\s{0,9}text/html", re.I)
_PART_HEAD = re.compile(rb"(\n--.{1,200})\n((?:.{1,9999}+\n){1,99}+)\n")
_TRAILING_SPACE = re.compile(rb"(?<![ \t])[ \t]++\n")


def is_mhtml(head: bytes) -> bool:
    return bool(_FIRST_HEADER.match(head) and _RELATED.search(head, 0, 4096))


def html_of(saved: bytes) -> str:
    """The first HTML part. It is cut out first, since `email` is slow over all the images."""
    saved = _TRAILING_SPACE.sub(b"\n", saved.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    declared = _HTML_TYPE.search(saved)
    head = declared and _PART_HEAD.match(saved, saved.rfind(b"\n--", 0, declared.start()))
    if not head:
        return ""
    content = saved[head.end() :].partition(head[1])[0]
    part = BytesHeaderParser().parsebytes(head[2])
    part.set_payload(content.decode("ascii", "surrogateescape"))
    html = cast(bytes, part.get_payload(decode=True))
    return "".join(decode(html, [html], part.get_content_charset()))
