"""The stream of pull requests from the store, through the workers, to the engine's writer."""

from collections import deque
from concurrent.futures import Future
from typing import TYPE_CHECKING

from prsearch.config import Config
from prsearch.engines.protocol import Writer
from prsearch.indexing.workers import Workers
from prsearch.model import Problem, Progress
from prsearch.store import Store
from prsearch.store.records import Dossier

if TYPE_CHECKING:
    from prsearch.indexing.assembling import Assembled

BATCH_PULLS = 2000
BATCH_BYTES = 8 << 20


class Feed:
    """Passes on the backlog in order, or `everything` first.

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
