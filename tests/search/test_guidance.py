"""Snippets."""

import pytest

from tests.search.shelf import day, index_of, pull, said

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
