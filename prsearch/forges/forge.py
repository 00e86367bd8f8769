"""What a sync asks of a forge, and the parts of the answer that are the same for all."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar, NamedTuple, Self

from prsearch.forges.client import Client
from prsearch.forges.errors import ForgeError, MissingError, RequestError
from prsearch.forges.payloads import Payload, parse_time, slim
from prsearch.forges.tokens import how_to_give_a_token


class Repository(NamedTuple):
    id: str  # it outlasts a rename
    name: str


class ListItem(NamedTuple):
    """A pull request, or a comment on one, as a list shows it."""

    number: int
    updated: datetime
    payload: Payload

    @classmethod
    def of(cls, number: int, updated: str, payload: Payload) -> Self:
        if type(number) is not int or not 0 < number < 2**31:
            raise ValueError(number)
        return cls(number, parse_time(updated), payload)


class Listing(NamedTuple):
    pulls: list[ListItem]  # without their conversations
    next: str | None
    total: int | None  # of the whole repository


class CommentList(NamedTuple):
    """A list of the comments of a whole repository. It shows edits that no other list does."""

    key: str  # the list in a pull request's payload that its comments belong to
    path: str
    saves_requests: bool  # so a first sync reads it from the beginning


class ChangesPage(NamedTuple):
    comments: list[ListItem]
    resume: datetime | None  # reading since this time loses nothing of the pages to come


@dataclass
class Fetched:
    """A pull request that is in none of these is to be asked for again."""

    pulls: dict[int, Payload] = field(default_factory=dict)
    gone: list[int] = field(default_factory=list)
    failed: dict[int, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


# From a number, what the feeds gave and a list for notices, to a pull request; None if it is gone.
FetchOne = Callable[[int, Payload, list[str]], Payload | None]


def no_diff(number: int, cause: str) -> str:
    return f"The changed files of #{number} could not be fetched: {cause}"


class Forge(ABC):
    """One repository. Call `describe` first."""

    style: ClassVar[str]  # a page of its listing means nothing to a forge of another style
    comment_lists: ClassVar[tuple[CommentList, ...]]

    def __init__(self, client: Client, api: str, repo: str) -> None:
        self.client = client
        self.api = api
        self.repo = repo

    def describe(self) -> Repository:
        """Look the repository up, and go by its present name from here on."""
        try:
            found = self.client.get(self.url()).body
        except MissingError:
            raise self.no_such_repository() from None
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", found["full_name"]):
            raise ValueError(found["full_name"])
        self.repo = found["full_name"]
        return Repository(str(found["id"]), self.repo)

    @abstractmethod
    def listing(self, page: str | None) -> Listing:
        """A page of all pull requests, the most recently changed first."""

    @abstractmethod
    def changes(self, feed: CommentList, since: datetime | None) -> Iterator[ChangesPage]:
        """The comments that were written or edited since then."""

    @property
    def batch_size(self) -> int:
        """How many pull requests to `fetch` at once."""
        return 1

    def fetch(self, wanted: Mapping[int, Payload]) -> Fetched:
        """Whole pull requests. Each comes with what the feeds gave for it, which may be nothing."""
        return self._fetch_each(wanted, self._whole)

    def _whole(self, number: int, known: Payload, notices: list[str]) -> Payload | None:
        try:
            pull = slim(self.client.get(self.url(f"/pulls/{number}")).body)
        except MissingError:
            return None
        payload = {"pull": pull, **self.conversation(pull, known)}
        try:
            payload["files"] = self.every(f"/pulls/{number}/files")
        except RequestError as error:  # a diff too large, or pruned
            notices.append(no_diff(number, str(error)))
        return payload

    @abstractmethod
    def conversation(self, pull: Payload, known: Payload) -> Payload:
        """Its `comments`, `reviews`, `review_comments` and `events`."""

    @abstractmethod
    def every(self, path: str) -> list[Payload]:
        """All pages of a list."""

    def _fetch_each(self, wanted: Mapping[int, Payload], whole: FetchOne) -> Fetched:
        fetched = Fetched()
        for number, known in wanted.items():
            try:
                payload = whole(number, known, fetched.notices)
            except RequestError as error:
                fetched.failed[number] = str(error)
                continue
            if payload is None:
                self.describe()  # a token that lost its access must not empty the index
                fetched.gone.append(number)
            else:
                fetched.pulls[number] = payload
        return fetched

    def forecast(self, pulls: int) -> str | None:
        """A warning, if fetching this many will be slow for a reason that the user can remove."""
        return None

    def url(self, path: str = "") -> str:
        return f"{self.api}/repos/{self.repo}{path}"

    def no_such_repository(self) -> ForgeError:
        host, token = self.client.host, self.client.token
        advice = (
            f"let the token from {token.origin} read it" if token else how_to_give_a_token(host)
        )
        return ForgeError(
            f"{host} has no repository {self.repo}; check the spelling, "
            f"and if it is private, {advice}"
        )


def listed_pulls(pulls: list[Payload]) -> list[ListItem]:
    return [ListItem.of(pull["number"], pull["updated_at"], {"pull": pull}) for pull in slim(pulls)]


def listed_comments(comments: list[Payload]) -> list[ListItem]:
    """Issues and pull requests share their numbers, so a comment on an issue matches no pull."""
    return [
        ListItem.of(int(parent.rpartition("/")[2]), comment["updated_at"], slim(comment))
        for comment in comments
        if comment and (parent := comment.get("pull_request_url") or comment.get("issue_url"))
    ]
