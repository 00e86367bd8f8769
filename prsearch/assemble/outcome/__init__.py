"""Whether a pull request landed, was reverted and landed again, whatever its forge shows.

`evidence` (with `markers`) and `undoers` gather what each source saw, `timeline` puts it in one
order, and `decision` reads the outcome from that.
"""

from prsearch.assemble.outcome.decision import OutcomeRules, forge_state

__all__ = ["OutcomeRules", "forge_state"]
