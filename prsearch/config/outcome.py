"""The [outcome] table. The shipped markers in assemble/outcome/markers.toml have the same form."""

from typing import Literal

from prsearch.config.rules import check_pattern
from prsearch.config.section import Section


class Marker(Section, frozen=True, kw_only=True):
    """Words that show a step towards the outcome."""

    name: str
    event: Literal[
        "landed", "reverted", "revert-requested", "merge-started", "merge-failed", "approved"
    ]
    phrase: str  # the whole of a label, or a part of any other text; case is ignored
    pattern: str = ""  # must match as well; its groups `commit`, `actor` and `reason` are taken
    place: Literal["comment", "label", "title", "commit"] = "comment"
    by: Literal["bot", "anyone"] = "bot"
    authors: tuple[str, ...] = ()  # logins that count beside the bots
    repos: tuple[str, ...] = ()  # "owner/name" or "owner/*"; all when empty

    def __post_init__(self) -> None:
        if not self.phrase.strip():
            raise ValueError("`phrase` is empty")
        if self.place != "comment" and self.event not in ("landed", "reverted"):
            raise ValueError(f"only a comment can show `{self.event}`")
        check_pattern(self.name, self.pattern)


class OutcomeConfig(Section, frozen=True):
    markers: tuple[Marker, ...] = ()
    disable: tuple[str, ...] = ()  # names of shipped markers
    closing_commits: bool = True  # whether the commit that closed a pull request landed it
