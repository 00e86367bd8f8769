"""Choose the passage that best shows why a pull request matched."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from unicodedata import east_asian_width

from prsearch.deadline import Deadline
from prsearch.fields import TEXT_FIELDS
from prsearch.model import PullRequest
from prsearch.query.tree import Phrase, Word
from prsearch.search.results import Hit, Snippet
from prsearch.text.marking import Mark, Marker, Pattern, spans_of

PASSAGE_LENGTH = 220
_LEAD = 50  # characters shown before the first match
_MARKS_PER_WORD = 4  # a text is judged by its first few
_MOST_TRIES = 50  # texts to mark for one hit; once one has a match, only five more
_BLANKS = re.compile(r"\s+")
_MARKDOWN = re.compile(
    r"""```\w*$ | ^\ *(?:\#{1,6}|>+|[*-](?:\ \[[ x]\])?)\   # fences, headings, quotes, bullets
      | !?\[([^][]*)\]\(http[^()\s]*\)               # a link, less its text
      | \*\*(\w[^*]*)\*\*                            # bold
      | \\([\#*_\[\]])                               # an escaped character
    """,
    re.MULTILINE | re.VERBOSE,
)


def marker_for(words: Sequence[Word | Phrase]) -> Marker:
    return Marker(
        [
            Pattern((word.term,), inflected=True)
            if isinstance(word, Word)
            else Pattern(word.terms, word.prefix)
            for word in words
        ]
    )


def excerpted(
    pulls: Sequence[PullRequest],
    words: Sequence[Word | Phrase],
    deadline: Deadline,
    notices: list[str],
) -> list[Hit]:
    """The pull requests as hits. Those reached after the deadline get no snippets."""
    excerpter, hits = Excerpter(words), []
    for pull in pulls:
        if not deadline.remaining():
            notices.append("The search was slow, so some snippets are left out.")
            break
        hits.append(Hit(pull, excerpter.snippets(pull)))
    return hits + [Hit(pull) for pull in pulls[len(hits) :]]


class Excerpter:
    def __init__(self, words: Sequence[Word | Phrase]) -> None:
        shared = cache(marker_for)
        self._markers = {
            field.name: shared(tuple(word for word in words if field.name in word.fields))
            for field in TEXT_FIELDS
        }
        self._most_patterns = max(len(marker.patterns) for marker in self._markers.values())

    def snippets(self, pull: PullRequest) -> tuple[Snippet, ...]:
        """The title if it matches, then the best passage of any other text."""
        spans = spans_of(self._markers["title"].marks(pull.title))
        title = [Snippet("title", pull.title, tuple(spans))] if spans else []
        passage = self._best_passage(pull)
        return (*title, passage) if passage else tuple(title)

    def _best_passage(self, pull: PullRequest) -> Snippet | None:
        """The first one with the most of the query's words."""
        best, most, tries = None, 0, _MOST_TRIES
        for field, position, text in self._texts(pull):
            marker = self._markers[field]
            if most < len(marker.patterns) and most < marker.promise(text):
                enough = _MARKS_PER_WORD if len(marker.patterns) > 1 else 1
                count, start = _densest(marker.marks(text, most=enough))
                if count > most:
                    best, most = (field, position, text, start), count
                tries -= 1 if best is None else _MOST_TRIES // 5
            if tries <= 0 or most == self._most_patterns:
                break
        if best is None:
            return None
        field, position, text, start = best
        passage = _passage(text, start)
        # The match may be in what tidying removes, such as a link's address.
        for wording in (_MARKDOWN.sub(r"\1\2\3", passage), passage):
            line = " ".join(wording.split())
            if spans := tuple(spans_of(self._markers[field].marks(line))):
                break
        if field != "comment":
            return Snippet(field, line, spans)
        comment = pull.comments[position]
        return Snippet(field, line, spans, comment.author, comment.url, position)

    def _texts(self, pull: PullRequest) -> Iterator[tuple[str, int, str]]:
        for field in TEXT_FIELDS:
            if field.name != "title" and self._markers[field.name].patterns:
                for position, text in enumerate(field.texts(pull)):
                    yield field.name, position, text


def _densest(marks: list[Mark]) -> tuple[int, int]:
    """The most different words that fit in one passage, and where the first of them starts."""
    best = (0, 0)
    for first, mark in enumerate(marks):
        end = mark.start + PASSAGE_LENGTH - _LEAD
        count = len({mark.pattern} | {other.pattern for other in marks[first:] if other.end <= end})
        if count > best[0]:
            best = (count, mark.start)
    return best


def _passage(text: str, at: int) -> str:
    """The text around a place, cut between words where there are any."""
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
    return ("…" if start else "") + text[start:end].strip() + ("…" if end < len(text) else "")
