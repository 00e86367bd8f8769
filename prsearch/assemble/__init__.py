"""A pull request's records to one `PullRequest`: merged, cleaned, with its outcome and areas."""

from prsearch.assemble.assembler import Assembler, rules_digest

__all__ = ["Assembler", "rules_digest"]
