"""The write path: sources are read into the store, and the store is published to the engine."""

from prsearch.indexing.indexer import Indexer
from prsearch.indexing.report import Report

__all__ = ["Indexer", "Report"]
