"""A pull request's comments in order, with each run of automated ones folded between them."""

from collections import defaultdict

from msgspec import Struct

from prsearch.model import Comment, Dropped, PullRequest


class Turn(Struct, frozen=True):
    folded: list[Dropped]  # what came just before the comment
    comment: Comment | None  # None after the last one
    position: int


def turns(pull: PullRequest) -> list[Turn]:
    times = [(comment.created, at) for at, comment in enumerate(pull.comments) if comment.created]
    folded = [dropped for dropped in pull.dropped if dropped.whole]
    before: dict[int, list[Dropped]] = defaultdict(list)
    passed = 0
    for dropped in sorted(
        folded, key=lambda d: d.created.timestamp() if d.created else float("inf")
    ):
        while passed < len(times) and (not dropped.created or times[passed][0] <= dropped.created):
            passed += 1
        before[times[passed][1] if passed < len(times) else len(pull.comments)].append(dropped)
    return [Turn(before[at], comment, at) for at, comment in enumerate((*pull.comments, None))]
