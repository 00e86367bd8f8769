"""The notes beside the sidebar's reviewers, which read the same in HTML and in text."""

import re

from prsearch.readers.pages.findings import Findings
from prsearch.readers.pages.identity import LOGIN

_APPROVED = re.compile(rf"(?<![\w-])({LOGIN}) approved these changes")
_AWAITED = re.compile(
    rf"Awaiting requested review from ({LOGIN}(?:/[\w.-]+)?)|(?<![\w/-])({LOGIN}) was requested for"
)


def take_reviewers(notes: str, found: Findings) -> None:
    if approvers := _APPROVED.findall(notes):
        found.approved_by = approvers
    found.review_requested = [new or old for new, old in _AWAITED.findall(notes)] or None
