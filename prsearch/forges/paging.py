"""How many pages a list may have, and how large a page the forge can manage."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from prsearch.forges.errors import ServerError, TooSlowError

T = TypeVar("T")

MAX_PAGES = 5000
# A timeout costs extra quota, so a size that failed is not tried again soon.
_SUCCESSES_TO_GROW = 20


def page_numbers() -> Iterator[int]:
    """For a list that is gathered in memory, which must end even if the forge never says so."""
    yield from range(1, MAX_PAGES + 1)
    raise ServerError(f"a list has over {MAX_PAGES:,} pages")


class PageSize:
    def __init__(self, largest: int) -> None:
        self.value = self._largest = largest
        self._successes = 0

    def fit(self, ask: Callable[[int, bool], T]) -> T:
        """Call `ask(size, can_shrink)`, and again with half the size whenever it times out."""
        while True:
            try:
                answer = ask(self.value, self.value > 1)
            except TooSlowError:
                if self.value == 1:
                    raise
                self.halve(self.value)
            else:
                self.succeed()
                return answer

    def halve(self, failed: int) -> None:
        self.value, self._successes = max(1, failed // 2), 0

    def succeed(self) -> None:
        self._successes += 1
        if self._successes == _SUCCESSES_TO_GROW:
            self.value, self._successes = min(self._largest, self.value * 2), 0
