"""Passages to comments, commits and events."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from msgspec.structs import replace

from prsearch.model import Comment, Commit, Event
from prsearch.readers.pages.dates import parse_shown
from prsearch.readers.pages.findings import NO_DESCRIPTION, VERDICTS, Findings
from prsearch.readers.pages.text.cells import ends_like_commit, split_cells
from prsearch.readers.pages.text.labels import label_changes
from prsearch.readers.pages.text.lines import Hit, Line, Lines, plain
from prsearch.readers.pages.text.passages import TURNS, Passage
from prsearch.readers.pages.text.people import account
from prsearch.readers.pages.text.prose import commit_message, rejoined, written

_ANCHOR = re.compile(r"#((?:issuecomment-|pullrequestreview-|discussion_r)\d+)\)")
_IN_REVIEWS = ("review_text", "inline", "hiding_form")
_SENTENCE = re.compile(r"^\| \w|^@?\w[^=;{}]{0,80}?(?: [a-z']{1,20},?){5}")
_VERDICTS = {words.replace(" ", ""): verdict for words, verdict in VERDICTS.items()}
# On a whole page, what follows these is quoted code, another page's title or a list of checks.
_FOLLOWED_BY_SITE_TEXT = (
    "review",
    "thread",
    "diff",
    "mention",
    "references",
    "referring_commit",
    "merge",
)


class Timeline:
    def __init__(self, lines: Lines, found: Findings, *, is_extract: bool) -> None:
        self._lines, self._found, self._is_extract = lines, found, is_extract
        self._review: int | None = None  # the review whose text has not come yet
        self._path: str | None = None
        self._reference: Hit | None = None  # the event whose commit has not come yet
        self._labels: dict[str, None] = {}
        self.ghstack_pusher: str | None = None

    def read(self, passages: Iterable[Passage]) -> None:
        for passage, following in pairwise([*passages, Passage(None)]):
            for hit in filter(None, [passage.opening, *passage.trimmings]):
                rule = "timeline" if hit.rule.group == "events" else "controls"
                if hit.rule.name not in ("comment", "inline", "commit"):
                    self._found.set_aside(rule, self._lines.words(hit.start, hit.end))
            if passage.opening:
                self._read_event(passage.opening)
            if passage.kind in TURNS:
                self._read_turn(passage)
            elif passage.kind == "commit" and not self._is_extract:
                self._add_commit(passage.lines, passage.get("sha"))
            elif self._is_quoted(passage, following):
                self._found.set_aside("quotations", " ".join(line.plain for line in passage.lines))
            else:
                self._read_loose(passage.lines)
        if "labels" in self._found.inferred:
            self._found.labels = list(self._labels)

    def _is_quoted(self, passage: Passage, following: Passage) -> bool:
        if self._is_extract:
            is_above_comment = passage.kind in ("review", "thread") and following.kind in TURNS
            return is_above_comment and not any(map(_is_prose, passage.lines))
        return passage.kind in _FOLLOWED_BY_SITE_TEXT

    def _read_event(self, hit: Hit) -> None:
        found, kind = self._found, hit.rule.name
        actor, bot = account(hit.get("actor"), self._lines)
        time = parse_shown(hit.get("date"))
        if kind in ("comment", "review") or (hit.rule.group == "events" and kind != "thread"):
            self._review = self._path = self._reference = None
        if kind == "review":
            self._review = len(found.comments)
            verdict = _VERDICTS.get((hit.get("verdict") or "").replace(" ", ""))
            review = Comment(body="", kind="review", verdict=verdict, url=self._url(hit))
            found.comments.append(replace(review, author=actor, bot=bot, created=time))
        elif kind == "thread":
            self._path = hit.get("path") or self._path
        elif kind == "branch":
            found.take_branches(None, (hit.get("head") or "").replace(" ", ""))
        elif kind == "merge":
            found.state, found.merge_commit = "merged", hit.get("sha")
            found.merged, found.merged_by = time or found.merged, found.merged_by or actor
            found.take_branches((hit.get("base") or "").replace(" ", ""), None)
        elif kind in ("close", "reopen"):
            words = " ".join(hit.match[0].split())
            event = Event(kind="closed" if kind == "close" else "reopened", evidence=words)
            found.events.append(replace(event, time=time, actor=actor, commit=hit.get("sha")))
        elif kind in ("referring_commit", "mention"):
            self._reference = hit if kind != "mention" or "referenced" in hit.match[0] else None
        elif kind in ("milestone", "unmilestone"):
            found.milestone = hit.get("name")
        elif kind in ("labels", "cut_labels"):
            added, removed = label_changes(self._lines, hit)
            if added:
                found.inferred.add("labels")
            self._labels |= dict.fromkeys(added)
            for name in removed:
                self._labels.pop(name, None)

    def _read_turn(self, passage: Passage) -> None:
        assert passage.opening
        found = self._found
        lines, rest = _first_comment(passage) if self._is_extract else (passage.lines, [])
        text = rejoined(written(lines)) if self._is_extract else written(lines)
        author, bot = account(passage.get("actor"), self._lines)
        created = parse_shown(passage.get("date"))
        comment = Comment(body=text, author=author, bot=bot, created=created)
        comment = replace(comment, url=self._url(passage.opening))
        if passage.kind == "comment" and self._is_description(author):
            found.take_description(text)
            found.take_author(author)
            found.created = created
        elif passage.kind == "comment" or not (self._path or passage.kind in _IN_REVIEWS):
            self._add_comment(comment)
        elif text:
            self._add_review_comment(comment, is_summary=passage.kind == "review_text")
        self._read_loose(rest)

    def _is_description(self, author: str | None) -> bool:
        found = self._found
        is_first = found.body is None and not found.comments and not found.commits
        return is_first and not self._is_extract and (not author or found.author in (None, author))

    def _add_review_comment(self, comment: Comment, *, is_summary: bool) -> None:
        """The first words below a review are the reviewer's."""
        comments = self._found.comments
        position, self._review = self._review, None
        if position is not None and comment.author in (None, comments[position].author):
            review = comments[position]
            if is_summary or not (self._path or comment.author):
                comments[position] = replace(review, body=comment.body)
                return
            comment = replace(comment, author=review.author, bot=review.bot)
            comment = replace(comment, created=comment.created or review.created)
        if is_summary:
            self._add_comment(replace(comment, kind="review"))
        else:
            # An extract drops many paths, so the latest one may be another thread's.
            path = None if self._is_extract else self._path
            self._add_comment(replace(comment, kind="inline", path=path))

    def _add_comment(self, comment: Comment) -> None:
        comments = self._found.comments
        if comment.body.strip("*_") == NO_DESCRIPTION:
            self._found.body = self._found.body or ""
        elif comments and _is_copy(comments[-1], comment):
            comments[-1] = replace(comments[-1], kind=comment.kind, path=comment.path)
        elif comment.body:
            comments.append(comment)

    def _read_loose(self, lines: list[Line]) -> None:
        if not self._is_extract:
            self._add_comment(Comment(body=written(lines)))
            return
        for piece in split_cells(lines):
            if piece.is_comment:
                self._reference = None
                self._add_comment(Comment(body=rejoined(written(piece.lines))))
            else:
                self._add_commit(piece.lines, None)

    def _add_commit(self, lines: list[Line], sha: str | None) -> None:
        if sha and lines:
            lines = [
                lines[0]._replace(raw=lines[0].plain.removesuffix(" …"), before=""),
                *lines[1:],
            ]
        commit = Commit(sha=sha, message=commit_message(written(lines), self._found.title))
        reference, self._reference = self._reference, None
        if not reference:
            if commit.message or sha:
                self._found.commits.append(commit)
            return
        self._found.take_referring_commit(commit)
        is_own = reference.get("verb") == "added" and not reference.get("repo")
        is_ghstack = "ghstack-source-id" in commit.message and commit in self._found.commits[-1:]
        if is_own and is_ghstack and not self.ghstack_pusher:
            self.ghstack_pusher = account(reference.get("actor"), self._lines)[0]

    def _url(self, hit: Hit) -> str | None:
        raw = "".join(line.raw for line in self._lines.span(hit.start, hit.end))
        anchor = _ANCHOR.search(raw.replace("\\", ""))
        return f"{self._found.url}#{anchor[1]}" if anchor and self._found.url else None


def _first_comment(passage: Passage) -> tuple[list[Line], list[Line]]:
    """In an extract nothing ends a headed comment, so it runs to a cell or a commit's message."""
    lines = passage.lines
    for at, line in enumerate(lines):
        if ends_like_commit(line) or line.plain.startswith("…"):
            return lines[:at], lines[at:]
        # A review's text is no cell, so a cell's end below it is another comment's.
        ends_other = passage.kind != "comment" and line.plain.endswith("|")
        if at and (ends_other or line.plain.startswith("|")):
            return lines[:at], lines[at:]
        if line.plain.endswith("|") and line.plain != "|":
            pieces = split_cells(lines[: at + 1])
            return [line for piece in pieces for line in piece.lines], lines[at + 1 :]
    return [line for line in lines if line.plain != "|"], []


def _is_prose(line: Line) -> bool:
    """Whether a line that stands where code is quoted may be someone's words after all."""
    return bool(_SENTENCE.match(line.plain)) and not line.raw.lstrip().startswith(("#", "*"))


def _is_copy(first: Comment, second: Comment) -> bool:
    """Pages of about 2018 hold each comment twice, ready to be shown minimized."""
    if first.kind != "inline" or second.author not in (None, first.author):
        return False
    one, other = _letters(first.body), _letters(second.body)
    return one.startswith(other) and len(other) > len(one) / 2


@lru_cache(maxsize=2)  # one long comment may be compared with many that follow it
def _letters(body: str) -> str:
    return re.sub(r"[\W_]", "", plain(body))
