"""The [diffs] table."""

from prsearch.config.section import Section


class DiffsConfig(Section, frozen=True):
    enabled: bool = True
