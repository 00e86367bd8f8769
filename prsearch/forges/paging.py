"""A page size that settles on what the forge can manage."""

from collections.abc import Callable
from typing import TypeVar

from prsearch.forges.errors import TooSlowError

T = TypeVar("T")

# A timeout costs extra quota, so a size that failed is not tried again soon.
_SUCCESSES_TO_GROW = 20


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
