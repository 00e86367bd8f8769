"""Moved to `prsearch.config`."""

from prsearch.config import Marker, OutcomeConfig

__all__ = ["Marker", "OutcomeConfig"]
