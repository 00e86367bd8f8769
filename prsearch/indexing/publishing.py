"""Bring the engine up to date with the store."""

from contextlib import ExitStack
from datetime import UTC, datetime

from prsearch.config import Config
from prsearch.engines.protocol import Engine
from prsearch.errors import NoIndexError, UnavailableError
from prsearch.indexing.feed import Feed
from prsearch.indexing.report import Report
from prsearch.indexing.standing import FOREIGN, MIXED_RULES, RULES_CHANGED
from prsearch.indexing.workers import Workers
from prsearch.model import IndexInfo, Progress
from prsearch.store import Store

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
        self._feed: Feed | None = None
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
                # What is being read may yet be rolled back, so it must not show.
                self._postponed = bool(self._base) and self._engine.updates_in_place
                self._feed = None if self._postponed else self._open_feed()
            if self._feed:
                self._feed.advance()
        except (UnavailableError, OSError):
            # The sources are still worth reading, and `finish` meets the failure again.
            self._postponed = True
            self.close()

    def finish(self, report: Report, progress: Progress) -> None:
        try:
            self._commit(report, progress)
        except OSError as error:
            raise UnavailableError(
                f"cannot write the index in {self._config.index}: {error.strerror or error}; "
                "the last good index still answers, and the next run catches up"
            ) from error

    def _commit(self, report: Report, progress: Progress) -> None:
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
        if not base and not self._rebuild and backlog.ever_published():
            report.notices.append("the index did not match the store, so it is made afresh")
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

    def _open_feed(self) -> Feed:
        fresh = self._base is None
        writer = self._resources.enter_context(self._engine.writer(fresh=fresh))
        return Feed(self._config, self._store, writer, self._workers, everything=fresh)
