"""Gitea, and Forgejo, which has the same API."""

import contextlib
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property

from prsearch.forges.errors import MissingError
from prsearch.forges.forge import (
    ChangesPage,
    CommentList,
    Forge,
    Listing,
    listed_comments,
    listed_pulls,
)
from prsearch.forges.paging import page_numbers
from prsearch.forges.payloads import Payload, format_time, published, slim
from prsearch.forges.reply import Reply

_LARGEST_PAGE = 50
_ENDINGS = ("close", "reopen", "merge_pull")


class Gitea(Forge):
    """Pages are asked for by number, since several lists send no `Link`."""

    style = "gitea"
    comment_lists = (CommentList("comments", "/issues/comments", saves_requests=False),)

    def listing(self, page: str | None) -> Listing:
        number = int(page or 1)
        reply = self._page("/pulls", {"state": "all", "sort": "recentupdate"}, number)
        following = str(number + 1) if self._has_more(reply, number) else None
        return Listing(listed_pulls(reply.body), following, reply.number("x-total-count"))

    def changes(self, feed: CommentList, since: datetime | None) -> Iterator[ChangesPage]:
        """All in one page: they are not in order of change, so there is no place to resume."""
        pages = self._pages(feed.path, {"since": format_time(since)} if since else {})
        yield ChangesPage([comment for page in pages for comment in listed_comments(page)], since)

    def conversation(self, pull: Payload, known: Payload) -> Payload:
        number = pull["number"]
        reviews = published(self.every(f"/pulls/{number}/reviews"))
        inline = [
            comment
            for review in reviews
            if review.get("comments_count")
            for comment in self._unpaged(f"/pulls/{number}/reviews/{review['id']}/comments")
        ]
        timeline = self._timeline(number)
        return {
            "comments": self._unpaged(f"/issues/{number}/comments"),
            "reviews": reviews,
            "review_comments": inline,
            "events": [event for event in timeline if event.get("type") in _ENDINGS],
        }

    def every(self, path: str) -> list[Payload]:
        return [item for page in self._pages(path, {}) for item in slim(page)]

    def _timeline(self, pull: int) -> Iterator[Payload]:
        """Its `X-Total-Count` is only the page's own length, so an empty page is the only end."""
        before = None
        for number in page_numbers():
            page = self._page(f"/issues/{pull}/timeline", {}, number).body
            if not page or page == before:
                return
            yield from slim(before := page)

    def _unpaged(self, path: str) -> list[Payload]:
        return list(slim(self.client.get(self.url(path)).body))

    def _pages(self, path: str, params: Mapping[str, str]) -> Iterator[list[Payload]]:
        for number in page_numbers():
            reply = self._page(path, params, number)
            yield reply.body
            if not self._has_more(reply, number):
                return

    def _page(self, path: str, params: Mapping[str, str], number: int) -> Reply:
        return self.client.get(self.url(path), {**params, "limit": self._limit, "page": number})

    def _has_more(self, reply: Reply, number: int) -> bool:
        """Gitea takes hidden items out after cutting a page, so a short one proves nothing."""
        total = reply.number("x-total-count")
        return bool(reply.body) if total is None else number * self._limit < total

    @cached_property
    def _limit(self) -> int:
        """An administrator may have lowered it, and a larger one is cut without a word."""
        with contextlib.suppress(MissingError):
            settings = self.client.get(f"{self.api}/settings/api").body
            return min(int(settings["max_response_items"]), _LARGEST_PAGE)
        return _LARGEST_PAGE
