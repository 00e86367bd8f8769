"""The [semantic] table."""

from prsearch.config.section import Section


class SemanticConfig(Section, frozen=True):
    enabled: bool = False
    model: str = "Xenova/all-MiniLM-L6-v2"  # a name on Hugging Face, or a folder
