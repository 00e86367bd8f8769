"""Matches over time, as bars that each narrow the dates."""

import calendar
import math
import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from prsearch.engines.protocol import Count
from prsearch.query.editing import chosen, narrow, replace

MAX_BARS = 72
MAX_NARROW_BARS = 12  # each is then 24 pixels wide on a small phone
MAX_TICKS = 18

_FEW_BARS = 24  # for a few matches, which would show no shape in more
_LEAST_SCALE = 4  # so that a lone match does not look like a peak
_WHOLE_MONTHS = re.compile(r"[0-9]{4}(-[0-9]{2})?(\.\.[0-9]{4}(-[0-9]{2})?)?")


class Period(Struct, frozen=True):
    """A bar, or a label on the axis. Lengths are percentages of the chart."""

    label: str
    count: int
    query: str
    left: float
    width: float
    height: float


class Chart(Struct, frozen=True):
    unit: str
    peak: int
    bars: list[Period]
    ticks: list[Period]
    narrow: "Chart | None"  # the same with fewer bars, for a phone


def chart(query: str, months: Sequence[Count], most: int = MAX_BARS) -> Chart | None:
    """A chart of whole years, in the finest unit that fits. Months are numbered from year 0."""
    counts = {int(m.value[:-3]) * 12 + int(m.value[-2:]) - 1: m.count for m in months}
    if not counts:
        return None
    first, end = min(counts) // 12 * 12, max(counts) // 12 * 12 + 12
    years = (end - first) // 12
    room = min(max(sum(counts.values()), _FEW_BARS), most)
    step = next((n for n in (1, 3) if years * 12 <= n * room), 12 * math.ceil(years / most))
    end += (first - end) % step  # so that the last bar is as wide as the others
    # A finer date in the query has to stay, or a click would find more than its bar shows.
    coarse = all(
        _WHOLE_MONTHS.fullmatch(value) and not negated for value, negated in chosen(query, "date")
    )
    edit = replace if coarse else narrow

    def periods(length: int) -> list[Period]:
        sums: Counter[int] = Counter()
        for month, count in counts.items():
            sums[month - (month - first) % length] += count
        full = max(*sums.values(), _LEAST_SCALE)
        return [
            Period(
                label=_label(start, length),
                count=sums[start],
                query=edit(query, "date", _dates(start, length)) if sums[start] else "",
                left=round(100 * (start - first) / (end - first), 2),
                width=round(100 * min(length, end - start) / (end - first), 2),
                height=round(max(100 * sums[start] / full, 4), 1),
            )
            for start in range(first, end, length)
        ]

    bars = periods(step)
    ticks = bars if years == 1 else periods(12)[:: math.ceil(years / min(MAX_TICKS, most))]
    unit = {1: "month", 3: "quarter", 12: "year"}.get(step, f"{step // 12} years")
    fewer = chart(query, months, MAX_NARROW_BARS) if most > MAX_NARROW_BARS else None
    peak = max(bar.count for bar in bars)
    return Chart(unit, peak, [bar for bar in bars if bar.count], ticks, fewer)


def _label(start: int, length: int) -> str:
    year, month = divmod(start, 12)
    if length == 1:
        return f"{calendar.month_abbr[month + 1]} {year}"
    return f"Q{month // 3 + 1} {year}" if length == 3 else _dates(start, length)


def _dates(start: int, length: int) -> str:
    """The period as a value for `date:`."""
    ends = (start, min(start + length, 10_000 * 12) - 1)
    texts = [f"{n // 12:04}" + (f"-{n % 12 + 1:02}" if length < 12 else "") for n in ends]
    return "..".join(dict.fromkeys(texts))
