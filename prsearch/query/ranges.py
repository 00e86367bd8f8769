"""Ranges of numbers and dates: `5`, `>5`, `2021-03..*`, `<=@today-7d`."""

import calendar
import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta

from prsearch.query.tree import Node, Range
from prsearch.query.values import BadValueError, Values

_COMPARISON = re.compile(r"([<>]=?|=)?(.*)", re.S)
_NUMBER = re.compile(r"#?([0-9]{1,18})")
_PERIOD = re.compile(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?)?")
_INSTANT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}(:[0-9]{2})?(:[0-9]{2})?.*")
_RELATIVE = re.compile(r"@TODAY(?:([-+][0-9]{1,5})([DWMY]))?")
_DAY = 24 * 60 * 60

Bounds = tuple[int | None, int | None]


class ReversedError(ValueError):
    """A range ends before it begins. The message is the range turned round."""


class Numbers(Values):
    """A number, a comparison or a range."""

    _FORM = "a whole number"

    def meaning(self, value: str) -> Node:
        try:
            return Range(self.field.name, *self._bounds(value))
        except ReversedError as turned:
            raise BadValueError(f"the lower end of a range first, as in {turned}") from None
        except ValueError:
            raise BadValueError(f"{self._FORM}, alone, after > or <, or as first..last") from None

    def _bounds(self, value: str) -> Bounds:
        return number_bounds(value)

    def nearest(self, value: str) -> list[str]:
        """A range that is turned round, or that has a dash in place of the dots."""
        ends = re.fullmatch(r"(.+)\.\.(.+)|([0-9]+)-([0-9]+)", value)
        first, last = filter(None, ends.groups()) if ends else ("", "")
        return [f"{first}..{last}", f"{last}..{first}"] if ends else []

    def overlap(self, left: Node, right: Node) -> bool:
        """`created:2021 created:2021-04` is April."""
        assert isinstance(left, Range) and isinstance(right, Range)
        return max(left.low or 0, right.low or 0) <= min(left.high or 0, right.high or 0)


class Dates(Numbers):
    _FORM = "a year, month, day or instant"

    def _bounds(self, value: str) -> Bounds:
        return date_bounds(value, datetime.now(UTC).date())

    def nearest(self, value: str) -> list[str]:
        """Also `7d` for a week ago, and the month or the year of a day that does not exist."""
        ago = re.fullmatch(r"([<>=]*)-?([0-9]+) ?([dwmy])[a-z]*", value.lower())
        if ago:
            return [f"{ago[1] or '>='}@today-{ago[2]}{ago[3]}"]
        period = re.fullmatch(r"([<>=]*)[0-9/.]*?([0-9]{4})(-[0-9]{1,2})?(?:-[0-9]+)?", value)
        wider = [period[1] + period[2] + month for month in (period[3] or "", "")] if period else []
        return [*super().nearest(value), *wider]

    def known(self) -> Sequence[str]:
        return (">=@today-7d", ">=@today-1m", ">=@today-1y")


def number_bounds(text: str) -> Bounds:
    """The inclusive bounds. Raises `ValueError`."""
    return _bounds(text, _number)


def date_bounds(text: str, today: date) -> Bounds:
    """The inclusive bounds in UTC seconds. Raises `ValueError`."""
    try:
        return _bounds(text.upper(), lambda point: _period(point, today))
    except OverflowError as error:
        raise ValueError(text) from error


def _bounds(text: str, extent: Callable[[str], tuple[int, int]]) -> Bounds:
    """A point has an extent, such as a whole day: `>` is past its end, and `<=` includes it."""
    if text == "*":
        return None, None
    if ".." in text:
        start, _, end = text.partition("..")
        low = None if start in ("", "*") else extent(start)[0]
        high = None if end in ("", "*") else extent(end)[1]
        if low is not None and high is not None and low > high:
            raise ReversedError(f"{end}..{start}")
        return low, high
    comparison, point = _COMPARISON.findall(text)[0]
    first, last = extent(point)
    bounds: dict[str, Bounds] = {
        ">": (last + 1, None),
        ">=": (first, None),
        "<": (None, first - 1),
        "<=": (None, last),
    }
    return bounds.get(comparison, (first, last))


def _number(text: str) -> tuple[int, int]:
    if not (number := _NUMBER.fullmatch(text)):
        raise ValueError(text)
    return int(number[1]), int(number[1])


def _period(text: str, today: date) -> tuple[int, int]:
    if relative := _RELATIVE.fullmatch(text):
        day = _shift(today, int(relative[1] or 0), relative[2] or "D")
        return _days(day, day)
    if period := _PERIOD.fullmatch(text):
        year, month, day_number = period.groups()
        first = date(int(year), int(month or 1), int(day_number or 1))
        return _days(first, first if day_number else _month_end(first.year, int(month or 12)))
    if instant := _INSTANT.fullmatch(text):
        moment = datetime.fromisoformat(text)
        start = int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
        return start, start + (0 if instant[2] else 59 if instant[1] else 3599)
    raise ValueError(text)


def _days(first: date, last: date) -> tuple[int, int]:
    return calendar.timegm(first.timetuple()), calendar.timegm(last.timetuple()) + _DAY - 1


def _month_end(year: int, month: int) -> date:
    return date(year, month, calendar.monthrange(year, month)[1])


def _shift(day: date, count: int, unit: str) -> date:
    if unit in "DW":
        return day + timedelta(days=count * (7 if unit == "W" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 + count * (12 if unit == "Y" else 1), 12)
    end = _month_end(year, month + 1)
    return end.replace(day=min(day.day, end.day))
