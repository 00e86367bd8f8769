"""The [areas] table."""

from prsearch.config.section import Section


class AreasConfig(Section, frozen=True):
    pass
