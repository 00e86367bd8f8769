"""Matching on a real node, with the defaults that would make it silently wrong."""

import random
from datetime import UTC, datetime

import pytest

from prsearch.engines.opensearch import searcher
from prsearch.engines.protocol import Count, Facet, Request
from prsearch.errors import QueryError
from prsearch.fields import ALL_TEXT
from prsearch.model import Comment, IndexInfo, PullRequest
from prsearch.query import tree
from prsearch.query.resolver import MAX_TERMS, resolve
from prsearch.query.syntax import MAX_DEPTH
from prsearch.query.tree import Everything, Glob, Keyword, Phrase, Sort, Word
from tests.engines import model
from tests.engines.suite import SORTS, EngineSuite, numbers, pull, write

pytest_plugins = ["tests.engines.cluster"]


@pytest.fixture
def engine(connect):
    return connect()


class TestOpenSearch(EngineSuite):
    pass


def total(engine, query):
    return engine.snapshot().search(Request(query)).total


def counts(engine, facet, query=None):
    request = Request(query or Everything(), limit=0, facets=(facet,))
    return engine.snapshot().search(request).facets[facet.field]


def test_a_prefix_in_a_phrase_finds_every_expansion(engine):
    words = [f"kern{n}" for n in range(4500)]  # over the clause limit on each shard
    texts = [" ".join(f"load {word}" for word in words[start::300]) for start in range(300)]
    write(engine, *(pull(n, body=text, author="amy") for n, text in enumerate(texts, 1)))
    for prefix in ("k", "ke", "ker", "kern"):
        loads = Phrase(("load", prefix), ALL_TEXT, prefix=True)
        assert total(engine, loads) == total(engine, tree.Said(("amy",), loads)) == 300
        assert total(engine, Phrase(("unload", prefix), ALL_TEXT, prefix=True)) == 0


def test_a_phrase_stays_within_one_comment(engine):
    write(engine, pull(1, comments=(Comment(body="tile"), Comment(body=""), Comment(body="pool"))))
    for last in ("p", "po", "poo", "pool"):
        assert numbers(engine, Phrase(("tile", last), ALL_TEXT, prefix=True)) == []


def test_a_name_with_many_terms_keeps_to_one_position(engine):
    name = "AsyncSparseTileLoaderFactoryProviderRegistryBuilder"
    write(engine, pull(1, f"drop {name} now"))
    for term in ("async", "builder", "registrybuilder", name.lower()):
        assert numbers(engine, Phrase(("drop", term, "now"), ALL_TEXT)) == [1]


def test_the_longest_and_the_deepest_query_are_answered(engine):
    words = ["".join(random.Random(n).choices("bcdfghk", k=9)) for n in range(MAX_TERMS)]
    write(engine, pull(1, body=" ".join(words)), pull(2, words[-1], labels=(words[-1],)), pull(3))
    assert numbers(engine, resolve(" ".join(words)).node) == [1]
    assert numbers(engine, resolve(" ".join(words[:150])).node) == [1]
    assert numbers(engine, tree.any_of(Word(word, ALL_TEXT) for word in words)) == [1, 2]
    assert numbers(engine, tree.any_of(Keyword("label", word) for word in [*words, *"ab"])) == [2]
    nested = words[0]
    for word in words[1 : MAX_DEPTH // 2]:
        nested = f"{word} (absent OR ({nested}))"
    for query in (nested, f"-(absent OR {words[-1]} number:2..3) {nested}"):
        assert numbers(engine, resolve(query).node) == [1]
        assert numbers(engine, tree.Not(resolve(query).node)) == [2, 3]


def test_what_the_cluster_cannot_evaluate_is_refused(engine):
    write(engine, *(pull(n, "a b", files=("a/b",)) for n in range(1, 9)))
    phrases = tree.any_of(Phrase(("a", f"b{n}"), ALL_TEXT) for n in range(MAX_TERMS))
    with pytest.raises(QueryError, match="max_clause_count"):
        numbers(engine, phrases)
    with pytest.raises(QueryError, match="too many wildcards"):
        numbers(engine, Glob("path", "*a" + "?" * 40))


def test_values_are_never_read_as_syntax(engine):
    odd = [
        'a"b\\d',
        "x.y|z",
        "(a)[b]{1}",
        "<1-9>",
        "@~&#^+",
        "\\w",
        "😀 é",
        "é" * 1000,
        "显" * 1000,
    ]
    write(engine, *(pull(n, labels=(v.upper(),), files=(v,)) for n, v in enumerate(odd, 1)))
    for number, value in enumerate(odd, 1):
        key = model.FIELD["label"].key(value)
        assert numbers(engine, Keyword("label", key, prefix=True)) == [number]
        assert numbers(engine, Glob("path", key[:-1] + "?")) == [number]
        assert counts(engine, Facet("label", prefix=key)) == [Count(value.upper(), 1)]
    assert numbers(engine, Keyword("label", "\ud800")) == []


def test_numbers_and_ids_of_any_size_fit(engine):
    long = PullRequest(id="example.org/" + "显" * 300 + "#7", number=7, additions=10**19)
    write(engine, long, pull(1, additions=3))
    assert numbers(engine, tree.Range("additions", 10**18, 10**30)) == [7]
    assert numbers(engine, tree.Range("additions", -(10**30), 3)) == [1]
    with engine.writer() as writer:
        writer.delete([long.id])
        writer.commit(IndexInfo())
    assert numbers(engine) == [1]


def test_a_value_that_leads_on_no_shard_is_counted_in_full(engine):
    # Each pull request's own labels fill its shard's list of the commonest, ahead of "zebra".
    own = [[f"{number}-{n}" for n in range(200)] for number in range(12)]
    pulls = [pull(n, labels=(*own[n % 12], "zebra" if n < 7 else "")) for n in range(1, 61)]
    write(engine, *pulls)
    facet = Facet("label", 3)
    assert [(c.value, c.count) for c in counts(engine, facet)] == model.facet_counts(pulls, facet)


def test_a_facet_is_spelt_as_most_of_the_matches_spell_it(engine):
    labels = ["Bug", "Bug", "Bug", "bug", "bug", "BUG"]
    write(engine, *(pull(n, labels=(label, "Docs")) for n, label in enumerate(labels, 1)))
    assert counts(engine, Facet("label")) == [Count("Bug", 6), Count("Docs", 6)]
    assert counts(engine, Facet("label", 1), tree.Range("number", 3)) == [Count("bug", 4)]
    assert counts(engine, Facet("label", 1), tree.Range("number", 6)) == [Count("BUG", 1)]


def test_thousands_of_facet_values_keep_their_spellings(engine):
    labels = [f"Module {n:04}" for n in range(3000)]
    write(engine, *(pull(n + 1, labels=tuple(labels[n::10])) for n in range(10)))
    for limit in (250, 20_000):
        assert [c.value for c in counts(engine, Facet("label", limit))] == labels[:limit]


def test_a_scan_keeps_its_order_and_its_commit_over_many_pages(engine, monkeypatch):
    monkeypatch.setattr(searcher, "PAGE", 7)
    days = [datetime(2020, 1, 1 + n % 3, tzinfo=UTC) if n % 2 else None for n in range(40)]
    pulls = [pull(n, "tile " * (1 + n % 4), created=day) for n, day in enumerate(days, 1)]
    write(engine, *pulls)
    snapshot, tile = engine.snapshot(), Word("tile", ALL_TEXT)
    for sort in SORTS:
        assert list(snapshot.scan(Everything(), sort)) == model.ordered(pulls, sort)
    assert list(snapshot.scan(tile, Sort())) == snapshot.search(Request(tile, limit=99)).pulls

    scan = snapshot.scan(Everything(), Sort("number", ascending=True))
    first = next(scan)
    write(engine, pull(30, "changed"), pull(41))
    assert [first, *scan] == pulls


def test_a_page_may_be_of_any_size_and_anywhere(engine):
    write(engine, pull(1), pull(2), pull(3))
    for offset, limit, wanted in [(1, 10**30, [2, 3]), (10**30, 5, []), (3, 5, [])]:
        found = engine.snapshot().search(Request(Everything(), offset=offset, limit=limit))
        assert (found.total, [each.number for each in found.pulls]) == (3, wanted)
