"""Moved to `releases`."""

from prsearch.query.releases import Releases, Shipments

__all__ = ["Releases", "Shipments"]
