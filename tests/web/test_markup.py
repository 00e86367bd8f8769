"""Markup in any field or query stays text."""

from urllib.parse import quote
from xml.etree import ElementTree

import pytest

from prsearch.model import SourceStatus
from prsearch.web.pages.templating import marked, with_code
from tests.web.site import MARKUP, PULLS, app_for, soup, words, write_index

QUOTED = quote(MARKUP, safe="")


def assert_inert(page):
    assert [script.get_text() for script in page.select("script")] == [""]
    assert all(image["src"].startswith("/static/") for image in page.select("img"))
    for tag in page.find_all():
        assert not any(name.startswith("on") or name == "style" for name in tag.attrs)
        assert tag.get("href", "/").startswith(("/", "#", "https://"))
    assert "<script>alert(2)</script>{{7*7}}" in words(page.main) + page.select_one("#q")["value"]


@pytest.mark.parametrize(
    "address",
    [
        "/?q=hostile",
        "/?q=alert+in:comments",
        "/?q=hostile+thunderstorm+alert",
        f"/?q={QUOTED}",
        f"/?q=created:x+{QUOTED}",
        f"/?q=hostile+-label:{QUOTED}&typing=1",
        "/pull/66",
        f"/pull/66?q={QUOTED}",
        f"/pull?id={QUOTED}",
        f"/syntax?q={QUOTED}",
    ],
)
def test_in_a_page(kiln_client, address):
    assert_inert(soup(kiln_client.get(address)))


def test_in_a_source_and_the_examples(tmp_path):
    source = SourceStatus(name=MARKUP, kind="forge", error=f"`{MARKUP}`")
    with app_for(write_index(tmp_path, PULLS[-1:], [source])) as app:
        assert_inert(soup(app.test_client().get("/")))


def test_in_a_feed(kiln_client):
    feed = ElementTree.fromstring(kiln_client.get(f"/feed.atom?q=hostile+%01+{QUOTED}").data)
    entry = feed.find("{*}entry")
    assert MARKUP in feed.findtext("{*}title")
    assert MARKUP in entry.findtext("{*}title")
    assert entry.findtext("{*}author/{*}name") == entry.find("{*}category").get("term") == MARKUP
    assert {entry.find(tag).get("type") for tag in ("{*}title", "{*}summary")} == {"text"}
    assert all(link.get("href").startswith("http://") for link in feed.iterfind(".//{*}link"))


@pytest.mark.parametrize(
    ("text", "spans", "shown"),
    [
        ("a <b> c", [(2, 5), (6, 7), (3, 4)], "a <mark>&lt;b&gt; c</mark>"),
        ("``x`` and ``y`", [], '<code class="literal">x</code> and ``y`'),
        ("`<i>_x` y", [(5, 6)], '<code class="literal">&lt;i&gt;_<mark>x</mark></code> y'),
        ("a` and `b", [], "a` and `b"),
        ("`a` b", [(1, 5)], "`<mark>a` b</mark>"),
    ],
)
def test_in_marks_and_backticks(text, spans, shown):
    assert with_code(marked(text, spans)) == shown
