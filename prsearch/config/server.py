"""The [server] table."""

from prsearch.config.section import Section


class ServerConfig(Section, frozen=True):
    pass
