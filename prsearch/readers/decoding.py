"""From bytes to text with plain line ends, whichever way the file was saved."""

import codecs
import re
from collections.abc import Iterable, Iterator

from prsearch.errors import InputError
from prsearch.readers.limits import MAX_RECORD_CHARACTERS, MB

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_LATIN_PAGES = ("cp1252", "cp1250", "mac_roman")
_OTHER_PAGES = (
    *("cp932", "euc_jp", "gb18030", "big5", "cp949"),
    *("cp1251", "koi8_r", "cp1253", "cp1255", "cp1256", "cp874"),
)
# Browsers read each of these names as its Windows superset, and pages rely on that.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
}

_META_CHARSET = re.compile(rb"<meta\s[^<>]{0,200}?charset\s{0,9}=[\s\"']{0,9}([\w-]{1,40})", re.I)
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c\x1d\x1f]")
_PLAIN = re.compile("[\t\n\r -~]")
_LEGACY_WORDS = re.compile(rb"[A-Za-z]{0,12}[\x80-\xff][\x40-\xff]{0,200}")
_NOT_WORDLIKE = re.compile(r"(?<=[A-Za-z])(?:[^\w\x00-\x7f\xa0’–—…·][a-z]|[¹³¼¾])|[a-z][À-Þ]|�")


def _as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("prsearch.western", _as_western)


def is_text(head: bytes) -> bool:
    text = head[:4096].decode(_wide_encoding(head) or "latin-1", "replace")
    return len(_CONTROL.findall(text)) <= len(text) // 50


def decode(head: bytes, chunks: Iterable[bytes], declared: str | None = None) -> Iterator[str]:
    """The text of `chunks`, which start with `head`.

    Text is UTF-8 for as long as it can be, whatever it declares: tools that convert a page leave
    its declaration as it was.
    """
    encoding = _wide_encoding(head)
    decoder = codecs.getincrementaldecoder(encoding or "utf-8")("replace" if encoding else "strict")
    # A lone CR ends a line only where nothing else does. Elsewhere it is part of a message.
    lone_cr = "\r" if b"\n" in head else "\n"
    first = all_ascii = True
    held = ""  # a CR whose LF may be in the next chunk
    for chunk in chunks:
        try:
            text = decoder.decode(chunk)
        except UnicodeDecodeError:
            chunk = decoder.getstate()[0] + chunk
            if all_ascii and not _is_mostly_utf8(chunk):
                page = _declared_page(head, declared) or _guess_page(chunk)
                decoder = codecs.getincrementaldecoder(page)("replace")
            else:
                decoder = codecs.getincrementaldecoder("utf-8")("prsearch.western")
            text = decoder.decode(chunk)
        all_ascii = all_ascii and text.isascii()
        if first and text:
            text, first = text.lstrip("\ufeff"), False
        if held or "\r" in text:
            text = held + text
            text, held = (text[:-1], "\r") if text.endswith("\r") else (text, "")
            text = text.replace("\r\n", "\n").replace("\r", lone_cr)
        yield text
    decoder.errors = "prsearch.western" if not encoding else "replace"
    yield (held and "\n") + decoder.decode(b"", final=True)


def in_whole_lines(texts: Iterable[str]) -> Iterator[str]:
    """The same text, in pieces that end where a line does."""
    pending: list[str] = []
    size = 0
    for text in texts:
        complete, newline, rest = text.rpartition("\n")
        if newline:
            yield "".join([*pending, complete, newline])
            pending, size = [], 0
        pending.append(rest)
        size += len(rest)
        if size > MAX_RECORD_CHARACTERS:
            raise InputError(f"a line is longer than the limit of {MAX_RECORD_CHARACTERS // MB} MB")
    if size:
        yield "".join(pending)


def _wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32: by its mark, or since only that reading gives much plain ASCII."""
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    sample = head[:4096]
    if b"\0" in sample:
        for encoding in _WIDE:
            text = sample.decode(encoding, "replace")
            if len(_PLAIN.findall(text)) > len(text) // 4 and "\0" not in text:
                return encoding
    return None


def _is_mostly_utf8(data: bytes) -> bool:
    text = data.decode(errors="replace")
    invalid = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - invalid >= invalid


def _declared_page(head: bytes, declared: str | None) -> str | None:
    if not declared and (meta := _META_CHARSET.search(head)):
        declared = meta[1].decode()
    try:
        name = codecs.lookup(declared or "ascii").name
    except (LookupError, ValueError):
        return None
    is_page = name.startswith(("cp", "iso8859", "euc", "gb", "big5", "shift", "koi8", "mac", "tis"))
    return _SUPERSETS.get(name, name) if is_page else None


def _guess_page(data: bytes) -> str:
    """The code page in which the words that are not ASCII look most like words."""
    sample = b" ".join(_LEGACY_WORDS.findall(data)[:500])
    high = len(re.findall(rb"[\x80-\xff]", sample))
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample)))
    if in_runs > high // 3:  # accents come singly, other scripts in runs
        from charset_normalizer import from_bytes  # slow to import, and rarely needed

        if best := from_bytes(sample, cp_isolation=list(_OTHER_PAGES)).best():
            return best.encoding
    return min(
        _LATIN_PAGES, key=lambda page: len(_NOT_WORDLIKE.findall(sample.decode(page, "replace")))
    )
