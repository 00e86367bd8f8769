"""Where pull requests are indexed and matched."""

from prsearch.config import Config
from prsearch.engines.protocol import Engine


def open_engine(config: Config) -> Engine:
    """The configured engine. It touches neither disk nor network until it is used."""
    from prsearch.engines.whoosh import WhooshEngine

    return WhooshEngine(config.index / "whoosh")
