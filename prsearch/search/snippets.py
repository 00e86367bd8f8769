"""Choose the passage that best shows why a pull request matched."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import repeat
from typing import NamedTuple
from unicodedata import east_asian_width

from msgspec.structs import replace

from prsearch.deadline import Deadline
from prsearch.fields import TEXT_FIELDS, login_key, plain_key
from prsearch.model import PullRequest, Span
from prsearch.query.resolver import Query
from prsearch.query.tree import Phrase, Suffix, Word
from prsearch.query.words import wanted_keywords
from prsearch.search.diffs import diff_snippets
from prsearch.search.results import Hit, Snippet
from prsearch.text.marking import Mark, Marker, Pattern, spans_of

PASSAGE_LENGTH = 220
_LEAD = 50  # characters shown before the first match
_MARKS_PER_WORD = 4  # a text is judged by its first few
_MOST_TRIES = 50  # texts to mark for one hit; once one has a match, only five more
# Of two passages that are as good, the one from the weightier field is shown.
_PASSAGE_FIELDS = sorted(
    (field for field in TEXT_FIELDS if field.name != "title"),
    key=lambda field: field.name not in ("body", "issue"),
)
_BLANKS = re.compile(r"\s+")
_MARKDOWN = re.compile(
    r"""```\w*$ | ^\ *(?:\#{1,6}|>+|[*-](?:\ \[[ x]\])?)\   # fences, headings, quotes, bullets
      | </?(?:pre|code|details|summary|br|p|b)\ ?/?>  # the commonest HTML
      | !?\[([^][]*)\]\(http[^()\s]*\)               # a link, less its text
      | \*\*(\w[^*]*)\*\*                            # bold
      | \\([\#*_\[\]])                               # an escaped character
    """,
    re.MULTILINE | re.VERBOSE,
)

Words = tuple[Word | Phrase | Suffix, ...]


class _Text(NamedTuple):
    field: str
    position: int  # among the field's texts
    text: str
    author: str | None = None


def excerpted(
    pulls: Sequence[tuple[PullRequest, Words]], query: Query, deadline: Deadline, notices: list[str]
) -> list[Hit]:
    """Hits, each with its words marked. Those reached after the deadline get no snippets."""
    excerpter, hits = cache(Excerpter), []
    issues = frozenset(each.value for each in wanted_keywords(query.node, "closes"))
    names = list(wanted_keywords(query.node, "diff"))
    for pull, words in pulls:
        if not deadline.remaining():
            notices.append("The search was slow, so some snippets are left out.")
            break
        passages = excerpter(words, query.speakers, issues).snippets(pull)
        hits.append(Hit(pull, passages + diff_snippets(pull, names)))
    return hits + [Hit(pull) for pull, _ in pulls[len(hits) :]]


def marker_for(words: Sequence[Word | Phrase | Suffix]) -> Marker:
    return Marker(list(map(_pattern, words)))


def _pattern(word: Word | Phrase | Suffix) -> Pattern:
    if isinstance(word, Word):
        return Pattern((word.term,), inflected=True)
    if isinstance(word, Suffix):
        return Pattern((word.ending,), prefix=word.inside, suffix=True)
    return Pattern(word.terms, word.prefix)


class Excerpter:
    def __init__(self, words: Words, speakers: Sequence[str], issues: frozenset[str]) -> None:
        shared = cache(marker_for)
        self._markers = {
            field.name: shared(tuple(word for word in words if field.name in word.fields))
            for field in TEXT_FIELDS
        }
        self._most_patterns = max(len(self._markers[f.name].patterns) for f in _PASSAGE_FIELDS)
        self._speakers, self._issues = speakers, issues

    def snippets(self, pull: PullRequest) -> tuple[Snippet, ...]:
        """The title if it matches, then the best passage of any other text."""
        spans = spans_of(self._markers["title"].marks(pull.title))
        title = [Snippet("title", pull.title, tuple(spans))] if spans else []
        asked = self._asked_for(pull)
        chosen = self._best(asked or _texts(pull)) if self._most_patterns else None
        if asked and not chosen:
            chosen = (asked[0], 0)
        return (*title, self._snippet(pull, *chosen)) if chosen else tuple(title)

    def _asked_for(self, pull: PullRequest) -> list[_Text]:
        """What a person of `said-by:` wrote with the words in it, or the issue that is named."""
        if self._speakers:
            said = [
                (len({mark.pattern for mark in self._markers[t.field].marks(t.text, most=1)}), t)
                for t in _texts(pull)
                if t.author and login_key(t.author) in self._speakers and t.text.strip()
            ]
            most = max((count for count, _ in said), default=0)
            return [text for count, text in said if count == most]
        return [
            _Text("issue", 2 * place, issue.title)
            for place, issue in enumerate(pull.issues if self._issues else ())
            if issue.title and self._issues & {str(issue.number), plain_key(issue.id)}
        ]

    def _best(self, texts: Iterable[_Text]) -> tuple[_Text, int] | None:
        """The first text with the most of the words in one passage, and where they start."""
        best, most, tries = None, 0, _MOST_TRIES
        for text in texts:
            marker = self._markers[text.field]
            if most < len(marker.patterns) and most < marker.promise(text.text):
                enough = _MARKS_PER_WORD if len(marker.patterns) > 1 else 1
                count, start = _densest(marker.marks(text.text, most=enough))
                if count > most:
                    best, most = (text, start), count
                tries -= 1 if best is None else _MOST_TRIES // 5
            if tries <= 0 or most == self._most_patterns:
                break
        return best

    def _snippet(self, pull: PullRequest, text: _Text, at: int) -> Snippet:
        """The passage around a place, and where it is from."""
        snippet = Snippet(text.field, *_marked_passage(text.text, at, self._markers[text.field]))
        if text.field == "comment":
            comment = pull.comments[text.position]
            return replace(
                snippet, author=text.author, url=comment.url, position=text.position, id=comment.id
            )
        if text.field == "issue":
            issue = pull.issues[text.position // 2]  # each has a title and a description
            return replace(snippet, author=issue.author, url=issue.url, number=issue.number)
        if text.field == "commit" and text.position >= len(pull.commits):
            return replace(snippet, field="revert")  # its reason is searched as a commit's message
        return replace(snippet, author=text.author) if self._speakers else snippet


def _texts(pull: PullRequest) -> Iterator[_Text]:
    for field in _PASSAGE_FIELDS:
        authors = field.authors(pull) if field.authors else repeat(None)
        for position, (text, author) in enumerate(zip(field.texts(pull), authors, strict=False)):
            yield _Text(field.name, position, text, author)


def _densest(marks: list[Mark]) -> tuple[int, int]:
    """The most different words that fit in one passage, and where the first of them starts."""
    best = (0, 0)
    for first, mark in enumerate(marks):
        end = mark.start + PASSAGE_LENGTH - _LEAD
        count = len({mark.pattern} | {other.pattern for other in marks[first:] if other.end <= end})
        if count > best[0]:
            best = (count, mark.start)
    return best


def _marked_passage(text: str, at: int, marker: Marker) -> tuple[str, tuple[Span, ...]]:
    """The text around a place as one line, and the matches in that line."""
    before, after = _around(text, at)
    tidy = _one_line(_MARKDOWN.sub(r"\1\2\3", before + after))
    # The match may be in what tidying removes, such as a link's address.
    for line in (tidy, _one_line(before + after)):
        if spans := spans_of(marker.marks(line)):
            return line, tuple(spans)
    if not marker.marks(text, most=1):
        return tidy, ()
    return line, ((len(_one_line(before + after[0])) - 1, len(line)),)  # it outruns the passage


def _around(text: str, at: int) -> tuple[str, str]:
    """A passage's text before a place and from there on, cut between words where there are any."""
    width = 2 if east_asian_width(text[at]) == "W" else 1  # such characters take two columns
    length = PASSAGE_LENGTH // width
    start = max(0, min(at - _LEAD // width, len(text) - length))
    end = start + length
    if start and (blank := _BLANKS.search(text, start - 1, at)):
        start = blank.end()
    if end < len(text):
        end = (
            max(text.rfind(" ", end - _LEAD, end + 1), text.rfind("\n", end - _LEAD, end + 1), 0)
            or end
        )
    before, after = text[start:at].lstrip(), text[at:end].rstrip()
    return ("…" if start else "") + before, after + ("…" if end < len(text) else "")


def _one_line(text: str) -> str:
    return " ".join(text.split())
