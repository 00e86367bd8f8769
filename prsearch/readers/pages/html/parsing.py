"""Markup to a tree, within limits, and small ways to read the tree."""

import re
import warnings
from datetime import datetime

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from lxml import etree

from prsearch.errors import InputError
from prsearch.readers.dates import parse_date
from prsearch.readers.limits import MAX_HTML_ATTRIBUTES, MAX_HTML_DEPTH, MAX_HTML_TAGS
from prsearch.readers.pages.dates import parse_shown


class _Gauge:
    """A parser target that builds nothing, so it refuses a page before a tree costs memory."""

    def __init__(self) -> None:
        self.depth = self.tags = self.attributes = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        self.tags += 1
        self.attributes += len(attributes)
        if self.depth > MAX_HTML_DEPTH:
            raise InputError(f"its HTML is nested more than {MAX_HTML_DEPTH} deep")
        if self.tags > MAX_HTML_TAGS:
            raise InputError(f"its HTML has more than {MAX_HTML_TAGS:,} tags")
        if self.attributes > MAX_HTML_ATTRIBUTES:
            raise InputError(f"its HTML has more than {MAX_HTML_ATTRIBUTES:,} attributes")

    def end(self, tag: str) -> None:
        self.depth -= 1

    def comment(self, text: str) -> None:
        self.start("!--", {})
        self.end("!--")

    def close(self) -> None:
        """lxml asks every target for a result."""


def parse(markup: str) -> BeautifulSoup:
    markup = markup.encode("utf-8", "replace").decode("utf-8")  # lxml refuses lone surrogates
    # Pages saved as one file inline their images, and libxml2 gives up on a huge attribute.
    markup = re.sub(r";base64,[\w+/=]{1000,}", ";base64,", markup)
    gauge = etree.HTMLParser(target=_Gauge())
    gauge.feed(markup)
    gauge.close()
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        return BeautifulSoup(markup, "lxml")


def text_of(tag: Tag | None, separator: str = "") -> str:
    return " ".join(tag.get_text(separator).split()) if tag else ""


def attribute(tag: Tag | None, name: str) -> str:
    return str(tag.get(name) or "") if tag else ""


def has_class(tag: Tag, *names: str) -> bool:
    return any(name in names for name in tag.get_attribute_list("class"))


def enclosing(tag: Tag, *classes: str) -> Tag | None:
    """The nearest ancestor with one of these classes."""
    return next((parent for parent in tag.parents if has_class(parent, *classes)), None)


def time_in(tag: Tag) -> datetime | None:
    """The first time shown inside an element."""
    shown = tag.find(["relative-time", "time", "time-ago", "local-time"])
    return parse_date(attribute(shown, "datetime")) or parse_shown(text_of(shown))
