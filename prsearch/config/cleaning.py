"""Moved to `prsearch.config`."""

from prsearch.config import CleaningConfig

__all__ = ["CleaningConfig"]
