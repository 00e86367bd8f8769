"""Moved to `prsearch.config.rules`."""

from prsearch.config.rules import Names, applies_to

__all__ = ["Names", "applies_to"]
