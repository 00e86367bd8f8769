"""The people and the pull requests that a text points at. Code points at nothing."""

import re
from collections.abc import Iterable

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


class Pointers:
    """Gathered from one pull request's texts, in the order in which they first come."""

    def __init__(self, host: str, repo: str | None, texts: Iterable[str]) -> None:
        self._host, self._repo = host, repo
        self.mentions: list[str] = []
        # Nothing in "#12" tells an issue from a pull request, so the ids of issues are among them.
        self.references: list[str] = []
        for text in texts:
            matches = [*_MENTION.finditer(text)] if "@" in text else []
            if "#" in text:
                matches += _NUMBER.finditer(text)
            if "/" in text and "://" in text:
                matches += _PATH.finditer(text)
            if matches:
                code = Code(text)
                for match in matches:
                    if match.start() not in code:
                        self._add(match)

    def _add(self, match: re.Match[str]) -> None:
        if match.re is _MENTION:
            self.mentions.append(match[1].rstrip("-"))
        elif project := self._project(match):
            self.references.append(pull_id(*project, int(match[1])))

    def _project(self, match: re.Match[str]) -> tuple[str, str] | None:
        """The host and the repository that a number belongs to, by what stands before it."""
        text, end = match.string, match.start()
        start = max(0, end - _LOOK_BEHIND)
        if match.re is _PATH:
            url = _URL_BEFORE.search(text, start, end)
            # Update bots link through a redirect so as not to refer to what they link to.
            is_direct = url and not url[1].startswith(
                ("redirect.", "github-redirect.", "togithub.")
            )
            return (url[1].lower(), url[2]) if url and is_direct else None
        if not _WORD_BEFORE.match(text, end):
            return (self._host, self._repo) if self._repo else None
        other = "/" in text[start:end] and _REPO_BEFORE.search(text, start, end)
        return (self._host, other[1]) if other else None
