"""The [engine] table."""

from typing import Literal

from prsearch.config.section import Section


class EngineConfig(Section, frozen=True):
    name: Literal["whoosh", "opensearch"] = "whoosh"
    url: str = "http://127.0.0.1:9200"
    index: str = ""
