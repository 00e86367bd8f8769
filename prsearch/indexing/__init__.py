"""The write path: sources are read into the store, and the store is published to the engine."""

from prsearch.indexing.indexer import Indexer
from prsearch.indexing.report import Report
from prsearch.model import Progress

__all__ = ["Indexer", "Progress", "Report"]
