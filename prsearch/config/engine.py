"""Moved to `prsearch.config`."""

from prsearch.config import PASSWORD_VARIABLE, USER_VARIABLE, EngineConfig

__all__ = ["PASSWORD_VARIABLE", "USER_VARIABLE", "EngineConfig"]
