"""A pull request that arrives in part is neither taken for whole nor allowed to block the rest."""

import pytest

from prsearch.forges.errors import ForgeError
from tests.forges.github.graph import TypedError
from tests.forges.github.server import HANG_UP

pytestmark = pytest.mark.usefixtures("token")


def test_a_team_that_the_token_cannot_see_costs_nothing(github, folder):
    def hidden_team(status, body, headers):
        path = ["repository", "pull1", "reviewRequests", "nodes", 0, "requestedReviewer"]
        error = {"type": "FORBIDDEN", "message": "Not for this token", "path": path}
        return status, body | {"errors": [error]}, headers

    github.world.fill(1)
    github.fail("Pulls", hidden_team)
    folder.sync()
    assert (len(github.asked("Pulls")), folder.waits) == (1, [])
    assert folder.pulls()[1].files


def test_reviews_that_never_come_are_fetched_by_the_next_sync(github, folder):
    def broken(*asked):
        if asked == (2, "reviews"):
            raise TypedError("SERVICE_UNAVAILABLE", "Try later.")

    github.world.fill(2)
    github.broken = broken
    github.fail("/pulls/2/reviews", (500, {}, {}), times=99)
    with pytest.raises(ForgeError, match="could not fetch #2"):
        folder.sync()
    github.mend()
    folder.sync()
    folder.assert_equals_a_clean_sync()


def test_one_refused_request_does_not_hold_up_older_pull_requests(github, folder, monkeypatch):
    monkeypatch.delenv("GH_TOKEN")
    github.world.fill(2)
    github.fail("/pulls/2/reviews", (422, {"message": "No."}, {}), times=99)
    with pytest.raises(ForgeError):
        folder.sync()
    assert list(folder.pulls("approved-by:zuri")) == [1]


def test_a_batch_whose_reply_keeps_breaking_off_is_halved(github, folder):
    github.world.fill(4)
    github.faults.append(lambda request: len(request.numbers) > 2 and HANG_UP)
    folder.sync()
    folder.assert_equals_a_clean_sync()
