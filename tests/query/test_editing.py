import pytest
from hypothesis import given
from hypothesis import strategies as st

from prsearch.query.editing import chosen, exclude, narrow, remove, replace


@pytest.mark.parametrize(
    ("query", "edited"),
    [
        ("", "author:bo"),
        ("leak", "leak author:bo"),
        ("leak OR crash", "(leak OR crash) author:bo"),
        ("leak OR", "leak author:bo"),
        ("(leak OR crash", "(leak OR crash) author:bo"),
        ('"a leak', '"a leak" author:bo'),
        ("author:bo leak", "author:bo leak"),
        ("author:bo,cy leak", "leak author:bo"),
        ("-author:bo -author:cy", "-author:cy author:bo"),
    ],
)
def test_narrow(query, edited):
    assert narrow(query, "author", "bo") == edited


def test_exclude_remove_and_replace():
    assert exclude("leak OR crash", "label", "good first") == '(leak OR crash) -label:"good first"'
    assert narrow("label:a,B leak", "label", "b") == "leak label:b"
    assert remove("label:a,B leak", "label", "b") == "label:a leak"
    assert replace("sort:created a OR b", "sort", "merged") == "(a OR b) sort:merged"
    assert narrow("", "state", "closed") == "outcome:closed"


@given(st.text(min_size=1).filter(str.strip))
def test_any_value_stays_one_value(value):
    assert chosen(narrow("leak", "label", value), "label") == [(value, False)]
