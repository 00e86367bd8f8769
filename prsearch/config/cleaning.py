"""The [cleaning] table. The shipped rules in cleaning/rules/ have the same form."""

from typing import Literal

from prsearch.config.rules import check_pattern
from prsearch.config.section import Section

# An "unsigned" comment has no known author. The rules for "comment" apply to it too, and so do
# those for "body", since a text extract of a page may not tell the description from a comment.
Place = Literal["body", "comment", "unsigned", "commit"]


class CleaningRule(Section, frozen=True):
    """Text to remove: what `pattern` matches, or else the `phrases` and `starts` themselves.

    The pattern is tried only on a text that holds one of the phrases or begins with one of the
    starts, if there are any. That is much faster.
    """

    name: str
    phrases: tuple[str, ...] = ()
    starts: tuple[str, ...] = ()
    pattern: str = ""
    removes: Literal["match", "line", "rest", "all"] = "match"
    places: tuple[Place, ...] = ("body", "comment", "commit")
    in_code: bool = False  # whether a match may begin in a code block or a code span
    repos: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not (self.phrases or self.starts or self.pattern):
            raise ValueError(f"the rule `{self.name}` needs `phrases`, `starts` or a `pattern`")
        if not all(phrase.strip() for phrase in (*self.phrases, *self.starts)):
            raise ValueError(f"the rule `{self.name}` has a blank phrase")
        check_pattern(self.name, self.pattern)


class CleaningConfig(Section, frozen=True):
    bots: tuple[str, ...] = ()
    not_bots: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()
    rules: tuple[CleaningRule, ...] = ()
