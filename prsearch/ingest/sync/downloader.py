"""The three passes of a sync: list what changed, read the comment feeds, fetch what is wanted.

The first two only fill a queue in the store, and the third empties it. Each batch is saved in one
transaction with the cursor that follows it, so a sync can stop anywhere and lose one batch at most.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from prsearch.forges.errors import ForgeError, RefusedError, RequestError, expecting_api
from prsearch.forges.forge import ChangesPage, CommentList, Forge, Listing, ListItem
from prsearch.forges.payloads import Payload, with_comments, with_diff_of
from prsearch.ingest.sync.payloads import put_record
from prsearch.store import WritableStore
from prsearch.store.mirror import Cursor, Mirror

OVERLAP = timedelta(minutes=5)  # a forge's replicas may show a change this late
MAX_FAILURES_IN_A_ROW = 5
_ROUNDING = timedelta(seconds=2)
_OLD_IN_A_ROW = 5  # GitHub sorts a few by a later time than the one that it shows

OpenStore = Callable[[], AbstractContextManager[WritableStore]]  # for one transaction


class Step(NamedTuple):
    stage: str
    done: int
    total: int | None


class Downloader:
    """Fills the store. Each pass yields between batches, with its work saved and no lock held."""

    def __init__(
        self, forge: Forge, cursor: Cursor, open_store: OpenStore, tell: Callable[[str], None]
    ) -> None:
        self.cursor = cursor
        self.backlog = 0  # how many are known to be waiting for a fetch
        self.fetched = 0
        self.failed: dict[str, str] = {}  # what could not be fetched, and why
        self._forge = forge
        self._open_store = open_store
        self._tell = tell
        self._began = forge.client.now
        self._failures_in_a_row = 0
        self._feeds_are_whole = True

    @contextmanager
    def saving(self) -> Iterator[tuple[WritableStore, Mirror]]:
        """A transaction that ends by saving `self.cursor`."""
        with self._open_store() as store:
            if not store.sources.named(self.cursor.source):
                raise ForgeError(f"{self.cursor.source} was removed during its sync")
            mirror = Mirror(store.connection, self.cursor.source)
            yield store, mirror
            mirror.save(self.cursor)

    def list_changes(self) -> Iterator[Step]:
        """A change moves a pull request to the top, so it never makes this pass miss another."""
        if self.cursor.listing_began:
            try:
                yield from self._list_from(self.cursor.page, self.cursor.listing_began)
            except RefusedError:
                self._tell("The saved place in the list has expired; listing from the top.")
        yield from self._list_from(None, self._began)

    def _list_from(self, page: str | None, began: datetime) -> Iterator[Step]:
        since, listed = self.cursor.since, self.cursor.listed
        floor = max(filter(None, (since, listed and listed - OVERLAP)), default=None)
        done = 0
        while True:
            with expecting_api(self.cursor.host):
                listing = self._forge.listing(page)
            if page and listing.next == page:
                raise ForgeError(f"{self.cursor.host} names a page as its own next one")
            page = None if _reaches(listing, floor) else listing.next
            with self.saving() as (store, mirror):
                for pull in listing.pulls:
                    if not since or pull.updated >= since:
                        self._note_pull(store, mirror, pull)
                if page:
                    self.cursor = replace(self.cursor, listing_began=began, page=page)
                else:
                    self.cursor = replace(self.cursor, listing_began=None, page=None, listed=began)
            done += len(listing.pulls)
            yield Step("Listing", done, None if floor else listing.total)
            if not page:
                return

    def _note_pull(self, store: WritableStore, mirror: Mirror, pull: ListItem) -> None:
        kept = mirror.times(pull.number)
        if kept and kept.fetched:
            if pull.updated > kept.updated or pull.updated + _ROUNDING > kept.fetched:
                mirror.want(pull.number, pull.updated)
            return
        before = mirror.payload(pull.number)
        comments = {
            feed.key: before[feed.key] for feed in self._forge.comment_lists if feed.key in before
        }
        summary = comments | pull.payload
        mirror.put_summary(pull.number, pull.updated, summary)
        put_record(store, self.cursor, pull.number, summary)
        self.backlog += 1

    def read_feeds(self) -> Iterator[Step]:
        """A feed that fails costs requests and hides edits, but need not stop the sync."""
        done = 0
        for feed in self._forge.comment_lists:
            try:
                for count in self._read_feed(feed):
                    done += count
                    yield Step("Reading comments of", done, None)
            except RequestError as error:
                self.failed["the list of comments"] = str(error)
                self._feeds_are_whole = False

    def _read_feed(self, feed: CommentList) -> Iterator[int]:
        start = self._feed_start(feed)
        pages = self._forge.changes(feed, start)
        while page := self._next_page(pages):
            with self.saving() as (store, mirror):
                for number, comments in self._note_comments(mirror, page.comments).items():
                    with expecting_api(self.cursor.host):
                        summary = with_comments(mirror.payload(number), feed.key, comments, start)
                    mirror.rewrite(number, summary)
                    put_record(store, self.cursor, number, summary)
                if page.resume:
                    self._move_feed(feed, page.resume)
            yield len(page.comments)
        with self.saving():
            self._move_feed(feed, self._began - OVERLAP)

    def _next_page(self, pages: Iterator[ChangesPage]) -> ChangesPage | None:
        with expecting_api(self.cursor.host):
            return next(pages, None)

    def _move_feed(self, feed: CommentList, resume: datetime) -> None:
        self.cursor = replace(self.cursor, read_until={**self.cursor.read_until, feed.key: resume})

    def _feed_start(self, feed: CommentList) -> datetime | None:
        if feed.key in self.cursor.read_until:
            return self.cursor.read_until[feed.key]
        with self.saving() as (_, mirror):
            if feed.saves_requests and mirror.has_summaries():
                return self.cursor.since
            return (mirror.earliest_fetch() or self._began) - OVERLAP

    def _note_comments(self, mirror: Mirror, comments: list[ListItem]) -> dict[int, list[Payload]]:
        """Want the whole pull requests that they outdate, and return those on summaries."""
        for_summaries: dict[int, list[Payload]] = {}
        for comment in comments:
            kept = mirror.times(comment.number)
            if kept and kept.fetched and comment.updated + _ROUNDING > kept.fetched:
                mirror.want(comment.number, kept.updated)
            elif kept and not kept.fetched:
                for_summaries.setdefault(comment.number, []).append(comment.payload)
        return for_summaries

    def fetch_wanted(self) -> Iterator[Step]:
        with self.saving() as (_, mirror):
            queue = mirror.wanted(self.cursor.since)
        total = self.backlog = len(queue)
        yield Step("Fetching", 0, total)
        while queue:
            batch = queue[: self._forge.batch_size]
            with self.saving() as (_, mirror):
                wanted = {number: self._from_feeds(mirror, number) for number in batch}
            queue[: len(batch)] = self._fetch(wanted)
            yield Step("Fetching", total - len(queue), total)

    def _from_feeds(self, mirror: Mirror, number: int) -> Payload:
        """Only a summary's comments are kept up by the feeds."""
        kept = mirror.times(number)
        return mirror.payload(number) if self._feeds_are_whole and kept and not kept.fetched else {}

    def refetch(self, numbers: list[int]) -> None:
        queue = list(numbers)
        while batch := queue[: self._forge.batch_size]:
            queue[: len(batch)] = self._fetch({number: {} for number in batch})

    def _fetch(self, wanted: Mapping[int, Payload]) -> list[int]:
        """Returns those that are still to be asked for."""
        # What the feeds gave may be as old as this run.
        as_of = self._began if any(wanted.values()) else self._forge.client.now
        with expecting_api(self.cursor.host):
            fetched = self._forge.fetch(wanted)
        with self.saving() as (store, mirror):
            for number, payload in fetched.pulls.items():
                whole = with_diff_of(mirror.payload(number), payload)
                mirror.put_whole(number, as_of, whole)
                put_record(store, self.cursor, number, whole)
            for number in fetched.gone:
                mirror.delete(number)
                put_record(store, self.cursor, number, None)
            for number in fetched.failed:
                mirror.note_failure(number)
        for notice in fetched.notices:
            self._tell(notice)
        self.fetched += len(fetched.pulls)
        self.failed |= {f"#{number}": cause for number, cause in fetched.failed.items()}
        self._failures_in_a_row = (
            0 if fetched.pulls else self._failures_in_a_row + len(fetched.failed)
        )
        if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            raise ForgeError(f"{fetched.failed.popitem()[1]}; try again later")
        settled = {*fetched.pulls, *fetched.gone, *fetched.failed}
        return [number for number in wanted if number not in settled]


def _reaches(listing: Listing, floor: datetime | None) -> bool:
    tail = listing.pulls[-_OLD_IN_A_ROW:]
    return floor is not None and bool(tail) and all(pull.updated < floor for pull in tail)
