"""The sample that a newcomer sees before indexing anything."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prsearch.config import Config
from prsearch.errors import NoIndexError, UnavailableError
from prsearch.indexing import Indexer
from prsearch.sample import SAMPLE_FILE
from prsearch.search import Index


def is_untouched(config: Config) -> bool:
    """Whether nothing is indexed and nothing is configured to be."""
    if config.sources or config.sync.repos or config.engine.name != "whoosh":
        return False
    with Index(config) as index:
        try:
            _ = index.info
        except UnavailableError as error:
            return isinstance(error, NoIndexError)
    return False


@contextmanager
def sample_index() -> Iterator[Config]:
    """Index the sample in a temporary folder, so that it never enters the user's own."""
    with tempfile.TemporaryDirectory(
        prefix="prsearch-sample-", ignore_cleanup_errors=True
    ) as folder:
        config = Config(index=Path(folder))
        with Indexer(config) as indexer:
            indexer.index([SAMPLE_FILE])
        yield config
