"""Mirror a repository from its forge into the store and the index."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import chain
from typing import NamedTuple

import httpx
from filelock import FileLock, Timeout
from msgspec.structs import replace

from prsearch.config import Config
from prsearch.errors import BusyError, PrsearchError
from prsearch.forges.address import Address
from prsearch.forges.connect import connect
from prsearch.forges.errors import ForgeError, expecting_api
from prsearch.forges.forge import Forge
from prsearch.indexing import Indexer
from prsearch.ingest.sync.downloader import Downloader
from prsearch.ingest.sync.inbox import Inbox
from prsearch.ingest.sync.repositories import (
    find_or_add_cursor,
    known_addresses,
    rewound,
    saved_cursors,
)
from prsearch.model import Progress
from prsearch.store import WritableStore

WRITER_WAIT_SECONDS = 1800  # an `index` or a `rebuild` may hold the lock for a long time
RECHECK_AFTER = timedelta(days=7)
_QUIET_SECONDS = 1  # a shorter wait for the lock is not worth a message
_PUBLISH_SECONDS = 5
_PUBLISH_SHARE = 0.1  # of the time, at most


@dataclass(frozen=True)
class Hooks:
    """How a sync shows itself, waits and connects. Any of them may raise to stop it."""

    progress: Progress = lambda stage, done, total: None
    tell: Callable[[str], None] = lambda message: None
    sleep: Callable[[float], None] = time.sleep
    transport: httpx.BaseTransport | None = None


class SyncReport(NamedTuple):
    source: str
    fetched: int
    requests: int


@contextmanager
def sync_lock(config: Config, wait: float = 0) -> Iterator[None]:
    """Two at once would fetch the same things, and forges ask for one request at a time."""
    config.index.mkdir(parents=True, exist_ok=True)
    lock = FileLock(config.index / "sync.lock")
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise BusyError(f"another prsearch is syncing into {config.index}; let it finish") from None
    try:
        yield
    finally:
        lock.release()


class Sync:
    """One run for one repository. A failure is raised, and also noted on its source."""

    def __init__(self, config: Config, address: Address, hooks: Hooks | None = None) -> None:
        self._config = config
        self._address = address
        self._hooks = hooks or Hooks()
        self._inbox = Inbox(config.index, address)
        self._publish_at = 0.0
        self._has_cursor = False  # until then it has written nothing

    def run(self, *, since: date | None = None, full: bool = False, recheck: int = 0) -> SyncReport:
        """Fetch what changed. `full` fetches all, and `recheck` that many of the longest unseen."""
        with self._connected(since) as (forge, downloader):
            with downloader.saving() as (_, mirror):
                if full:
                    downloader.cursor = rewound(downloader.cursor)
                    mirror.want_all()
                elif forge.client.token:  # a small quota is better spent on what is new
                    mirror.want_oldest(recheck, forge.client.now - RECHECK_AFTER)
            self._serve_inbox(downloader)
            stages = (downloader.list_changes(), downloader.read_feeds(), downloader.fetch_wanted())
            warned = False
            for step in chain(*stages):
                if not warned and (forecast := forge.forecast(downloader.backlog)):
                    self._hooks.tell(forecast)
                    warned = True
                if time.monotonic() >= self._publish_at:
                    self._publish()
                self._hooks.progress(
                    f"{step.stage} {downloader.cursor.repo}", step.done, step.total
                )
                self._serve_inbox(downloader)
            _raise_failures(downloader)
            with self._open_store() as store:
                store.set_status(downloader.cursor.source, refreshed=datetime.now(UTC), error=None)
            self._publish()
            return SyncReport(downloader.cursor.source, downloader.fetched, forge.client.requests)

    def run_inbox(self) -> None:
        """Fetch only what webhooks have asked for."""
        with self._connected(None) as (_, downloader):
            self._serve_inbox(downloader)
            _raise_failures(downloader)

    @contextmanager
    def _connected(self, since: date | None) -> Iterator[tuple[Forge, Downloader]]:
        settings, transport = self._config.sync, self._hooks.transport
        try:
            with connect(self._address, settings, self._wait, transport) as forge:
                yield forge, self._downloader(forge, _midnight(since))
        except BusyError:
            raise  # noting it would need the same lock
        except PrsearchError as error:
            with suppress(PrsearchError):  # the first failure is the one to show
                self._note_failure(error)
            raise
        except Exception:
            if self._has_cursor:
                self._publish()
            raise

    def _downloader(self, forge: Forge, since: datetime | None) -> Downloader:
        with expecting_api(self._address.host):
            found = forge.describe()
        if found.name.lower() != self._address.repo.lower():
            self._hooks.tell(f"{self._address.repo} has been renamed to {found.name}.")
        with self._open_store() as store:
            usual = _midnight(self._config.sync.since)
            cursor = find_or_add_cursor(store, self._address, found, forge.style, since or usual)
        self._has_cursor = True
        if since:
            if cursor.since and since < cursor.since:
                cursor = rewound(cursor)
            cursor = replace(cursor, since=since)
        return Downloader(forge, cursor, self._open_store, self._hooks.tell)

    def _serve_inbox(self, downloader: Downloader) -> None:
        if numbers := self._inbox.claim():
            downloader.refetch(numbers)
            self._publish()
            self._inbox.finish()

    @contextmanager
    def _open_store(self) -> Iterator[WritableStore]:
        """One transaction under the writer's lock."""
        with ExitStack() as stack:
            store = self._take_lock(stack).store
            with store.transaction():
                yield store

    def _take_lock(self, stack: ExitStack) -> Indexer:
        """It waits a second at a time, since a wait inside SQLite cannot be interrupted."""
        with suppress(BusyError):
            return stack.enter_context(Indexer(self._config, wait=_QUIET_SECONDS))
        self._hooks.tell(
            f"Waiting up to {_duration(WRITER_WAIT_SECONDS)}: "
            f"another prsearch is writing to {self._config.index}"
        )
        for _ in range(WRITER_WAIT_SECONDS):
            with suppress(BusyError):
                return stack.enter_context(Indexer(self._config))
            self._hooks.sleep(1)
        return stack.enter_context(Indexer(self._config))

    def _publish(self) -> None:
        """Bring the index up to date with the store, and set the time to do so again."""
        with ExitStack() as stack:
            indexer = self._take_lock(stack)
            began = time.monotonic()
            for problem in indexer.publish().problems:
                self._hooks.tell(str(problem))
        took = time.monotonic() - began
        self._publish_at = began + max(_PUBLISH_SECONDS, took / _PUBLISH_SHARE)

    def _wait(self, seconds: float, reason: str) -> None:
        if self._has_cursor and seconds > _PUBLISH_SECONDS:
            self._publish()
        self._hooks.tell(f"Waiting {_duration(seconds)}: {reason}")
        self._hooks.sleep(seconds)

    def _note_failure(self, error: PrsearchError) -> None:
        """A name that was only mistyped on the command line leaves no source behind."""
        host, repo = self._address.host, self._address.repo
        synced = [one.source for one in saved_cursors(self._config) if one.goes_by(host, repo)]
        if synced or self._address.key in {one.key for one in known_addresses(self._config)}:
            with self._open_store() as store:
                store.set_status(synced[0] if synced else self._address.source, error=str(error))
            self._publish()


def _raise_failures(downloader: Downloader) -> None:
    if downloader.failed:
        what, cause = next(iter(downloader.failed.items()))
        others = f" and {len(downloader.failed) - 1} more" if len(downloader.failed) > 1 else ""
        raise ForgeError(f"could not fetch {what}{others}: {cause}; the next sync tries again")


def _midnight(day: date | None) -> datetime | None:
    return datetime(day.year, day.month, day.day, tzinfo=UTC) if day else None


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
