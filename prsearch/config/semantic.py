"""Moved to `prsearch.config`."""

from prsearch.config import SemanticConfig

__all__ = ["SemanticConfig"]
