import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prsearch.text.marking import Mark, Marker, Pattern, spans_of
from prsearch.text.tokenizer import analyse, chunks, query_terms, tokens


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("XMLParser", ["xmlparser xml parser"]),
        ("listURLs", ["listurls list urls"]),
        ("Conv2dGrad", ["conv2dgrad conv2d grad"]),
        ("__kiln_temp__", ["kiln kilntemp", "temp"]),
        ("C++20 F# a#1 libc++", ["c++", "20", "f#", "a", "1", "libc++ libc"]),
        ("GPUを使う", ["gpu", "を使 を", "使う 使", "う"]),
        ("ｶﾞｽ Straße", ["ガス ガ", "ス", "strasse"]),
        ("हिन्दी", ["हिन्दी"]),
        ("fix🔥👍🏽 ⏲️ → │ ©", ["fix", "🔥", "👍", "⏲"]),
    ],
)
def test_terms(text, terms):
    assert [" ".join(token.terms) for token in tokens(text)] == terms


@pytest.mark.parametrize("text", ["Crème", "ガラス", "한국어"])
def test_composed_and_decomposed_text_agree(text):
    assert query_terms(unicodedata.normalize("NFD", text)) == query_terms(text)


@given(st.text() | st.text("aB_+#. 窑́1é"))
def test_the_indexers_shortcut_gives_the_same_terms(text):
    quick = [token.terms for chunk in chunks(text) for token in analyse(chunk.decode())]
    assert quick == [token.terms for token in tokens(text)]
    assert all(term and "\n" not in term for terms in quick for term in terms)


@pytest.mark.parametrize(
    ("pattern", "text", "marked"),
    [
        (Pattern(("entries",), inflected=True), "An entry, a sentry", ["entry"]),
        (Pattern(("make",), inflected=True), "Making it; it makes", ["Making", "makes"]),
        (Pattern(("cast",)), "SlipCastMould, cast_off, casting", ["Cast", "cast"]),
        (Pattern(("slipcast",)), "a_slip_cast_b", ["slip_cast"]),
        (Pattern(("use",), inflected=True), "us, using", ["using"]),
        (Pattern(("a", "a")), "a " * 5, ["a a", "a a"]),
        (Pattern(("cas",), prefix=True), "a cascade", ["cascade"]),
        (Pattern(("not", "fired")), "fired, not\n fired, not yet", ["not\n fired"]),
        (Pattern(("facade",)), "İ FAÇADE", ["FAÇADE"]),
        (Pattern(("strasse",)), "groß, die Straße", ["Straße"]),
        (Pattern(("the", "files")), "ﬁx the ﬁles", ["the ﬁles"]),
        (Pattern(("窑炉", "炉")), "修复窑炉温度", ["窑炉"]),
        (Pattern(("窑",)), "温度" * 300 + "窑炉", ["窑"]),
    ],
)
def test_marks(pattern, text, marked):
    assert [text[start:end] for start, end in spans_of(Marker([pattern]).marks(text))] == marked


def test_a_word_and_its_prefix_are_one_pattern():
    marker = Marker([Pattern(("firing",), inflected=True), Pattern(("firing",), prefix=True)])
    assert marker.marks("fired, misfiring, firings") == [Mark(0, 5, 0), Mark(18, 25, 0)]
