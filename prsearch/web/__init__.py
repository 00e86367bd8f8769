"""The search page and the HTTP API."""

from prsearch.web.app import create_app

__all__ = ["create_app"]
