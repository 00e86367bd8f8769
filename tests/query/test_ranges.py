from datetime import UTC, date, datetime

import pytest

from prsearch.query.ranges import date_bounds, number_bounds


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2024", "2024-01-01 00:00:00", "2024-12-31 23:59:59"),
        ("2024-2", "2024-02-01 00:00:00", "2024-02-29 23:59:59"),
        (">2024-02", "2024-03-01 00:00:00", None),
        ("<2024", None, "2023-12-31 23:59:59"),
        ("2024-02-03t10:15z", "2024-02-03 10:15:00", "2024-02-03 10:15:59"),
        ("@today-1m..@today", "2024-02-29 00:00:00", "2024-03-31 23:59:59"),
        (">=@today-2w", "2024-03-17 00:00:00", None),
    ],
)
def test_dates(text, first, last):
    bounds = date_bounds(text, today=date(2024, 3, 31))
    shown = [bound and str(datetime.fromtimestamp(bound, UTC))[:19] for bound in bounds]
    assert shown == [first, last]


@pytest.mark.parametrize(
    "text", ["0000", "24", "2024-13", "@today-99999y", "@today-7", "2024-01-01Tx"]
)
def test_impossible_dates(text):
    with pytest.raises(ValueError):
        date_bounds(text, today=date(2024, 3, 31))


def test_numbers():
    assert [number_bounds(text) for text in ("5", ">5", "<=5", "5..*", "2..5")] == [
        (5, 5),
        (6, None),
        (None, 5),
        (5, None),
        (2, 5),
    ]
