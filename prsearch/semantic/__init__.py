"""Optional embeddings, which let `similar` find a pull request that uses other words."""

import importlib.util

from prsearch.config import Config

_EXTRA = ("onnxruntime", "tokenizers", "huggingface_hub")


def is_on(config: Config) -> bool:
    return config.semantic.enabled and why_off(config) is None


def why_off(config: Config) -> str | None:
    """What stands in the way, if the configuration asks for embeddings."""
    if not config.semantic.enabled:
        return None
    if config.engine.name != "whoosh":
        return "Embeddings are not offered on OpenSearch, so `similar` ranks by keywords."
    if not all(map(importlib.util.find_spec, _EXTRA)):
        return (
            "Embeddings need the extra: pip install 'prsearch[semantic]'. "
            "Until then `similar` ranks by keywords."
        )
    return None
