"""The read path, which the page, the API and the CLI all call."""

from prsearch.search.index import Index

__all__ = ["Index"]
