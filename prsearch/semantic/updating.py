"""Embed what the keyword index holds. It runs after a commit, and resumes where it stopped."""

from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from prsearch.config import Config
from prsearch.engines.protocol import Snapshot
from prsearch.fields import plain_key
from prsearch.model import Progress
from prsearch.query.tree import Everything, Sort
from prsearch.semantic.vectors import digest, gist, open_cache

_SORTED_AT_ONCE = 256
_EMBEDDED_AT_ONCE = 16


def update_vectors(config: Config, snapshot: Snapshot, progress: Progress) -> int:
    """Returns how many texts were embedded."""
    model, commit = config.semantic.model, f"{snapshot.info.revision} {snapshot.info.committed}"
    with _locked(config.index, progress), open_cache(config.index, create=True) as cache:
        if (cache.state("model"), cache.state("commit")) == (model, commit):
            return 0
        known, pulls, wanted = cache.digests(), {}, {}
        for pull in snapshot.scan(Everything(), Sort("date")):
            text = gist(pull)
            key = pulls[plain_key(pull.id)] = digest(model, text)
            if key not in known:
                wanted[key] = text
        cache.begin(model, pulls)
        if wanted:
            from prsearch.semantic.embedder import Embedder  # slow to import

            progress("Loading the embedding model", 0, None)
            embedder, keys = Embedder(model, download=True), list(wanted)
            for done in range(0, len(keys), _SORTED_AT_ONCE):
                progress("Embedding", done, len(keys))
                # Texts of like length need little padding.
                group = sorted(keys[done : done + _SORTED_AT_ONCE], key=lambda k: len(wanted[k]))
                for first in range(0, len(group), _EMBEDDED_AT_ONCE):
                    some = group[first : first + _EMBEDDED_AT_ONCE]
                    cache.add(some, embedder.embed([wanted[key] for key in some]))
        cache.finish(commit)
        return len(wanted)


def _locked(folder: Path, progress: Progress) -> AbstractContextManager[object]:
    """A lock of its own, so that keywords can be indexed meanwhile."""
    seconds = count(1)
    while True:
        try:
            return FileLock(folder / "vectors.lock").acquire(timeout=1)
        except Timeout:
            progress("Seconds spent waiting for another process to embed:", next(seconds), None)
