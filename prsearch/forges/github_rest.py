"""GitHub through its REST API, which needs no token."""

import math
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import ClassVar

from prsearch.forges.client import Client
from prsearch.forges.errors import ServerError
from prsearch.forges.forge import (
    ChangesPage,
    CommentList,
    Forge,
    Listing,
    listed_comments,
    listed_pulls,
)
from prsearch.forges.paging import PageSize, page_numbers
from prsearch.forges.payloads import Payload, format_time, published, slim
from prsearch.forges.reply import Reply
from prsearch.forges.tokens import how_to_give_a_token

PER_PAGE = 100
INLINE = CommentList("review_comments", "/pulls/comments", saves_requests=True)
_REQUESTS_A_PULL = 4  # itself, and its reviews, files and events
_ENDINGS = ("closed", "reopened", "merged")


class GitHubRest(Forge):
    style = "github-rest"
    comment_lists: ClassVar[tuple[CommentList, ...]] = (
        CommentList("comments", "/issues/comments", saves_requests=True),
        INLINE,
    )

    def __init__(self, client: Client, api: str, repo: str) -> None:
        super().__init__(client, api, repo)
        self._feed_size = PageSize(PER_PAGE)

    def listing(self, page: str | None) -> Listing:
        order = {"state": "all", "sort": "updated", "direction": "desc"}
        first = (self.url("/pulls"), {**order, "per_page": str(PER_PAGE)})
        reply = self.client.get(page) if page else self.client.get(*first)
        return Listing(listed_pulls(reply.body), reply.links.get("next"), None)

    def changes(self, feed: CommentList, since: datetime | None) -> Iterator[ChangesPage]:
        """Asks anew since the last time seen, and turns a page only among comments of one moment.

        These lists end after 300 pages, and an edit would shift a comment on to a page gone by.
        """
        page = None
        while True:
            if page:
                reply = self.client.get(page)
            else:
                reply = self._feed_size.fit(partial(self._comments_since, feed, since))
            comments = listed_comments(reply.body)
            following = _next_page(reply, page)
            reached = comments[-1].updated - timedelta(seconds=1) if comments else None
            if reached and (since is None or reached > since):
                since, page = reached, None
            else:
                page = following
            yield ChangesPage(comments, since)
            if not following:
                return

    def _comments_since(
        self, feed: CommentList, since: datetime | None, size: int, can_shrink: bool
    ) -> Reply:
        params = {"sort": "updated", "direction": "asc", "per_page": str(size)}
        if since:
            params["since"] = format_time(since)
        return self.client.get(self.url(feed.path), params, can_shrink=can_shrink)

    def conversation(self, pull: Payload, known: Payload) -> Payload:
        number = pull["number"]
        lists = {}
        for key, parent in (("comments", "issues"), ("review_comments", "pulls")):
            lists[key] = known.get(key, [])
            if len(lists[key]) != pull[key]:
                lists[key] = self.every(f"/{parent}/{number}/comments")
        lists["reviews"] = published(self.every(f"/pulls/{number}/reviews"))
        events = self.every(f"/issues/{number}/events")
        return {**lists, "events": [event for event in events if event.get("event") in _ENDINGS]}

    def every(self, path: str) -> list[Payload]:
        reply = self.client.get(self.url(path), {"per_page": PER_PAGE})
        items: list[Payload] = []
        page = None
        for _ in page_numbers():
            items += slim(reply.body)
            if not (page := _next_page(reply, page)):
                break
            reply = self.client.get(page)
        return items

    def forecast(self, pulls: int) -> str | None:
        limit = self.client.hourly_limit
        if self.client.token or not limit or pulls * _REQUESTS_A_PULL <= limit:
            return None
        hours = math.ceil(pulls * _REQUESTS_A_PULL / limit)
        return (
            f"Without a token, {self.client.host} allows {limit:,} requests an hour: the "
            f"descriptions of {limit * PER_PAGE:,} pull requests, or the reviews and files of "
            f"{limit // _REQUESTS_A_PULL:,}. The {pulls:,} found so far need about {hours:,} "
            f"hours. To be much faster, {how_to_give_a_token(self.client.host)}."
        )


def _next_page(reply: Reply, this: str | None) -> str | None:
    following = reply.links.get("next")
    if following and following == this:
        raise ServerError("a list names the same page as its next one")
    return following
