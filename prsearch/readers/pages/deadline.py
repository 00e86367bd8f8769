"""A limit on the work that one page may cause.

A page that is within every limit of size can still be slow. A text rule looks far ahead for the end
of an event that never comes, and an element is searched once for each element around it.
"""

from time import thread_time

from prsearch.errors import InputError
from prsearch.readers import limits


class Deadline:
    """It counts processor time, so a busy machine refuses no more than an idle one."""

    def __init__(self, extra_seconds: int = 0) -> None:
        self._seconds = limits.MAX_PAGE_SECONDS + extra_seconds
        self._end = thread_time() + self._seconds

    def check(self) -> None:
        if thread_time() > self._end:
            raise InputError(f"it takes more than {self._seconds} seconds to read")
