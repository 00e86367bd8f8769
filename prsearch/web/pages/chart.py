"""Matches over time, as bars that each narrow the dates."""

import calendar
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from prsearch.engines.protocol import Count
from prsearch.query.editing import chosen, narrow, replace

MAX_BARS = 72
MAX_TICKS = 12  # a finger taps these in place of the bars, and a small phone gives each 24 pixels
HEIGHT = 48  # pixels

MONTHS = calendar.month_abbr[1:]
_FEW_BARS = 24  # for a few matches, which would show no shape in more
_LEAST_SCALE = 4  # so that a lone match does not look like a peak
_WHOLE_MONTHS = re.compile(r"[0-9]{4}(-[0-9]{2})?(\.\.[0-9]{4}(-[0-9]{2})?)?")


class Period(NamedTuple):
    """A bar, or a stretch of the axis."""

    label: str
    total: int
    query: str
    left: str  # such as "12.5%"
    height: int


class Chart(Struct, frozen=True):
    unit: str
    peak: int
    bars: list[Period]
    bar_width: str
    ticks: list[Period]
    tick_width: str


def chart(query: str, months: Sequence[Count]) -> Chart | None:
    """A chart of whole years, in the finest unit that fits. Months are numbered from year 0."""
    counts = {int(m.value[:-3]) * 12 + int(m.value[-2:]) - 1: m.count for m in months}
    if not counts:
        return None
    first = min(counts) // 12 * 12
    years = (max(counts) - first) // 12 + 1
    tick = 12 * math.ceil(years / MAX_TICKS) if years > 1 else 1
    span = tick * math.ceil(12 * years / tick)
    room = min(max(sum(counts.values()), _FEW_BARS), MAX_BARS)
    step = next((months for months in (1, 3, 12) if span <= months * room), tick)
    # A finer date in the query has to stay, or a click would find more than its bar shows.
    coarse = all(
        _WHOLE_MONTHS.fullmatch(value) and not negated for value, negated in chosen(query, "date")
    )
    edit = replace if coarse else narrow

    def periods(length: int) -> Iterator[Period]:
        sums = dict.fromkeys(range(first, first + span, length), 0)
        for month, count in counts.items():
            sums[month - (month - first) % length] += count
        full = max(*sums.values(), _LEAST_SCALE)
        for start, count in sums.items():
            narrowed = edit(query, "date", _dates(start, length)) if count else ""
            left, height = f"{(start - first) / span:.2%}", max(2, round(HEIGHT * count / full))
            yield Period(_label(start, length), count, narrowed, left, height)

    bars = [bar for bar in periods(step) if bar.total]
    return Chart(
        unit={1: "month", 3: "quarter", 12: "year"}.get(step, f"{step // 12} years"),
        peak=max(bar.total for bar in bars),
        bars=bars,
        bar_width=f"{step / span - 0.0025:.2%}",  # the rest is a gap
        ticks=list(periods(tick)),
        tick_width=f"{tick / span:.2%}",
    )


def _label(start: int, length: int) -> str:
    year, month = divmod(start, 12)
    if length == 1:
        return f"{MONTHS[month]} {year}"
    return f"Q{month // 3 + 1} {year}" if length == 3 else _dates(start, length)


def _dates(start: int, length: int) -> str:
    """The period as a value for `date:`."""
    year, month = divmod(start, 12)
    if length >= 12:
        last = min(year + length // 12 - 1, 9999)
        return f"{year:04}..{last:04}" if last > year else f"{year:04}"
    begins = f"{year:04}-{month + 1:02}"
    return f"{begins}..{year:04}-{month + length:02}" if length > 1 else begins
