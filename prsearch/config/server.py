"""Moved to `prsearch.config`."""

from prsearch.config import ServerConfig

__all__ = ["ServerConfig"]
