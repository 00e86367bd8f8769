"""The base of every table in config.toml."""

from msgspec import Struct


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of settings. A mistyped key is an error, since it would silently do nothing."""
