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
    listed_issues,
    listed_pulls,
    page_numbers,
)
from prsearch.forges.payloads import Payload, format_time, published, slim
from prsearch.forges.reply import Reply

_LARGEST_PAGE = 50
_OTHER_HIDDEN_ROWS = 20  # unsent inline comments, and mentions from private repositories
_ENDINGS = ("close", "reopen", "merge_pull")


class Gitea(Forge):
    """Pages are asked for by number, since several lists send no `Link`."""

    style = "gitea"
    comment_lists = (CommentList("comments", "/issues/comments", saves_requests=False),)
    quota_per_pull = 6
    seconds_per_pull = 0.6

    def listing(self, page: str | None) -> Listing:
        number = int(page or 1)
        reply = self._page("/pulls", {"state": "all", "sort": "recentupdate"}, number)
        following = str(number + 1) if self._has_more(reply, number) else None
        return Listing(listed_pulls(reply.body), following, reply.number("x-total-count"))

    def comments(self, listed: CommentList, since: datetime | None) -> Iterator[ChangesPage]:
        yield ChangesPage(listed_comments(self._changes(listed.path, {}, since)), since)

    def issues(self, since: datetime | None) -> Iterator[ChangesPage]:
        issues = self._changes("/issues", {"state": "all", "type": "issues"}, since)
        yield ChangesPage(listed_issues(issues), since)

    def _changes(self, path: str, params: dict[str, str], since: datetime | None) -> list[Payload]:
        """All at once: they are not in order of change, so there is no place to resume."""
        if since:
            params = {**params, "since": format_time(since)}
        return [item for page in self._pages(path, params) for item in page]

    def _conversation(self, pull: Payload, known: Payload) -> Payload:
        number = pull["number"]
        reviews = published(self._all_pages(f"/pulls/{number}/reviews"))
        inline = [
            comment
            for review in reviews
            if review.get("comments_count")
            for comment in self._unpaged(f"/pulls/{number}/reviews/{review['id']}/comments")
        ]
        comments = self._unpaged(f"/issues/{number}/comments")
        return {"comments": comments, "reviews": reviews, "review_comments": inline}

    def _events(self, number: int, payload: Payload) -> list[Payload]:
        """Gitea cuts a page of the timeline, then takes out inline comments, and gives no total.

        So an empty page is the end only once more rows are absent than could have been taken out.
        """
        hidden = len(payload["review_comments"]) + _OTHER_HIDDEN_ROWS
        timeline: list[Payload] = []
        before = None
        for page_number in page_numbers():
            page = self._page(f"/issues/{number}/timeline", {}, page_number).body
            is_past_the_end = not page and page_number * self._limit > len(timeline) + hidden
            if is_past_the_end or (page and page == before):  # an old Gitea ignores the number
                break
            timeline += slim(before := page)
        return [event for event in timeline if event.get("type") in _ENDINGS]

    def _all_pages(self, path: str) -> list[Payload]:
        return [item for page in self._pages(path, {}) for item in slim(page)]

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
