"""Forges that are asked for one pull request at a time."""

from abc import abstractmethod
from collections.abc import Mapping

from prsearch.forges.errors import MissingError, RequestError
from prsearch.forges.forge import Fetched, Forge, Sighting, no_diff
from prsearch.forges.payloads import Payload, slim


class RestForge(Forge):
    def fetch(self, wanted: Mapping[int, Payload]) -> Fetched:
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


def pull_sightings(pulls: list[Payload]) -> list[Sighting]:
    return [Sighting.of(pull["number"], pull["updated_at"], {"pull": pull}) for pull in slim(pulls)]


def comment_sightings(comments: list[Payload]) -> list[Sighting]:
    """Issues and pull requests share their numbers, so a comment on an issue matches no pull."""
    return [
        Sighting.of(int(parent.rpartition("/")[2]), comment["updated_at"], slim(comment))
        for comment in comments
        if comment and (parent := comment.get("pull_request_url") or comment.get("issue_url"))
    ]
