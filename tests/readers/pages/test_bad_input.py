"""Other pages, other documents, damage and limits."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prsearch.errors import InputError
from prsearch.model import Record, Skipped
from prsearch.readers import limits
from prsearch.readers.limits import (
    MAX_HTML_DEPTH,
    MAX_HTML_TAGS,
    MAX_TEXT_CHARACTERS,
    MAX_TEXT_LINES,
)
from prsearch.readers.pages import is_cut_short, read_page
from tests.readers.pages.samples import (
    SUGGESTIONS,
    URL,
    WHOLE_PAGE,
    WINDOW_TITLE,
    bodies,
    everything_kept,
    html_comment,
    html_event,
    html_page,
)


def github_page(title):
    return f'<html><head><title>{title}</title><meta name="hostname" content="github.com"></head>'


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (github_page("Mugs crack · Issue #398 · pottery/kiln · GitHub"), "an issue"),
        (github_page("Pull requests · pottery/kiln"), "a list of pull requests or issues"),
        (github_page("Page not found · GitHub"), "an error page"),
        (github_page("GitHub - pottery/kiln"), "another GitHub page"),
        ("source: https://github.com/pottery/kiln/issues/398\n\nMugs crack", "an issue"),
        ("Mugs crack #398\nOpen\nodile opened this issue Mar 1, 2021 · 2 comments", "an issue"),
        ("Mugs crack #398\nComments\n| Mine too. |", "an issue"),
    ],
)
def test_other_pages_are_skipped(page, reason):
    assert read_page(page) == Skipped(source="", reason=reason)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "<html><title>Recipes</title><p>Open a pull request</p></html>",
        f"# Notes\n\nFix the kiln #412\n\nSee {URL} on GitHub.",
        f"# Reading\n\n- [{WINDOW_TITLE}]({URL})",
    ],
)
def test_other_documents_are_not_recognised(text):
    assert read_page(text) is None


def test_a_description_may_quote_an_html_document():
    page = f"{WINDOW_TITLE}\n\nIt fails on:\n```\n<html>\n<meta charset=x>\n```"
    assert "<meta charset=x>" in read_page(page).body


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        pytest.param(github_page(WINDOW_TITLE), "ends before", id="cut short"),
        pytest.param(f"Conversation\n{SUGGESTIONS}", "number", id="no number"),
        pytest.param(html_page("<div>" * 100 * MAX_HTML_DEPTH), "nested", id="deep"),
        pytest.param(html_page("<br>" * MAX_HTML_TAGS), "tags", id="wide"),
        pytest.param(html_page("<!---->" * MAX_HTML_TAGS), "tags", id="comments"),
        pytest.param(html_page("<br a b c d e>" * MAX_HTML_TAGS), "attributes", id="attributes"),
        pytest.param(WINDOW_TITLE + "\nx" * MAX_TEXT_LINES, "lines", id="long"),
        pytest.param(WINDOW_TITLE + "\n`" * MAX_TEXT_LINES, "lines", id="long, of no words"),
        pytest.param(WINDOW_TITLE + "\n" + "x" * MAX_TEXT_CHARACTERS, "characters", id="large"),
    ],
)
def test_a_broken_or_huge_page_is_refused_with_its_cause(page, cause):
    with pytest.raises(InputError, match=cause):
        read_page(page)


def test_nesting_just_below_the_limit_is_read():
    nested = "<b><i>" * (MAX_HTML_DEPTH // 2 - 10) + "deep"
    [body] = bodies(read_page(html_page(html_comment("tomasz", "issuecomment-2", nested))))
    assert "deep" in body


HTML = html_page(html_comment("mirela", "issue-1", "<p>Hi</p>") + html_event("odile", "reviewed"))


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.sampled_from([WHOLE_PAGE, HTML]), st.randoms(use_true_random=True))
def test_a_damaged_page_is_read_or_refused(page, random):
    lines = [line for line in page.split("\n") if random.random() < 0.9]
    start = random.randrange(len(lines))
    lines[start : start + 9] = reversed(lines[start : start + 9])
    with contextlib.suppress(InputError):
        result = read_page("\n".join(lines)[: random.randrange(2 * len(page))])
        assert not isinstance(result, Record) or result.number is not None


def test_a_very_long_numbered_list_keeps_its_items():
    items = "".join(f"<li>step{number}</li>" for number in range(600))
    page = html_page(html_comment("tomasz", "issuecomment-2", f"<ol>{items}</ol>"))
    [body] = bodies(read_page(page))
    assert body.splitlines() == [f"- step{number}" for number in range(600)]


@pytest.mark.parametrize("page", [WHOLE_PAGE, HTML], ids=["text", "html"])
def test_a_page_that_takes_too_long_is_refused(monkeypatch, page):
    monkeypatch.setattr(limits, "MAX_PAGE_SECONDS", -1)
    with pytest.raises(InputError, match="seconds to read"):
        read_page(page)


@pytest.mark.parametrize(
    "words",
    [
        pytest.param("odile assigned tomasz" + ", and bot" * 20 + "!", id="people"),
        pytest.param("odile assigned " + "andand bot and " * 20 + "!", id="glued people"),
        pytest.param("Edited 9 times" + " odile edited Mar 3, 2025" * 50 + "!", id="edits"),
        pytest.param("[](<[](>" * 5_000, id="links"),
    ],
)
def test_words_that_can_be_read_in_many_ways_are_read_in_one(words):
    page = "\n".join([WINDOW_TITLE, "Conversation", *[words] * 5])
    assert words in everything_kept(read_page(page))


def test_a_cut_anywhere_in_the_timeline_is_noticed():
    start, end = HTML.index("js-discussion"), HTML.rindex("</div>")
    assert all(is_cut_short(HTML[:at]) for at in range(start, end))


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(HTML, id="whole"),
        pytest.param(HTML.removesuffix("</body></html>"), id="minified"),
        pytest.param(HTML.replace("<nav>", "<div><nav>"), id="stray div"),
        pytest.param(HTML + "<div>Translate this page</div>", id="browser extension"),
        pytest.param(WHOLE_PAGE + "<div>", id="text"),
    ],
)
def test_a_whole_page_is_not_called_cut_short(page):
    assert not is_cut_short(page)
