"""A page's HTML to a record."""

import re

from bs4 import Tag

from prsearch.errors import InputError
from prsearch.model import Record, Skipped
from prsearch.readers.limits import HTML_SECONDS_PER_MB, MB
from prsearch.readers.pages.deadline import Deadline
from prsearch.readers.pages.findings import Findings
from prsearch.readers.pages.html.header import read_header
from prsearch.readers.pages.html.markdown import to_markdown
from prsearch.readers.pages.html.parsing import attribute, parse, text_of
from prsearch.readers.pages.html.sidebar import read_sidebar
from prsearch.readers.pages.html.timeline import Timeline
from prsearch.readers.pages.identity import REPO, find_addresses, other_page, parse_window_title
from prsearch.readers.pages.text.page import read_text

_WORTH_PARSING = re.compile(r"github|pull request|discussion-timeline", re.I)


def read_html(markup: str, repo: str | None) -> Record | Skipped | None:
    if not _WORTH_PARSING.search(markup):
        return None
    deadline = Deadline(HTML_SECONDS_PER_MB * len(markup) // MB)
    page = parse(markup)
    deadline.check()
    window_title = text_of(page.find("title"))
    found = _identify(page, window_title)
    conversation = page.find(class_="pull-discussion-timeline")
    is_from_github = bool(_meta(page, "hostname") or _meta(page, "expected-hostname"))
    if found.number is None and not conversation:
        unrelated = Skipped(source="", reason="another GitHub page") if is_from_github else None
        return other_page(window_title) or unrelated

    has_header = read_header(page, found)
    timeline = page.find(class_="js-discussion") or conversation or page.find(id="files")
    if not has_header and not timeline:
        if is_from_github:
            raise InputError("the page ends before the pull request begins; save it again")
        # Reader mode keeps the words and none of the site's markup.
        return read_text(f"{window_title}\n\n{to_markdown(page.body or page, '', deadline)}", repo)
    if found.number is None:
        raise InputError("the page does not give its pull request's number")

    read_sidebar(page, found, deadline)
    if timeline:
        Timeline(found, deadline).read(timeline)
    if not conversation:
        headers = page.select(".file-header[data-path]")
        found.files = [attribute(header, "data-path") for header in headers] or None
    return found.record(repo)


def _identify(page: Tag, window_title: str) -> Findings:
    found = Findings()
    if window := parse_window_title(window_title) or parse_window_title(_meta(page, "og:title")):
        found.take_window_title(window)
    elif other_page(window_title):
        return found
    for address in find_addresses(_meta(page, "og:url")):
        found.take_address(address)
    named = _meta(page, "octolytics-dimension-repository_nwo")
    if not found.repo and re.fullmatch(REPO, named):
        found.repo = named
    if re.fullmatch(r"[\w.-]+", host := _meta(page, "hostname")):
        found.host = host.lower()
    if found.number is None and page.find(class_="pull-discussion-timeline"):
        shown = re.fullmatch(
            r"#(\d{1,9})", text_of(page.select_one(".gh-header-number, h1 > span"))
        )
        found.number = int(shown[1]) if shown else None
    return found


def _meta(page: Tag, name: str) -> str:
    tags = (page.find("head") or page).find_all("meta")
    named = (tag for tag in tags if name in (tag.get("name"), tag.get("property")))
    return attribute(next(named, None), "content")
