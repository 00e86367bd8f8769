"""Forges that are asked for one pull request at a time."""

from abc import abstractmethod
from collections.abc import Mapping

from prsearch.forges.errors import MissingError, RefusedError, ServerError
from prsearch.forges.forge import Fetched, Forge, Sighting
from prsearch.forges.payloads import Payload, parse_time, slim


class RestForge(Forge):
    def fetch(self, wanted: Mapping[int, Payload]) -> Fetched:
        fetched = Fetched()
        for number, known in wanted.items():
            try:
                fetched.pulls[number] = self._whole(number, known, fetched.notices)
            except MissingError:
                self.describe()  # a token that lost its access must not empty the index
                fetched.gone.append(number)
            except (ServerError, RefusedError) as error:
                fetched.failed[number] = str(error)
        return fetched

    def _whole(self, number: int, known: Payload, notices: list[str]) -> Payload:
        pull = slim(self.client.get(self.url(f"/pulls/{number}")).body)
        try:
            payload = {"pull": pull, **self.conversation(pull, known)}
        except MissingError as error:
            raise ServerError(str(error)) from None  # the pull request itself is there
        try:
            payload["files"] = self.every(f"/pulls/{number}/files")
        except (MissingError, RefusedError, ServerError) as error:  # a diff too large, or pruned
            notices.append(f"#{number} is indexed without its changed files: {error}")
        return payload

    @abstractmethod
    def conversation(self, pull: Payload, known: Payload) -> Payload:
        """Its `comments`, `reviews`, `review_comments` and `events`."""

    @abstractmethod
    def every(self, path: str) -> list[Payload]:
        """All pages of a list."""


def pull_sightings(pulls: list[Payload]) -> list[Sighting]:
    return [
        Sighting(pull["number"], parse_time(pull["updated_at"]), {"pull": pull})
        for pull in slim(pulls)
    ]


def comment_sightings(comments: list[Payload]) -> list[Sighting]:
    """Issues and pull requests share their numbers, so a comment on an issue matches no pull."""
    return [
        Sighting(int(parent.rpartition("/")[2]), parse_time(comment["updated_at"]), slim(comment))
        for comment in comments
        if comment and (parent := comment.get("pull_request_url") or comment.get("issue_url"))
    ]
