"""The [cleaning] table."""

from prsearch.config.section import Section


class CleaningConfig(Section, frozen=True):
    pass
