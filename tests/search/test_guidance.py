"""Snippets, completion, advice and the views around a search."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prsearch.engines.protocol import Count
from prsearch.errors import QueryError
from prsearch.query.editing import exclude, narrow
from prsearch.search import explore
from prsearch.search.advice import advise
from prsearch.search.completion import complete
from tests.search.shelf import day, found, index_of, pull, said

FILLER = "Nothing to see in this part. " * 30


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return index_of(
        tmp_path_factory.mktemp("guidance"),
        pull(
            1,
            "Cache the ShaderPool",
            body=f"A leak. {FILLER}",
            comments=(said("bo", f"{FILLER}This pool\nleaked twice. {FILLER}"),),
            author="ines",
            areas=("vulkan",),
            labels=("module: vulkan",),
            files=("src/gpu/pool.cc",),
            created=day("2021-04-02"),
            state="merged",
        ),
        pull(
            2,
            "Shaders for the kiln",
            author="bo",
            areas=("vulkan", "video"),
            files=("src/kiln.cc", "docs/kiln.md"),
            created=day("2020-01-05"),
            references=("github.com/kiln/glaze#1", "github.com/kiln/glaze#99"),
            state="closed",
        ),
        pull(3, "Fix the kiln", author="ines", labels=("good first issue",)),
    )


def marked(snippet):
    return [snippet.text[start:end] for start, end in snippet.spans]


def test_snippets_show_the_title_and_the_passage_with_most_words(index):
    title, passage = index.search("pool leaks").hits[0].snippets
    assert (title.field, marked(title)) == ("title", ["Pool"])
    assert (passage.field, passage.author, passage.position) == ("comment", "bo", 0)
    assert marked(passage) == ["pool", "leaked"]
    assert passage.text.startswith("…") and len(passage.text) < 230


def test_snippets_keep_to_the_fields_and_words_that_match(index):
    (title,) = index.search("pool -cooling in:title").hits[0].snippets
    assert marked(title) == ["Pool"]


def test_snippets_drop_markdown_unless_the_match_is_in_it(tmp_path):
    body = "## Why\n* see the **big** [note](https://example.org/cones)\n```py\nfire()\n```"
    index = index_of(tmp_path, pull(1, "Title", body=body))
    assert index.search("fire").hits[0].snippets[0].text == "Why see the big note fire()"
    assert marked(index.search("cones").hits[0].snippets[0]) == ["cones"]


def test_completes_names_and_values_with_counts(index):
    assert [c.label for c in complete(index, "kiln au")] == ["author:"]
    assert [(c.query, c.count) for c in complete(index, "area:v")] == [
        ("area:vulkan ", 2),
        ("area:video ", 1),
    ]
    assert [(c.label, c.count) for c in complete(index, "author:ines area:v")] == [
        ("area:vulkan", 1)
    ]
    assert [c.query for c in complete(index, "label:vul kiln", 9)] == []
    assert [c.query for c in complete(index, "label:vul pool", 9)] == [
        'label:"module: vulkan" pool'
    ]
    assert [c.query for c in complete(index, "path:src/")] == ["path:src/gpu/"]


def test_advice_counts_the_query_without_each_part(index):
    without = advise(index, "author:ines area:video").without
    assert [(a.change, a.query, a.total) for a in without] == [
        ("author:ines", "area:video", 1),
        ("area:video", "author:ines", 2),
    ]


@pytest.mark.parametrize(
    ("query", "better"),
    [("klin", "kiln"), ("area:vulcan", "area:vulkan"), ("author:inse klin", "author:ines kiln")],
)
def test_advice_offers_spellings_from_the_index(index, query, better):
    assert advise(index, query).spellings[0].query == better


def test_advice_offers_the_closest_among_the_filters_matches(index):
    assert [hit.pull.number for hit in advise(index, "kiln explodes author:bo").closest] == [2]


def test_months_folders_and_links(index):
    assert explore.breakdown(index, "").months == [Count("2020-01", 1), Count("2021-04", 1)]
    assert explore.breakdown(index, "").folders == [Count("src/", 2), Count("docs/", 1)]
    assert explore.breakdown(index, "", "src/").folders == [Count("src/gpu/", 1)]


PIECES = [
    *["kiln", "shader", "sha", "fix(a", "b)", "pool", "OR", "AND", "NOT", "(", ")", '"', "-", "*"],
    *[
        "author:ines",
        "author:",
        "area:v*",
        'label:"a',
        "area:(",
        "is:me",
        "label:",
        "sort:created",
        ",",
        "\\",
        "窑",
        "#",
    ],
]
queries = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", ""]))).map(
    lambda pairs: "".join(piece + gap for piece, gap in pairs)
)


@given(queries)
def test_a_click_on_a_facet_finds_what_it_counted(index, query):
    try:
        results = index.search(query, typing=True)
    except QueryError:
        return
    settled = explore.settled(index, query, results.total)
    if results.notices or index.search(settled).notices:
        return
    assert index.count(settled) == results.total
    for name in ("author", "area", "label", "state"):
        for count in results.facets[name]:
            assert index.count(narrow(settled, name, count.value)) == count.count
            assert index.count(exclude(settled, name, count.value)) == results.total - count.count


@given(st.text(max_size=40) | queries, st.booleans())
def test_any_text_is_answered_or_refused(index, query, typing):
    try:
        assert set(found(index, query, typing=typing)) <= {1, 2, 3}
        complete(index, query)
    except QueryError as refusal:
        assert "Example" in str(refusal) or "nested" in str(refusal)
