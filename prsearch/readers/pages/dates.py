"""Dates as pages spell them."""

import re
from datetime import UTC, datetime

_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_YEAR_AND_TIME = r",?\s(\d{4})(?:,?\s(\d\d?):(\d\d)(?:\s?([AP]M))?)?"
_MONTH_FIRST = re.compile(rf"{_MONTH}\s(\d\d?){_YEAR_AND_TIME}")
_DAY_FIRST = re.compile(rf"(\d\d?)\s{_MONTH}{_YEAR_AND_TIME}")


def parse_shown(text: str | None) -> datetime | None:
    """The last full date in a text. One without a year, or "3 days ago", stays unknown."""
    # A browser shows local time, and glues the page's own UTC date after it.
    if found := _MONTH_FIRST.findall(text or ""):
        month, day, year, hour, minute, half = found[-1]
    elif found := _DAY_FIRST.findall(text or ""):
        day, month, year, hour, minute, half = found[-1]
    else:
        return None
    hours = int(hour) % 12 + 12 * (half == "PM") if half else int(hour or 0)
    try:
        return datetime(
            int(year), _MONTHS.index(month) + 1, int(day), hours, int(minute or 0), tzinfo=UTC
        )
    except ValueError:
        return None


def parse_stamp(value: object) -> datetime | None:
    """An ISO 8601 time from an attribute or from embedded JSON."""
    try:
        time = datetime.fromisoformat(str(value))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
