"""Who a name on the page stands for."""

import re

from prsearch.readers.pages.findings import Findings
from prsearch.readers.pages.identity import LOGIN
from prsearch.readers.pages.text.lines import Lines

_BADGE = re.compile(r"(.+?)(?:\[bot\](?: ?[Bb]ot)?| [Bb]ot| AI)|([a-z0-9-]+)Bot|(Copilot)AI")
_GHSTACK_BRANCH = re.compile(rf"\bgh/({LOGIN})/\d+/(?:base|head)\b")
_MERGED_FOR = re.compile(rf"^@({LOGIN}) merged this pull request in ")


def account(shown: str | None, lines: Lines) -> tuple[str | None, bool]:
    """The login, and whether it wears a bot's badge, which may be glued to it."""
    if not shown:
        return None, False
    if shown in ("bot", "Bot"):  # the extractor dropped the name
        return None, True
    if badged := _BADGE.fullmatch(shown):
        return badged[1] or badged[2] or badged[3], True
    # "pytorchbot" is a whole login, so a glued lower-case badge needs more proof.
    login = shown.removesuffix("bot")
    if login != shown and login in lines.badged:
        return login, True
    return shown, False


def infer_ghstack_author(lines: Lines, pusher: str | None, found: Findings) -> None:
    """ghstack names its user in three places. `pusher` added a commit that it wrote."""
    # A branch that is only talked about may be someone else's; a coverage report shows this one's.
    own = [
        found.base,
        found.head,
        *re.findall(rf"\bgh/\S{{1,60}}(?= #{found.number} )", lines.text),
    ]
    for branch in filter(None, own):
        if named := _GHSTACK_BRANCH.fullmatch(branch):
            found.take_author(named[1], inferred=True)
    found.take_author(pusher, inferred=True)
    if "ghstack" in lines.text:
        for comment in found.comments:
            if merged := _MERGED_FOR.match(comment.body):
                found.take_author(merged[1], inferred=True)
