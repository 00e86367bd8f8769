"""Moved to `prsearch.cleaning.cleaner`."""

from prsearch.cleaning.cleaner import for_keeping

__all__ = ["for_keeping"]
