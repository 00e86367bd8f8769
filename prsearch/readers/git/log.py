"""The saved output of `git log`."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import median_low

from prsearch.model import Problem, Record, Skipped
from prsearch.readers.git import records
from prsearch.readers.git.entry import Entry
from prsearch.readers.git.home import VOTERS, Home, of_messages
from prsearch.readers.git.printed import entries_in
from prsearch.readers.git.records import Landing

MAX_WAITING = 1_000  # merges held back until the last commit of their branch comes by
_NEIGHBOURS = 25
_OUT_OF_SEQUENCE = 10  # how many times smaller than its neighbours' a stray number is


def read_log(texts: Iterable[str], repo: str | None) -> Iterator[Record | Problem | Skipped]:
    """A record for each commit that lands or reverts a pull request.

    Each of `texts` ends where a line does. If they fail, what came before is given out first.
    """
    failures: list[Exception] = []

    def entries() -> Iterator[Entry | Problem]:
        try:
            yield from entries_in(texts)
        except Exception as failure:
            failures.append(failure)

    yield from _read_entries(entries(), repo)
    if failures:
        raise failures[0]


def _read_entries(
    entries: Iterator[Entry | Problem], repo: str | None
) -> Iterator[Record | Problem | Skipped]:
    newest = list(islice(entries, VOTERS))
    home = of_messages((entry.message for entry in newest if isinstance(entry, Entry)), repo)
    waiting: dict[str, tuple[Entry, list[Landing]]] = {}
    numbers: deque[int] = deque(maxlen=_NEIGHBOURS)
    for entry in chain(newest, entries):
        if isinstance(entry, Problem):
            yield entry
            continue
        if entry.sha[:7] in waiting:
            yield from _records(*waiting.pop(entry.sha[:7]), home, tip=entry)
        landings = records.landings(entry, home)
        yield from records.past_limits(entry, landings)
        if not landings:
            yield records.revert_or_skipped(entry, home)
            continue
        numbers.append(landings[0].mention.number)
        if entry.is_merge and numbers[-1] * _OUT_OF_SEQUENCE < median_low(numbers):
            # A contributor's branch can hold the merge of a pull request to their own fork.
            landings = [landing.doubted() for landing in landings]
        if _can_wait(entry, landings, home) and entry.parents[1][:7] not in waiting:
            waiting[entry.parents[1][:7]] = entry, landings
            if len(waiting) > MAX_WAITING:
                yield from _records(*waiting.pop(next(iter(waiting))), home)
        else:
            yield from _records(entry, landings, home)
    for merge, landings in waiting.values():
        yield from _records(merge, landings, home)


def _can_wait(entry: Entry, landings: list[Landing], home: Home) -> bool:
    return entry.is_merge and records.needs_branch(landings[0], home)


def _records(
    entry: Entry, landings: list[Landing], home: Home, tip: Entry | None = None
) -> list[Record]:
    return [records.landing_record(entry, landing, home, tip=tip) for landing in landings]
