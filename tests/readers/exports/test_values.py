from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prsearch.errors import InputError
from prsearch.model import Record
from prsearch.readers.exports import read_payload, shapes
from tests.readers.payloads import rest_pull


@pytest.mark.parametrize(
    "spelled",
    [
        "2023-04-01T10:00:00Z",
        "2023-04-01T12:00:00+02:00",
        "2023-04-01 10:00:00",
        "2023-04-01 10:00:00 UTC",
        "2023/04/01 03:00:00 -0700",
        " 2023-04-01t10:00:00z ",
        "Sat, 01 Apr 2023 10:00:00 GMT",
        "April 1, 2023 10:00 AM",
        "01-Apr-2023 10:00",
        "Sat Apr 1 12:00:00 2023 +0200",
        "2023-04-01 12:00:00 +0200 CEST",
        "Sat Apr 01 2023 12:00:00 GMT+0200 (Central European Summer Time)",
        "/Date(1680343200000)/",
        1680343200,
        1680343200000,
    ],
)
def test_times_however_spelled(spelled):
    created = read_payload(rest_pull(created_at=spelled)).created
    assert (created, created.tzinfo) == (datetime(2023, 4, 1, 10, tzinfo=UTC), UTC)


@pytest.mark.parametrize("spelled", ["", "soon", "01/02/2023", "9999-12-31T23:00:00-05:00", 0, []])
def test_an_impossible_or_ambiguous_time_is_unknown(spelled):
    assert read_payload(rest_pull(created_at=spelled)).created is None


@pytest.mark.parametrize("size", [-1, 2**63, 1.5, float("nan"), float("inf"), True, "many", {}])
def test_an_absurd_count_is_unknown(size):
    assert read_payload(rest_pull(additions=size)).additions is None


def test_numbers_that_passed_through_other_tools():
    record = read_payload(rest_pull("7", additions=12.0, labels={"name": 2024}))
    assert (record.number, record.additions, record.labels) == (7, 12, ("2024",))


def test_text_is_made_safe_to_store():
    record = read_payload(rest_pull(title="Half \ud83d\nemoji", body="a\0b"))
    assert (record.title, record.body) == ("Half \ufffd emoji", "ab")


@pytest.mark.parametrize(
    "url",
    [
        "javascript:alert(1)//github.com/acme/kiln/pull/7",
        "file:///acme/kiln/pull/7",
        "https://ada:secret@github.com/acme/kiln/pull/7",
        'https://github.com/"><b>/kiln/pull/7',
    ],
)
def test_only_plain_web_links_are_kept(url):
    record = read_payload(rest_pull(html_url=url, comments=[{"body": "Hi", "html_url": url}]))
    assert (record.repo, record.url, record.comments[0].url) == ("acme/kiln", None, None)


def test_a_pull_request_without_a_number_says_how_to_get_one():
    with pytest.raises(InputError, match="export `number` or `url`"):
        read_payload({"title": "T", "state": "MERGED"})


TABLES = (shapes.PULL, shapes.ENVELOPE, shapes.ENTRY, shapes.COMMIT, shapes.NAMED)
KEYS = st.sampled_from(sorted({"nodes", "edges", "event"}.union(*(t.keys for t in TABLES))))
WORDS = st.sampled_from(["merged", "review", "closed", "commented", "body", "\ud800", "\0"])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.dictionaries(KEYS, ANYTHING, max_size=8))
def test_wrong_types_never_reach_a_record(changes):
    record = read_payload(rest_pull() | changes | {"number": 7})
    if isinstance(record, Record):
        assert msgspec.json.decode(msgspec.json.encode(record), type=Record) == record
