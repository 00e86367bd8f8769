"""Pull requests as JSON: from the forges' APIs, the tools around them, and our own export."""

from prsearch.readers.exports.documents import looks_like_json, read_json
from prsearch.readers.exports.pulls import read_payload

__all__ = ["looks_like_json", "read_json", "read_payload"]
