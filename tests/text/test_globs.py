from hypothesis import given
from hypothesis import strategies as st

from prsearch.text.globs import compile_glob, longest_literal
from tests.engines.model import fits

names = st.text("ab", min_size=1, max_size=3)
wild_names = st.sampled_from(["**", "*", "a", "a*", "*b", "?", "*a*b", "a?*"])


@given(st.lists(names, min_size=1, max_size=4), st.lists(wild_names, min_size=1, max_size=4))
def test_agrees_with_a_plain_recursion(path, pattern):
    assert bool(compile_glob("/".join(pattern)).match("/".join(path))) == fits(path, pattern)
    assert longest_literal("/".join(pattern)) in "/".join(path) or not fits(path, pattern)


def test_many_stars_do_not_backtrack():
    assert not compile_glob("*a" * 30 + "b").match("a" * 500)
    assert not compile_glob("**/a/" * 30 + "b").match("a/" * 500 + "c")
