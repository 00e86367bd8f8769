"""Bring the engine up to date with the store."""

from collections import deque
from concurrent.futures import Future
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from prsearch.config import Config
from prsearch.engines.protocol import Engine, Writer
from prsearch.errors import NoIndexError, UnavailableError
from prsearch.indexing.report import Progress, Report
from prsearch.indexing.standing import FOREIGN, MIXED_RULES, RULES_CHANGED
from prsearch.indexing.workers import Workers
from prsearch.model import IndexInfo, Problem
from prsearch.store import Store
from prsearch.store.records import Dossier

if TYPE_CHECKING:
    from prsearch.indexing.assembling import Assembled

BATCH_PULLS = 2000
BATCH_BYTES = 8 << 20
HEAD_START_PULLS = 400  # with fewer pending, overlapping with the reading gains nothing


class Publication:
    """One commit of the engine. The work on it may begin while sources are still being read."""

    def __init__(
        self, config: Config, store: Store, engine: Engine, workers: Workers, *, rebuild: bool
    ) -> None:
        self._config = config
        self._store = store
        self._engine = engine
        self._workers = workers
        self._rebuild = rebuild
        self._resources = ExitStack()
        self._feed: _Feed | None = None
        self._base: IndexInfo | None = None  # of the index that is updated; None if it is replaced
        self._postponed = False

    def close(self) -> None:
        self._feed = None
        self._resources.close()

    def advance(self) -> None:
        """Keep the workers busy, without waiting for them."""
        if self._postponed:
            return
        try:
            if not self._feed and (self._rebuild or self._store.backlog.count() > HEAD_START_PULLS):
                self._base = self._find_base()
                self._feed = self._open_feed()
            if self._feed:
                self._feed.advance()
        except UnavailableError:
            # The sources are still worth reading, and `finish` meets the failure again.
            self._postponed = True
            self.close()

    def finish(self, report: Report, progress: Progress) -> None:
        from prsearch.assemble import rules_digest

        backlog = self._store.backlog
        report.total = self._store.records.count()
        sources = tuple(source.status for source in self._store.sources())
        base = self._base = self._base if self._feed else self._find_base()
        rules = rules_digest(self._config)
        if base and base.rules != rules:
            report.notices.append(RULES_CHANGED)
            rules = MIXED_RULES if backlog.count() else base.rules
        if base and base.sources == sources and not backlog.count():
            return
        if not base and self._would_be_needless():
            return
        feed = self._feed or self._open_feed()
        feed.drain(progress)
        with self._store.transaction():
            revision = backlog.attempt(base.revision if base else None)
        progress("Saving the index", 0, None)
        now = datetime.now(UTC)
        feed.writer.commit(
            IndexInfo(committed=now, sources=sources, rules=rules, revision=revision)
        )
        report.added, report.updated, report.removed = backlog.changes()
        report.problems += feed.problems.values()
        with self._store.transaction():
            backlog.settle(failed=feed.problems)

    def _find_base(self) -> IndexInfo | None:
        if self._rebuild:
            return None
        try:
            info = self._engine.snapshot().info
        except NoIndexError:
            return None
        if not self._store.backlog.is_ours(info.revision):
            raise UnavailableError(FOREIGN)  # it may be the only copy of what it holds
        return info if self._store.backlog.continues(info.revision) else None

    def _would_be_needless(self) -> bool:
        """A first run in which everything failed leaves no empty index behind."""
        empty = not self._store.records.count() and not self._store.backlog.ever_published()
        return empty and all(source.error for source in self._store.sources())

    def _open_feed(self) -> "_Feed":
        fresh = self._base is None
        writer = self._resources.enter_context(self._engine.writer(fresh=fresh))
        return _Feed(self._config, self._store, writer, self._workers, everything=fresh)


class _Feed:
    """Passes pull requests from the store through the workers to a writer, in order.

    One that changes after it has passed takes a new turn in the backlog, and so passes again.
    """

    def __init__(
        self, config: Config, store: Store, writer: Writer, workers: Workers, *, everything: bool
    ) -> None:
        self.writer = writer
        self.problems: dict[str, Problem] = {}
        self._config = config
        self._store = store
        self._workers = workers
        self._queue = deque(store.records.ids() if everything else ())
        self._turn = store.backlog.last_turn() if everything else 0
        self._batch: dict[str, Dossier] = {}
        self._batch_bytes = 0
        self._running: deque[tuple[list[str], Future[Assembled]]] = deque()
        self._done = 0

    def advance(self) -> None:
        while self._running and self._running[0][1].done():
            self._collect()
        while len(self._running) < self._workers.capacity and self._fill():
            self._workers.start()
            self._submit()

    def drain(self, progress: Progress) -> None:
        waiting = len(self._queue) + len(self._batch) + self._store.backlog.count(self._turn)
        total = self._done + waiting + sum(len(ids) for ids, _ in self._running)
        while True:
            progress("Indexing", self._done, total)
            self.advance()
            if self._batch and len(self._running) < self._workers.capacity:
                self._submit()
            if not self._running:
                return
            self._collect()

    def _fill(self) -> bool:
        """Gather the next batch, and say whether it is full."""
        while len(self._batch) < BATCH_PULLS and self._batch_bytes < BATCH_BYTES:
            if not self._queue:
                news = self._store.backlog.after(self._turn, BATCH_PULLS)
                if not news:
                    return False
                self._turn = news[-1][0]
                self._queue.extend(pull for _, pull in news)
            dossier = self._store.records.dossier(self._queue.popleft())
            self._batch[dossier.id] = dossier
            self._batch_bytes += dossier.size
        return True

    def _submit(self) -> None:
        from prsearch.indexing.assembling import assemble_batch

        dossiers = list(self._batch.values())
        future = self._workers.submit(assemble_batch, self._config, self.writer.encode, dossiers)
        self._running.append((list(self._batch), future))
        self._batch, self._batch_bytes = {}, 0

    def _collect(self) -> None:
        ids, future = self._running.popleft()
        batch, gone, problems = future.result()
        if gone:
            self.writer.delete(gone)
        if batch is not None:
            self.writer.add(batch)
        for pull in self.problems.keys() & ids:
            del self.problems[pull]
        self.problems |= {problem.source: problem for problem in problems}
        self._done += len(ids)
