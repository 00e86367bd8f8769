"""A page that a browser saved as a single file: a MIME message whose first part is the HTML."""

import email
import re

from prsearch.errors import InputError
from prsearch.readers.decoding import decode

_FIRST_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*[A-Za-z-]+:")
_RELATED = re.compile(rb"^content-type:\s{0,9}multipart/related", re.I | re.M)


def is_mhtml(head: bytes) -> bool:
    return bool(_FIRST_HEADER.match(head) and _RELATED.search(head, 0, 4096))


def html_of(saved: bytes) -> str:
    try:
        parts = list(email.message_from_bytes(saved.lstrip(b"\xef\xbb\xbf\r\n ")).walk())
    except RecursionError:
        raise InputError("its parts are nested too deeply") from None
    for part in parts:
        html = part.get_payload(decode=True) if part.get_content_type() == "text/html" else None
        if isinstance(html, bytes):
            return "".join(decode(html, [html], part.get_content_charset()))
    return ""
