"""How many pages a list may have, and how large a page the forge can manage."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from prsearch.forges.errors import ServerError, TooSlowError

T = TypeVar("T")

MAX_PAGES = 5000
_MAX_PATIENCE = 64


def page_numbers() -> Iterator[int]:
    """For a list that is gathered in memory, which must end even if the forge never says so."""
    yield from range(1, MAX_PAGES + 1)
    raise ServerError(f"a list has over {MAX_PAGES:,} pages")


class PageSize:
    """A size that halves at a timeout and doubles at a success.

    Most timeouts are an outage or one slow item, so it grows back at once. Only if the larger size
    fails again straight away is the size to blame, and then each new try waits for more successes.
    """

    def __init__(self, largest: int, smallest: int = 5) -> None:
        self.value = self._largest = largest
        self._smallest = smallest
        self._successes = 0
        self._patience = 1  # successes before it grows
        self._has_just_grown = False

    def fit(self, ask: Callable[[int, bool], T]) -> T:
        """Call `ask(size, can_shrink)`, and again with half the size whenever it times out."""
        while True:
            can_shrink = self.value > self._smallest
            try:
                answer = ask(self.value, can_shrink)
            except TooSlowError:
                if not can_shrink:
                    raise
                self.fail()
            else:
                self.succeed()
                return answer

    def fail(self) -> None:
        if self._has_just_grown:
            self._patience = min(self._patience * 4, _MAX_PATIENCE)
        self.value = max(self._smallest, self.value // 2)
        self._successes, self._has_just_grown = 0, False

    def succeed(self) -> None:
        if self._has_just_grown:
            self._patience = 1
        self._successes += 1
        self._has_just_grown = self.value < self._largest and self._successes >= self._patience
        if self._has_just_grown:
            self.value, self._successes = min(self._largest, self.value * 2), 0
