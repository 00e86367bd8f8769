"""The [outcome] table."""

from prsearch.config.section import Section


class OutcomeConfig(Section, frozen=True):
    pass
