"""Moved to `prsearch.config`."""

from prsearch.config import HostConfig, SyncConfig

__all__ = ["HostConfig", "SyncConfig"]
