"""Finds a data folder's index on the cluster, for reading or for writing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prsearch.config.engine import EngineConfig
from prsearch.engines.opensearch import commits, ownership
from prsearch.engines.opensearch.connection import Connection
from prsearch.engines.opensearch.failures import ClusterError
from prsearch.engines.opensearch.generations import NOT_FOUND, Generations
from prsearch.engines.opensearch.searcher import Searcher
from prsearch.engines.opensearch.snapshot import OpenSearchSnapshot
from prsearch.engines.opensearch.writer import OpenSearchWriter
from prsearch.errors import NoIndexError, UnavailableError


class OpenSearchEngine:
    updates_in_place = True

    def __init__(self, config: EngineConfig, folder: Path) -> None:
        self._config = config
        self._folder = folder
        self._connection = Connection(config)
        self._opened: tuple[object, OpenSearchSnapshot] | None = None

    def snapshot(self) -> OpenSearchSnapshot:
        name = self._name()
        try:
            stamp = commits.stamp(self._connection, name)
            opened = self._opened
            if opened is None or opened[0] != stamp:
                info = commits.read(self._connection, name)
                opened = stamp, OpenSearchSnapshot(Searcher(self._connection, name), info)
                self._opened = opened
        except ClusterError as error:
            if NOT_FOUND in error.kinds:
                raise self._no_index(name) from None
            raise
        return opened[1]

    @contextmanager
    def writer(self, *, fresh: bool = False) -> Iterator[OpenSearchWriter]:
        mark = ownership.read_mark(self._folder) or ownership.make_mark(self._folder)
        generations = Generations(self._connection, self._name(), mark)
        if live := generations.live():
            self._check_format(live, replacing=fresh)
        generations.remove_unused()
        try:
            index = live if live and not fresh else generations.create(self._config)
            yield OpenSearchWriter(self._connection, generations, index, live=index == live)
        finally:
            generations.remove_unused()

    def close(self) -> None:
        self._opened = None
        self._connection.close()

    def _name(self) -> str:
        if self._config.index:
            return self._config.index
        if mark := ownership.read_mark(self._folder):
            return f"prsearch-{mark}"
        raise self._no_index(f"for {self._folder}")

    def _check_format(self, index: str, *, replacing: bool) -> None:
        try:
            commits.read(self._connection, index)
        except UnavailableError as error:
            if not replacing or isinstance(error, commits.NewerFormatError):
                raise

    def _no_index(self, name: str) -> NoIndexError:
        return NoIndexError(
            f"There is no index {name} on {self._connection.name}. Make one with "
            "`prsearch index PATH`, or name an existing one in [engine] index."
        )
