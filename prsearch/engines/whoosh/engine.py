"""Opens the latest commit of an index folder, for reading or for writing."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prsearch.engines.whoosh import commits
from prsearch.engines.whoosh.segment import Segment
from prsearch.engines.whoosh.snapshot import WhooshSnapshot
from prsearch.engines.whoosh.writer import WhooshWriter


class WhooshEngine:
    updates_in_place = False

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opening = threading.Lock()
        self._opened: tuple[commits.Stamp, WhooshSnapshot] | None = None

    def snapshot(self) -> WhooshSnapshot:
        if (opened := self._opened) and opened[0].is_latest():
            return opened[1]
        while (generation := commits.latest_generation(self._folder)) is not None:
            try:
                return self._open(generation)
            except Exception as error:  # unpickling damaged bytes can raise anything
                commits.refuse_newer(self._folder, generation)
                # Otherwise a writer has just replaced the commit and deleted its files.
                if commits.latest_generation(self._folder) == generation:
                    raise commits.damaged(self._folder, error) from error
        raise commits.no_index(self._folder)

    def _open(self, generation: int) -> WhooshSnapshot:
        stamp = commits.Stamp.of(self._folder, generation)
        with self._opening:
            if self._opened is None or self._opened[0] != stamp:
                commits.refuse_newer(self._folder, generation)
                commit = commits.read_commit(self._folder, generation)
                segments = [Segment(self._folder / entry.filename) for entry in commit.entries]
                self._opened = stamp, WhooshSnapshot(self._folder, commit, segments)
            return self._opened[1]

    @contextmanager
    def writer(self, *, fresh: bool = False) -> Iterator[WhooshWriter]:
        generation = commits.latest_generation(self._folder)
        if generation is not None:
            commits.refuse_newer(self._folder, generation)
        base = None if fresh or generation is None else self.snapshot()
        self._folder.mkdir(parents=True, exist_ok=True)
        writer = WhooshWriter(self._folder, base.parts if base else [])
        try:
            yield writer
        finally:
            writer.discard()

    def close(self) -> None:
        self._opened = None
