"""The [sync] table."""

from prsearch.config.section import Section


class SyncConfig(Section, frozen=True):
    pass
