"""The index as Whoosh's own parser, searcher and writer see it."""

import random
from datetime import datetime

import pytest
from whoosh import index, qparser, query, sorting
from whoosh.writing import IndexingError

from prsearch.config import Config
from prsearch.engines import open_engine
from prsearch.errors import OutdatedError
from prsearch.fields import ALL_TEXT, login_key
from prsearch.query.resolver import resolve
from prsearch.query.tree import Phrase, Range, Sort, Suffix
from prsearch.text import tokenizer
from tests.engines import model
from tests.engines.suite import numbers, pull, write
from tests.engines.test_whoosh import changed_several_times

WORDS = ["fix", "fixed", "Tiles", "loader", "façade", "C++", "显存泄漏"]


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    """An index with several segments and deletions, and its pull requests."""
    folder = tmp_path_factory.mktemp("data")
    pulls = changed_several_times(open_engine(Config(index=folder)), random.Random(7))
    with index.open_dir(folder / "whoosh").searcher() as searcher:
        yield searcher, pulls


def search(searcher, text, **options):
    parser = qparser.QueryParser("text", searcher.schema)
    parser.add_plugin(qparser.FuzzyTermPlugin())
    return searcher.search(parser.parse(text), **{"limit": None} | options)


def agree(changed, text, node):
    searcher, pulls = changed
    found = {hit["record"]["id"] for hit in search(searcher, text)}
    assert found == {each.id for each in pulls if model.matches(each, node)}, text
    return found


@pytest.mark.parametrize("field", ["", *(f"{name}:" for name in ALL_TEXT)])
def test_words_phrases_and_prefixes_find_what_prsearch_finds(changed, field):
    for text in (*WORDS, "absent", '"fixes"', '"tile pool"', '"the fix"', "Til*"):
        agree(changed, field + text, resolve(field + text).node)


@pytest.mark.parametrize(
    "text",
    [
        "fix loader",
        "title:pool OR title:42",
        "title:tile AND NOT body:pool",
        "author:AMY is:closed",
        'label:"module: io"',
        "comments:3",
    ],
)
def test_operators_and_filters_find_what_prsearch_finds(changed, text):
    assert agree(changed, text, resolve(text).node)


@pytest.mark.parametrize(
    ("text", "node"),
    [
        ("title:lodaer~2", Phrase(("loader",), ("title",))),
        ("body:po?l", Phrase(("pool",), ("body",))),
        ("comment:*ader", Suffix("ader", ("comment",))),
        ("comments:[2 to 3]", Range("comments", 2, 3)),
        ("created:[19700101 to]", Range("created", 0)),
        ("created:1969", Range("created", None, -1)),
    ],
)
def test_whooshs_own_syntax_works(changed, text, node):
    assert agree(changed, text, node)


def test_hits_are_sorted_and_grouped(changed):
    searcher, pulls = changed
    assert searcher.doc_count() == len(pulls)
    for field in ("number", "created"):
        hits = searcher.search(query.Every(), limit=None, sortedby=[field, "id"])
        wanted = model.ordered(pulls, Sort(field, ascending=True))
        assert [hit["record"]["id"] for hit in hits] == [each.id for each in wanted]
    falling = searcher.search(
        query.Every(), limit=None, sortedby=sorting.FieldFacet("number", reverse=True)
    )
    assert [hit["number"] for hit in falling] == sorted((p.number for p in pulls), reverse=True)
    groups = search(searcher, "author:amy OR author:bob", groupedby="author").groups()
    authors = [login_key(each.author or "") for each in pulls]
    assert {key: len(docs) for key, docs in groups.items()} == {
        key: authors.count(key) for key in ("amy", "bob")
    }


def test_one_segment_gives_fuzzy_terms_stored_fields_and_highlights(tmp_path):
    created = datetime.fromisoformat("2021-03-04T05:06:07Z")
    first = pull(1, "Vulkan leaks", body="shader", labels=("GPU",), created=created)
    write(open_engine(Config(index=tmp_path)), first, pull(2, "shader", body="vulkan"))
    with index.open_dir(tmp_path / "whoosh").searcher() as searcher:
        assert [hit["number"] for hit in search(searcher, "title:vulcan~")] == [1]
        assert list(searcher.field_terms("title")) == ["leaks", "shader", "vulkan"]
        (hit,) = search(searcher, "title:leaking", limit=10)
        assert (hit["title"], hit["body"], hit["label"]) == ("Vulkan leaks", "shader", ["GPU"])
        assert (hit["created"], hit["merged"]) == (created.replace(tzinfo=None), None)
        assert hit.highlights("title") == 'Vulkan <b class="match term0">leaks</b>'


@pytest.mark.parametrize("held", [[], [1]])
def test_its_writer_refuses(tmp_path, held):
    engine = open_engine(Config(index=tmp_path))
    write(engine, *map(pull, held))
    with pytest.raises(IndexingError, match="prsearch index"):
        writer = index.open_dir(tmp_path / "whoosh").writer()
        writer.add_document(title="stray")
        writer.commit()
    assert numbers(engine) == held


def test_it_refuses_an_outdated_index(tmp_path, monkeypatch):
    write(open_engine(Config(index=tmp_path)), pull(1))
    monkeypatch.setattr(tokenizer, "VERSION", -1)
    with pytest.raises(OutdatedError):
        index.open_dir(tmp_path / "whoosh").searcher()
