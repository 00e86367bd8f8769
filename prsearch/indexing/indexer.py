"""The one writer of a data folder."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Self

from prsearch.config import Config
from prsearch.engines import open_engine
from prsearch.errors import NoIndexError
from prsearch.indexing.intake import Intake
from prsearch.indexing.paths import (
    Nesting,
    find_source,
    locate,
    no_such_source,
    obstacle,
    short_name,
)
from prsearch.indexing.publishing import Publication
from prsearch.indexing.report import Report
from prsearch.indexing.standing import damage
from prsearch.indexing.workers import Workers
from prsearch.model import Problem, Progress, Record
from prsearch.store import Entry, Source, WritableStore
from prsearch.store.database import locked
from prsearch.store.salvage import salvage
from prsearch.store.sources import Kind

SHORT_WAIT = 3.0  # seconds; a sync or a server holds the lock for about a batch at a time


class Indexer:
    """Holds the data folder's lock while it is open, having waited up to `wait` seconds for it.

    A large job starts worker processes, which import the main module, so a script needs the usual
    `if __name__ == "__main__":`.
    """

    def __init__(self, config: Config, progress: Progress | None = None, wait: float = 0.0) -> None:
        self._config = config
        self._progress = progress or (lambda stage, done, total: None)
        self._wait = wait
        self._lock, self._opened = ExitStack(), ExitStack()
        self._store: WritableStore | None = None

    def __enter__(self) -> Self:
        self._lock.enter_context(locked(self._config.index, self._wait))
        self._lock.push(self._opened)
        return self

    def __exit__(self, *failure: Any) -> None:
        self._lock.__exit__(*failure)

    @property
    def store(self) -> WritableStore:
        """It is opened on first use, so that `rebuild` can mend one that does not open."""
        if self._store is None:
            opening = WritableStore.make(self._config.index)
            self._store = self._opened.enter_context(opening)
        return self._store

    def index(self, paths: Sequence[Path] = (), repo: str | None = None) -> Report:
        """Add or update these paths; with none, the configured and the remembered ones.

        `repo` is remembered with them. None keeps what a path was given before, and "" clears it.
        """
        report = Report()
        if paths:
            return self._update(self._remember([(path, repo) for path in paths], report), report)
        return self._update(self._all_paths(report), report)

    def rebuild(self) -> Report:
        """Read again what is there, clean everything afresh, and switch to the new index."""
        report = Report()
        self._salvage_store(report)
        sources = self._all_paths(report)
        if not self.store.sources() and not self.store.backlog.ever_published():
            raise NoIndexError(f"{self._config.index} has no sources; run `prsearch index PATH`")
        self._renew_store(report)
        return self._update(sources, report, rebuild=True)

    def remove(self, source: str | Path) -> Report:
        """Forget a path or a synced repository, given as it was typed or by its name."""
        report = Report()
        with self.store.transaction():
            found = self._find(str(source))
            around = Nesting(self.store.sources()).around(found)
            self.store.forget(found)
        if around:
            report.notices.append(f"{found.name} lies inside {around[0].name}, which still has it")
        if found.path in self._configured():
            report.notices.append(f"{found.name} comes back while the configuration lists it")
        return self._update(around[:1], report)

    def publish(self) -> Report:
        """Assemble what is pending, and commit it to the engine."""
        return self._update([], Report())

    def check(self) -> list[str]:
        """Verify the index against the store, and describe any damage."""
        with closing(open_engine(self._config)) as engine, self.store.transaction():
            return damage(self.store, engine)

    def _update(self, sources: list[Source], report: Report, *, rebuild: bool = False) -> Report:
        with closing(open_engine(self._config)) as engine, Workers() as workers:
            publication = Publication(self._config, self.store, engine, workers, rebuild=rebuild)
            with closing(publication):
                intake = Intake(self.store, workers, report, self._progress, publication.advance)
                intake.run(sources, afresh=rebuild)
                publication.finish(report, self._progress)
        return report

    def _configured(self) -> dict[Path, str | None]:
        return {locate(source.path): source.repo or None for source in self._config.sources}

    def _all_paths(self, report: Report) -> list[Source]:
        self._remember([(each.path, each.repo or None) for each in self._config.sources], report)
        return [source for source in self.store.sources() if source.path]

    def _remember(self, wanted: list[tuple[Path, str | None]], report: Report) -> list[Source]:
        """The source at each path. One that is new and cannot be read is reported instead."""
        known = {source.path: source for source in self.store.sources() if source.path}
        names = {source.name for source in self.store.sources()}
        configured, found = self._configured(), []
        with self.store.transaction():
            for typed, repo in wanted:
                path = locate(typed)
                if path not in known:
                    is_ours = path == locate(self._config.index)
                    if cause := "it is the data folder" if is_ours else obstacle(path):
                        report.problems.append(Problem(source=str(typed), cause=cause))
                        continue
                    kind: Kind = "folder" if path.is_dir() else "file"
                    known[path] = self.store.sources.add(short_name(path, names), kind, path)
                    names.add(known[path].name)
                if repo is None:
                    repo = configured.get(path) or known[path].repo
                known[path] = self.store.sources.update(known[path], repo=repo or None)
                found.append(known[path])
        return found

    def _find(self, text: str) -> Source:
        from prsearch.ingest.sync.repositories import find_repository

        sources = self.store.sources()
        found = find_source(sources, text) or find_repository(self.store, self._config, text)
        if not found:
            raise no_such_source(sources, text)
        return found

    def _salvage_store(self, report: Report) -> None:
        self._opened.close()
        self._store = None
        self._progress("Checking the store", 0, None)
        if kept := salvage(self._config.index, _entry_of):
            report.notices.append(
                f"the store was damaged, and is kept as {kept}; what could not be read of it comes "
                "back from the sources, and for a synced one with `prsearch sync --full`"
            )

    def _renew_store(self, report: Report) -> None:
        """Drop damaged records, and work out again all that the store derives from the rest."""
        sources = self.store.sources()
        with self.store.transaction():
            for done, source in enumerate(sources):
                self._progress("Checking the store", done, len(sources))
                files = self.store.files.of(source)
                if lost := sum(self.store.records.repack(file, _entry_of) for file in files):
                    report.notices.append(
                        f"{source.name}: dropped {lost:,} damaged records; "
                        "they come back if the source still has them"
                    )
        if any(source.kind == "forge" for source in sources):
            from prsearch.ingest.sync.payloads import reread_payloads

            reread_payloads(self.store)


def _entry_of(record: Record) -> Entry:
    from prsearch.ingest.keys import entry_of  # the rules are loaded only if there is work

    return entry_of(record)
