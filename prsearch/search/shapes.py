"""The former name of `serialize`, until its importers have switched."""

from prsearch.search.serialize import pull_json

__all__ = ["pull_json"]
