"""Moved to `prsearch.config`."""

from prsearch.config import AreaRule, AreasConfig

__all__ = ["AreaRule", "AreasConfig"]
