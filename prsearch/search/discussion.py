"""A pull request's comments in order, with each run of automated ones folded between them."""

import math
from bisect import bisect_right

from msgspec import Struct

from prsearch.model import Comment, Dropped, PullRequest


class Turn(Struct, frozen=True):
    folded: list[Dropped]  # what came just before the comment
    comment: Comment | None  # None after the last one
    position: int


def turns(pull: PullRequest) -> list[Turn]:
    dated = [at for at, comment in enumerate(pull.comments) if comment.created]
    times = [_time(pull.comments[at]) for at in dated]
    places = [*dated, len(pull.comments)]
    found = [Turn([], comment, at) for at, comment in enumerate((*pull.comments, None))]
    for dropped in sorted((each for each in pull.dropped if each.whole), key=_time):
        found[places[bisect_right(times, _time(dropped))]].folded.append(dropped)
    return found


def _time(text: Comment | Dropped) -> float:
    """One with no date goes last."""
    return text.created.timestamp() if text.created else math.inf
