"""How a commit names its pull request. A new convention is one more pattern here.

Every pattern has the group `number`, and may have `host`, `repo`, `login`, `owner` (of the fork,
who is the author unless it is the project), `head`, `base` and `title`.
"""

import re
from typing import Literal, NamedTuple

Forge = Literal["github", "gitlab", "gitea", "other"]

MAX_LINE = 1_000  # characters of a subject that are looked at

_NUMBER = r"(?P<number>[1-9][0-9]{0,8})\b"
_REPO = r"(?P<repo>[\w.-]++(?:/(?!(?:-|pulls?|merge_requests)/)[\w.-]++)++)"
_URL = rf"<?https?://(?:www\.)?(?P<host>[\w.:-]++)/{_REPO}/(?:-/)?(?:pulls?|merge_requests)/"
_REFERENCE = rf"(?:{_REPO})?#{_NUMBER}"
# The brackets list logins, or names where there is none.
_SYMFONY = rf"#{_NUMBER} (?P<title>.*) \((?:(?P<login>[\w.-]++(?:\[bot\])?)(?=[,)]))?[^()]*+\)$"
_END = r"/?>?\.?[ \t]*+$"


class Convention(NamedTuple):
    pattern: re.Pattern[str]
    forge: Forge | None = None  # when only one forge writes this
    needs: str = ""  # text without which the pattern is just as likely to name an issue


class Mention(NamedTuple):
    """What one convention made of a line."""

    number: int
    forge: Forge | None = None
    host: str | None = None
    repo: str | None = None
    login: str | None = None
    owner: str | None = None
    head: str | None = None
    base: str | None = None
    title: str | None = None


def _rule(pattern: str, forge: Forge | None = None, needs: str = "") -> Convention:
    return Convention(re.compile(pattern), forge, needs)


# The subject of a merge commit.
_MERGES = (
    _rule(rf"Merge pull request #{_NUMBER} in \S++ from (?P<head>\S++) to (?P<base>\S++)", "other"),
    _rule(rf"Merge pull request {_REFERENCE} from (?P<owner>[\w.-]++)[/:](?P<head>\S++)"),
    _rule(
        rf"Merge pull request '(?P<title>.*)' \([#!]{_NUMBER}\) from "
        r"(?:(?P<owner>[\w.-]++)/[\w.-]++:)?(?P<head>\S++) into (?P<base>\S++)",
        "gitea",
    ),
    _rule(rf"Merge (?:pull request |PR )?{_REFERENCE}(?:(?::| -) (?P<title>.+)|$)"),
    _rule(rf"Merge (?:pull request|PR) {_REFERENCE}"),
    # homu, for Rust and Servo
    _rule(
        rf"(?:[Aa]uto|[Rr]ollup) merge of {_REFERENCE}"
        r"(?: [-:] (?P<owner>[\w.-]++)(?::|/[\w.-]++/)(?P<head>[^\s,]++))?"
    ),
    # Symfony and its neighbours
    _rule(rf"merged branch (?P<owner>[\w.-]++)/(?P<head>\S++) \(PR #{_NUMBER}\)"),
    _rule(rf"[a-z]++ {_SYMFONY}", needs="\nDiscussion\n"),
    _rule(rf"[a-z]++ {_SYMFONY}", needs="\nThis PR was "),
    _rule(rf"PR #{_NUMBER}: (?P<title>.+)", needs="PiperOrigin-RevId"),
    # Bitbucket and Azure DevOps
    _rule(rf"Merged in (?P<head>\S++) \(pull request #{_NUMBER}\)", "other"),
    _rule(rf"(?:Pull request #|Merged PR ){_NUMBER}: (?P<title>.+)", "other"),
)
# A merge whose message has been cut down to Symfony's subject.
_BARE_MERGE = _rule(rf"(?:bug|feature|minor|security) {_SYMFONY}")
# Most subjects are no merge, and one pattern says so faster than many.
_ANY_MERGE = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", m.pattern.pattern) for m in _MERGES))

# A line of the message. `_LIKELY_TRAILER` has to let it through.
_LABEL = (
    r"(?i:Pull[ -]Request(?:[ -]resolved)?|PR-URL|GitHub-Pull-Request|Merge[ -]Request|Part-of):"
)
_TRAILERS = (
    _rule(rf"{_LABEL} ++{_URL}{_NUMBER}"),
    _rule(rf"{_LABEL} ++{_REFERENCE}{_END}"),
    _rule(rf"Reviewed-on: {_URL}{_NUMBER}{_END}"),
    _rule(rf"Imported from GitHub PR {_URL}{_NUMBER}"),
    _rule(
        rf"COPYBARA_INTEGRATE_REVIEW={_URL}{_NUMBER}(?: from (?P<owner>[\w.-]++):(?P<head>\S++))?"
    ),
    _rule(rf"(?:Merging this change closes|Closes) #{_NUMBER}{_END}", needs="PiperOrigin-RevId"),
    _rule(rf"Closes #{_NUMBER} from (?P<owner>[\w.-]++)/(?P<head>\S*[^\s.])"),  # Apache
    _rule(rf"PR Close #{_NUMBER}{_END}"),  # Angular
    _rule(rf"See merge request {_URL}{_NUMBER}", "gitlab"),
    _rule(rf"See merge request (?:{_REPO})?!{_NUMBER}", "gitlab"),
)
_CLOSES = _rule(rf"[Cc]loses:? {_URL}{_NUMBER}{_END}")
_LIKELY_TRAILER = re.compile(
    r"\n(?:Summary: )?((?:[Pp]ull[ -][Rr]|PR[- ]|GitHub-P|Merg|Part-of|Reviewed-on|Imported from G"
    r"|COPYBARA_I|[Cc]loses|See merge)[^\n]{0,500})"
)
_SUFFIX = re.compile(rf"\((?:{_REPO})?(?:#|(?i:GH-)|!){_NUMBER}\)\.?$")
_BORS_BATCH = re.compile(r"Merge(?: #[0-9]++)++$")
_BORS_PULL = re.compile(
    rf"^{_NUMBER}: (?P<title>.*) r=\S++ a=(?P<login>[\w-]++(?:\[bot\])?)$", re.MULTILINE
)


def merge_mention(subject: str, message: str, is_merge: bool) -> Mention | None:
    if not _ANY_MERGE.match(subject):
        return None
    return _first((*_MERGES, _BARE_MERGE) if is_merge else _MERGES, subject, message)


def trailer_mentions(message: str) -> tuple[list[Mention], list[Mention]]:
    """The trailers that tools write, and those of the form `Closes URL`, which people write too."""
    trailers, closes = [], []
    for line in _LIKELY_TRAILER.findall(message):
        if mention := _first(_TRAILERS, line, message):
            trailers.append(mention)
        elif mention := _first((_CLOSES,), line, message):
            closes.append(mention)
    return trailers, closes


def suffix_mention(subject: str) -> Mention | None:
    """The "(#12)" that ends a subject. Its title is the subject without it."""
    found = _SUFFIX.search(subject)
    title = subject[: found.start()].rstrip() if found else None
    return found and Mention(int(found["number"]), repo=found["repo"], title=title)


def bors_batch(subject: str, body: str) -> list[tuple[Mention, str]]:
    """The pull requests that bors merged in one commit, each with its description."""
    if not _BORS_BATCH.match(subject):
        return []
    numbers = set(subject.replace("#", "").split())
    starts = [found for found in _BORS_PULL.finditer(body) if found["number"] in numbers]
    ends = [*(found.start() for found in starts[1:]), len(body)]
    return [
        (_mention(found, None), body[found.end() : end].strip())
        for found, end in zip(starts, ends, strict=False)
    ]


def _first(conventions: tuple[Convention, ...], line: str, message: str) -> Mention | None:
    for pattern, forge, needs in conventions:
        if (found := pattern.match(line)) and needs in message:
            return _mention(found, forge)
    return None


def _mention(found: re.Match[str], forge: Forge | None) -> Mention:
    groups = found.groupdict()
    number = int(groups.pop("number"))
    if groups.get("host") and not forge:
        path = found.string[found.end("repo") :]
        is_gitlab = path.startswith(("/-/", "/merge_requests"))
        forge = "gitlab" if is_gitlab else "gitea" if path.startswith("/pulls/") else "github"
    return Mention(number, forge, **groups)
