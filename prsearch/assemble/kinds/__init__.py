"""The kind of change that a pull request makes: a feature, a fix, docs and so on."""

from prsearch.assemble.kinds.signs import CHORES, is_upkeep, kind_named, short_title, signs_of

__all__ = ["CHORES", "is_upkeep", "kind_named", "short_title", "signs_of"]
