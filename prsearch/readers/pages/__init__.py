"""Saved pull request pages, as HTML, Markdown or plain text."""

import re

from prsearch.model import Record, Skipped

_DOCUMENT = re.compile(r"(?:^|>)[ \t]*<(?:!doctype html|html|head|body)[\s>]", re.I | re.M)
_FRAGMENT = re.compile(r"""class=["']?[\w -]{0,200}(?:js-discussion|discussion-timeline)""")


def read_page(text: str, repo: str | None = None) -> Record | Skipped | None:
    """Read one page. `repo` stands in where the page does not name its repository.

    None means that the text is no GitHub page. The caller fills in `source`.
    """
    text = _normalized(text)
    # Imported late: Beautiful Soup and the rules are slow to load, and most files are no pages.
    if _is_html(text):
        from prsearch.readers.pages.html.page import read_html

        return read_html(text, repo)
    from prsearch.readers.pages.text.page import read_text

    return read_text(text, repo)


def is_cut_short(text: str) -> bool:
    """Whether a page's HTML stops inside its content. Plain text has no end to go by.

    A minifier drops `</html>`, and a browser closes a stray `<div>`, so it takes both signs.
    """
    markup = _normalized(text).lower()
    is_closed = markup.rfind("</html") > markup.rfind("<div")
    return _is_html(markup) and not is_closed and markup.count("<div") > markup.count("</div>")


def _normalized(text: str) -> str:
    return text.lstrip("\ufeff \t\r\n").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def _is_html(text: str) -> bool:
    if text.startswith("<"):
        return bool(_DOCUMENT.search(text[:10_000]) or _FRAGMENT.search(text))
    # A few lines may stand above the markup, but a description may quote an HTML document too.
    start = _DOCUMENT.search(text[:2000])
    return bool(start and "<meta" in text[start.end() :][:10_000] and "```" not in text[:2000])
