"""What the write path tells its caller after a run."""

from collections import Counter

from msgspec import Struct, field

from prsearch.model import Problem


class Report(Struct, kw_only=True):
    added: int = 0  # pull requests, like the next three
    updated: int = 0
    removed: int = 0
    total: int = 0
    read: int = 0  # files and clones, like the next
    unchanged: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # what is no pull request, by reason
    problems: list[Problem] = []
    notices: list[str] = []
