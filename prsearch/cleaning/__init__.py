"""Tell what people wrote from what machines and templates added. The rules are in rules/."""

from prsearch.cleaning.cleaner import Cleaner

__all__ = ["Cleaner"]
