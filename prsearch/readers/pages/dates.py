"""Dates as pages show them, among other words."""

import re
from datetime import datetime

from prsearch.readers.dates import parse_date

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_YEAR_AND_TIME = r",?\s\d{4}(?:,?\s\d\d?:\d\d(?:\s?[AP]M)?)?"
_MONTH_FIRST = re.compile(rf"{_MONTH}\s\d\d?{_YEAR_AND_TIME}")
_DAY_FIRST = re.compile(rf"\d\d?\s{_MONTH}{_YEAR_AND_TIME}")


def parse_shown(text: str | None) -> datetime | None:
    """The last full date in a text. One without a year, or "3 days ago", stays unknown."""
    # A browser shows local time, and glues the page's own UTC date after it.
    found = _MONTH_FIRST.findall(text or "") or _DAY_FIRST.findall(text or "")
    return parse_date(found[-1]) if found else None
