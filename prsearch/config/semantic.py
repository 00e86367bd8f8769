"""The [semantic] table."""

from prsearch.config.section import Section


class SemanticConfig(Section, frozen=True):
    pass
