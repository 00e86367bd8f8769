"""Close matches and pasted text, on the page and in the API."""

import pytest

from tests.search.test_close import PULLS, SYMPTOM
from tests.web.site import app_for, query_of, soup, texts, view, words, write_index

PASTED = "/usr/bin/ld: cannot find -lClayTest"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with app_for(write_index(tmp_path_factory.mktemp("close"), PULLS)) as app:
        yield app.test_client()


def test_the_page_says_what_its_count_counts_and_one_click_requires_words(client):
    page = view(client, q=SYMPTOM)
    assert words(page.h1) == "1 pull request has every word"
    assert "2 close matches" in texts(page, ".counting")[0]
    first = page.select_one(".hit")
    assert texts(first, ".lacks s") == ["on", "after", "upgrade"]
    assert texts(view(client, first.select_one(".lacks a")["href"]), ".hit-title") == [
        "Plan the year"
    ]


def test_with_only_close_matches_there_is_nothing_to_count_or_export(client):
    page = view(client, q="kiln cracks thunderstorm")
    assert words(page.h1) == "No pull request has every word"
    assert len(page.select(".hit")) == len(page.select(".lacks")) > 0
    assert not page.select(".menu, .facets, .chart")


def test_pasted_text_says_so_and_offers_the_other_reading(client):
    page = view(client, q=PASTED, typing=1)
    assert words(page.h1) == "1 pull request has this text"
    assert texts(page, ".hit:first-child mark")[-1] == PASTED[1:]
    assert query_of(page.select_one("a[href*=export]")) == f'"{PASTED}"'
    other = view(client, page.select_one(".reading a")["href"])
    assert not other.select(".reading") and "Link the tests" not in texts(other, ".hit-title")


def test_a_log_past_the_limit_gets_advice_and_the_closest(client):
    response = client.get("/", query_string={"q": "frame " * 5000 + "ThermocoupleError"})
    assert response.status_code == 400
    assert texts(soup(response), ".closest .hit-title") == ["Retry the probe"]


def test_the_api_lists_what_the_page_does_only_on_request(client):
    def ask(query, **more):
        return client.get("/api/search", query_string={"q": query, **more}).json

    wide, strict = ask(SYMPTOM, close="true"), ask(SYMPTOM)
    assert [hit["title"] for hit in wide["hits"]] == texts(view(client, q=SYMPTOM), ".hit-title")
    assert wide["hits"][0]["missing"] == ["on", "after", "upgrade"]
    assert (wide["total"], wide["facets"]) == (strict["total"], strict["facets"])
    assert list(strict) == ["total", "hits", "facets", "notices"]
    assert (ask(PASTED)["total"], ask(PASTED, close="true")["total"]) == (0, 1)
    assert ask("comments:kiln", close="true")["advice"][0]["query"] == "comment:kiln"
