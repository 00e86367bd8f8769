"""The pages that explain: advice, and the syntax with its examples."""

import pytest

from prsearch.fields import QUALIFIERS
from tests.web.site import app_for, query_of, soup, total, view, words


@pytest.mark.parametrize(
    ("typed", "better"),
    [
        ({"q": "file:cache.md"}, "path:cache.md"),
        ({"q": "status:closed leak"}, "is:closed leak"),
        ({"q": "comments:eviction"}, "comment:eviction"),
        ({"q": "leak is:mergd", "typing": 1}, "leak is:merged"),
    ],
)
def test_advice_is_a_link_that_finds_something(kiln_client, typed, better):
    page = soup(kiln_client.get("/", query_string=typed))
    links = page.select(".ways a, .advice a")
    assert query_of(links[0]) == better
    assert all(total(view(kiln_client, link["href"])) for link in links)


def test_each_link_of_the_syntax_page_finds_something(kiln_client):
    page = view(kiln_client, "/syntax")
    assert sorted(row["id"] for row in page.select("tr[id]")) == sorted(f.name for f in QUALIFIERS)
    assert words(page.select_one("#repo a")) == "repo:acme/kiln"
    for link in page.select(".reference a"):
        assert kiln_client.get("/api/search", query_string={"q": query_of(link)}).json["total"]


def test_the_syntax_can_be_read_before_there_is_an_index(tmp_path):
    with app_for(tmp_path / "none") as app:
        page = view(app.test_client(), "/syntax")
    assert words(page.select_one("#author code")) == "author:amy"
    assert not page.select(".reference a")
