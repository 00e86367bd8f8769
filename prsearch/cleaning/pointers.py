"""The people and the pull requests that a text points at. Code points at nothing."""

import re
from collections.abc import Iterator

from prsearch.cleaning.markdown import Code
from prsearch.model import pull_id

# Each begins with a literal and then looks behind, which is searched much faster.
_MENTION = re.compile(r"@(?<![\w`/.@=+-]@)([A-Za-z0-9][A-Za-z0-9-]{0,38}+(?:/[\w-]++)?)(?![_(@])")
# "#3 0x7f…" and "#3 /src/a.php(12)" are frames of a stack trace.
_NUMBER = re.compile(r"#([1-9]\d{0,8}+)(?![A-Za-z0-9_]| ++0x| /)")
_PATH = re.compile(r"/(?:pulls?|issues|-/merge_requests)/([1-9]\d{0,8}+)\b")

_REPO_BEFORE = re.compile(r"(?<![\w./-])([\w.-]++/[\w.-]++)\Z", re.ASCII)
_WORD_BEFORE = re.compile(r"(?<!\bPR)(?<!\bpr)(?<=[\w&/])", re.ASCII)
_URL_BEFORE = re.compile(r"https?://(?:www\.)?([\w.:-]++)/([\w.-]++(?:/[\w.-]++)++)\Z")
_LOOK_BEHIND = 200


def mentions(text: str) -> Iterator[str]:
    for match in _outside_code(_MENTION, text):
        yield match[1].rstrip("-")


def references(text: str, host: str, repo: str | None) -> Iterator[str]:
    """Ids. Nothing in "#12" tells an issue from a pull request, so issues are among them."""
    for match in _outside_code(_NUMBER, text):
        start = match.start()
        if not _WORD_BEFORE.match(text, start):
            if repo:
                yield pull_id(host, repo, int(match[1]))
        elif other := _REPO_BEFORE.search(text, max(0, start - _LOOK_BEHIND), start):
            yield pull_id(host, other[1], int(match[1]))
    if "://" in text:
        for match in _outside_code(_PATH, text):
            start = match.start()
            url = _URL_BEFORE.search(text, max(0, start - _LOOK_BEHIND), start)
            # Update bots link through a redirect so as not to refer to what they link to.
            if url and not url[1].startswith(("redirect.", "github-redirect.", "togithub.")):
                yield pull_id(url[1].lower(), url[2], int(match[1]))


def _outside_code(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    matches = list(pattern.finditer(text))
    if not matches:
        return matches
    code = Code(text)
    return [match for match in matches if match.start() not in code]
