"""Moved to `prsearch.config`."""

from prsearch.config import Section

__all__ = ["Section"]
