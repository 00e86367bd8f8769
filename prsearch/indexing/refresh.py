"""Keep the sources current from a thread of the server."""

import logging
import threading

from prsearch.config import Config
from prsearch.errors import PrsearchError
from prsearch.indexing import Indexer

log = logging.getLogger(__name__)


class Refresher:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="refresh", daemon=True)

    def start(self) -> None:
        if self._config.sync.interval_minutes:
            self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        while not self._stopping.wait(self._config.sync.interval_minutes * 60):
            try:
                with Indexer(self._config) as indexer:
                    indexer.index([])
            except PrsearchError as error:
                log.warning("%s", error)
