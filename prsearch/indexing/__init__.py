"""Runs the write path: takes the folder's lock, ingests, and then publishes."""

from prsearch.indexing.indexer import Indexer

__all__ = ["Indexer"]
