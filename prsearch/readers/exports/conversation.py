"""What happened on a pull request: its comments, reviews, commits and events."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import repeat
from typing import Any, Literal

from msgspec.structs import replace

from prsearch.model import Comment, Commit, Event, Verdict
from prsearch.readers.comments import comment_id, hunk_end, last_line
from prsearch.readers.exports import values
from prsearch.readers.exports.shapes import COMMIT, ENTRY, ENTRY_TYPE, ENVELOPE, PULL

CommentKind = Literal["comment", "review", "inline"]

_LISTS: dict[str, CommentKind] = {
    "comments": "comment",
    "conversation": "comment",
    "reviews": "review",
    "latest_reviews": "review",
    "inline_comments": "inline",
    "threads": "comment",
}
_COMMENT_TYPES: dict[str, CommentKind] = {
    **dict.fromkeys(("commented", "comment", "issuecomment", "line-commented"), "comment"),
    **dict.fromkeys(("reviewed", "pullrequestreview"), "review"),
}
_EVENT_TYPES: dict[str, Literal["landed", "reverted", "closed", "reopened"]] = {
    **dict.fromkeys(("closed", "close", "closedevent"), "closed"),
    **dict.fromkeys(("reopened", "reopen", "reopenedevent"), "reopened"),
    "landed": "landed",
    "reverted": "reverted",
}
_MERGE_TYPES = ("merged", "merge_pull", "mergedevent")
_COMMIT_TYPES = ("committed", "pullrequestcommit")
_VERDICTS: dict[str, Verdict] = {
    "approved": "approved",
    "changes_requested": "changes_requested",
    "request_changes": "changes_requested",
    "needs_work": "changes_requested",
    "dismissed": "dismissed",
}
_NUMBERED_STATES = {0: "pending", 30: "changes_requested", 40: "approved", 50: "dismissed"}
_NOT_REVIEWS = ("pending", "request_review")  # unsent, and Gitea's way to ask for one
_ID_PREFIXES = {
    "comment": "issuecomment-",
    "review": "pullrequestreview-",
    "inline": "discussion_r",
}
_SHARED = ("author", "path", "line", "start_line", "original_line", "original_start_line")
_TEXT_KEYS = ("body", "bodyText", "text", "content", "comment", "note", "message")
_SIGNS_OF_COMMENT = (
    *("author", "user", "actor", "login", "username", "created_by", "poster"),
    *("created_at", "createdAt", "created", "date"),
)
_NOT_COMMENTS = PULL.keys_apart_from(_LISTS) | ENVELOPE.keys_apart_from(_LISTS) | {"issues"}
_SEARCHED_DEPTH = 6
_LAST = datetime.max.replace(tzinfo=UTC)


class Conversation:
    """Gathered from every list among a pull request's facts, which may repeat each other."""

    def __init__(self, facts: dict[str, Any]) -> None:
        self.events: list[Event] = []
        self.merge: Event | None = None
        self._comments: dict[object, Comment] = {}
        self._threads: dict[object, str] = {}
        self._commits: list[Commit] = []
        self._lists_comments = self._lists_commits = False
        for fact, kind in _LISTS.items():
            if fact not in facts or (fact == "latest_reviews" and "reviews" in facts):
                continue
            self._lists_comments |= values.items(facts[fact]) is not None
            for entry in values.items(facts[fact]) or ():
                if type(entry) is dict:
                    self._add_comment(ENTRY.pick(entry), kind)
                elif type(entry) is str and kind == "comment":  # a script kept only the words
                    self._add_comment({"body": entry}, kind)
        for fact in ("participants", "review_requested"):  # Bitbucket keeps verdicts with people
            for entry in _objects(facts.get(fact)):
                if _review_state(person := ENTRY.pick(entry)) in _VERDICTS:
                    self._add_comment(person, "review")
        for entry in _objects(facts.get("events")):
            self._add_timeline_entry(entry)
        for fact in ("listed_commits", "commits"):
            if not self._commits and values.items(facts.get(fact)) is not None:
                self._lists_commits = True
                listed = values.items(facts[fact]) or ()  # Perceval lists only their ids
                entries = [{"sha": entry} if values.sha(entry) else entry for entry in listed]
                self._commits = [_commit(entry) for entry in _objects(entries)]

    @property
    def comments(self) -> tuple[Comment, ...] | None:
        if not self._comments and not self._lists_comments:
            return None
        return tuple(sorted(self._comments.values(), key=lambda one: one.created or _LAST))

    @property
    def commits(self) -> tuple[Commit, ...] | None:
        return tuple(self._commits) if self._commits or self._lists_commits else None

    def _add_timeline_entry(self, entry: dict[str, Any]) -> None:
        kind = values.word(next(filter(None, map(entry.get, ENTRY_TYPE)), None))
        if kind in _COMMENT_TYPES:
            self._add_comment(ENTRY.pick(entry), _COMMENT_TYPES[kind])
        elif kind in _COMMIT_TYPES:
            self._commits.append(_commit(entry))
        elif kind in _EVENT_TYPES or kind in _MERGE_TYPES:
            facts = ENTRY.pick(entry)
            commit = facts.get("commit")
            event = Event(
                kind=_EVENT_TYPES.get(kind, "landed"),
                time=values.time(facts.get("created")),
                actor=values.login(facts.get("actor") or facts.get("author")),
                commit=values.sha(commit.get("oid") if type(commit) is dict else commit),
                evidence=values.text(facts.get("evidence")) or "",
                url=values.web_url(facts.get("web_url")) or _page_url(facts.get("url")),
                through=values.name(facts.get("through")),
                reason=values.text(facts.get("reason")) or "",
            )
            if kind in _MERGE_TYPES:
                self.merge = event
            else:
                self.events.append(event)

    def _add_comment(self, facts: dict[str, Any], kind: CommentKind) -> str | None:
        """Add a comment and its replies, and return its id."""
        if facts.get("kind") in ("review", "inline"):  # our own export has all kinds in one list
            kind = facts["kind"]
        if kind == "review" and _review_state(facts) in _NOT_REVIEWS:
            return None
        comment = _comment(facts, kind)
        if comment.path and comment.id and comment.id.startswith("issuecomment"):
            # Gitea names no parent: a thread is the comments of one review on one line.
            place = (values.name(facts.get("review_id")), comment.path, comment.line)
            if place[0] and (first := self._threads.setdefault(place, comment.id)) != comment.id:
                comment = replace(comment, reply_to=first)
        is_review = kind == "review" and (comment.author or comment.verdict)
        if (comment.body or is_review) and not facts.get("system"):
            self._comments[_identity(comment)] = comment
        if "replies" in facts:
            self._add_replies(facts, kind, is_thread=kind != "review" and not comment.body)
        return comment.id

    def _add_replies(self, facts: dict[str, Any], kind: CommentKind, *, is_thread: bool) -> None:
        # A review's own comments may leave out who wrote them, and a thread's the place.
        shared = {name: facts[name] for name in _SHARED if name in facts}
        for entry in _objects(facts["replies"]):
            reply = shared | ENTRY.pick(entry)
            reply.pop("replies", None)
            added = self._add_comment(reply, "inline" if kind == "review" else kind)
            if is_thread and "reply_to" not in reply:
                shared["reply_to"] = added  # the thread's first comment


def _comment(facts: dict[str, Any], kind: CommentKind) -> Comment:
    get = facts.get
    author, bot = values.person(get("migrated_author") or get("author") or get("actor"))
    url = values.web_url(get("web_url")) or _page_url(get("url"))
    path = values.text(get("path"))
    verdict = None
    if kind == "review":
        verdict = "dismissed" if get("dismissed") is True else _VERDICTS.get(_review_state(facts))
    prefix = "note_" if "noteable" in facts else _ID_PREFIXES["inline" if path else kind]
    comment = Comment(
        body=values.text(get("body") or get("plain_body")) or "",
        author=author,
        created=values.time(get("submitted") or get("created")),
        kind="inline" if path else kind,
        verdict=verdict,
        url=url,
        path=path,
        bot=bot or get("bot") is True,
        id=comment_id(url) or _id(get("database_id", get("id")), prefix),
    )
    if comment.kind != "inline":
        return comment
    hunk = values.text(get("hunk")) or ""
    line = values.count(get("original_line")) or last_line(hunk) or values.count(get("line"))
    start = values.count(get("original_start_line" if "original_line" in facts else "start_line"))
    return replace(
        comment,
        reply_to=_id(get("reply_to"), (comment.id or prefix).rstrip("0123456789")),
        start_line=start if start and line and start < line else None,
        line=line,
        hunk=hunk_end(hunk),
    )


def _review_state(facts: dict[str, Any]) -> str:
    state = facts.get("verdict")  # a migration archive has it as a number
    return _NUMBERED_STATES.get(state, "") if type(state) is int else values.word(state)


def _id(value: Any, prefix: str) -> str | None:
    """A comment's id, from a link, an anchor, or the number that an API gives it."""
    if type(value) not in (int, str):
        return None
    return comment_id(str(value)) or comment_id(f"{prefix}{value}")


def _identity(comment: Comment) -> object:
    """What shows that two lists hold the same comment."""
    if not (comment.created or comment.url):  # then a second "LGTM" is a second comment
        return comment.id or object()
    place = comment.url or (comment.id, comment.line)
    return comment.author, comment.created, place, comment.path, comment.body, comment.verdict


def looks_like_comment(entry: dict[str, Any]) -> bool:
    """Whether it has someone's words, whatever shape it is of. Issues and commits do not count."""
    return (
        bool(_words(entry))
        and entry.keys().isdisjoint(("title", "sha", "oid"))
        and any(map(entry.get, _SIGNS_OF_COMMENT))
        and not entry.get("system")
        and _review_state(ENTRY.pick(entry)) not in _NOT_REVIEWS
    )


def unread_comments(payload: dict[str, Any], read: Iterable[Comment]) -> Iterator[str]:
    """For each comment in a list that no mapping read, the payload's key above it."""
    bodies = {comment.body for comment in read}
    for key in sorted(payload.keys() - _NOT_COMMENTS):
        if type(payload[key]) in (list, dict):
            yield from repeat(key, _count_unread(payload[key], bodies, 0, is_listed=False))


def _count_unread(value: Any, bodies: set[str], depth: int, *, is_listed: bool) -> int:
    if depth > _SEARCHED_DEPTH:
        return 0
    if type(value) is list:
        members, is_listed = _objects(value), True
        if members and _words(members[0]) in bodies:
            return 0  # to save time, a list is taken as read if its first comment was
    elif is_listed and looks_like_comment(value):
        return _words(value) not in bodies
    else:
        members = [member for member in value.values() if type(member) in (list, dict)]
    return sum(_count_unread(one, bodies, depth + 1, is_listed=is_listed) for one in members)


def _words(entry: dict[str, Any]) -> str | None:
    for key in _TEXT_KEYS:
        words = values.text(entry.get(key))
        if words and (key != "content" or " " in words):  # a reaction's content is one word
            return words
    return None


def _objects(listed: Any) -> list[dict[str, Any]]:
    return [entry for entry in values.items(listed) or () if type(entry) is dict]


def _page_url(value: Any) -> str | None:
    """GraphQL's `url` is a page, but REST's is an address in the API."""
    url = values.web_url(value) if value else None
    return None if url and ("://api." in url or "/api/v" in url) else url


def _commit(entry: dict[str, Any]) -> Commit:
    facts = COMMIT.pick(entry)
    message = values.text(facts.get("message"))
    if message is None:
        headline, rest = (values.text(facts.get(part)) or "" for part in ("headline", "rest"))
        if headline.endswith("…") and rest.startswith("…"):  # GitHub cuts a long subject
            message = headline[:-1] + rest[1:]
        else:
            message = f"{headline}\n\n{rest}".strip()
    return Commit(
        sha=values.sha(facts.get("sha")), message=message, time=values.time(facts.get("time"))
    )
