"""One conversation out of the comments that several sources give."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import filterfalse, islice

from msgspec.structs import replace

from prsearch.cleaning.repeats import gist
from prsearch.fields import login_key
from prsearch.model import Comment, Record

# A page may give only the day, and in the time zone of whoever saved it.
DATE_SLACK = timedelta(days=2)
COMPARED_CHARS = 80
MAX_CANDIDATES = 100  # of the comments with the same words, how many may be one's twin
_DETAILS = ("id", "reply_to", "start_line", "line", "hunk")
LONG_AGO = datetime.min.replace(tzinfo=UTC)


def merge_comments(records: Sequence[Record]) -> tuple[Comment, ...]:
    """Each comment once, as the most exact source has it. `records` has the most trusted first."""
    merged: list[Comment] = []
    places: defaultdict[Hashable, list[int]] = defaultdict(list)  # in `merged`, by key
    for record in sorted(records, key=_exactness, reverse=True):
        # Within one source, two comments with the same words are two comments.
        known = len(merged)
        matched: set[int] = set()
        for comment in record.comments or ():
            twins = (
                place
                for key in _keys(comment)
                for place in islice(filterfalse(matched.__contains__, places[key]), MAX_CANDIDATES)
                if _may_be_same(comment, merged[place])
            )
            if (twin := next(twins, None)) is None:
                merged.append(comment)
            else:
                merged[twin] = _completed(merged[twin], comment)
                matched.add(twin)
        for place in range(known, len(merged)):
            for key in _keys(merged[place]):
                places[key].append(place)
    return tuple(merged)


def oldest_first(comments: Sequence[Comment]) -> Sequence[Comment]:
    """A comment without a date stays behind the one that it follows."""
    time = LONG_AGO
    times = [time := comment.created or time for comment in comments]
    if times == sorted(times):
        return comments
    return [comments[i] for i in sorted(range(len(times)), key=times.__getitem__)]


def _completed(comment: Comment, twin: Comment) -> Comment:
    """The comment, with the id and the place in the diff that only its twin may have."""
    missing = [name for name in _DETAILS if getattr(comment, name) is None]
    return replace(comment, **{name: getattr(twin, name) for name in missing})


def _exactness(record: Record) -> tuple[bool, bool]:
    return record.kind == "export", all(comment.author for comment in record.comments or ())


def _keys(comment: Comment) -> Iterator[Hashable]:
    """The id and the second of writing find a comment that was edited between two sources."""
    if name := _id(comment):
        yield name
    yield comment.verdict, gist(comment.body[: 10 * COMPARED_CHARS])[:COMPARED_CHARS]
    if (
        comment.created
        and comment.kind != "inline"
        and comment.created.time() != datetime.min.time()
    ):
        yield comment.kind, comment.created
    if comment.verdict and comment.author:
        yield "verdict", comment.verdict, _login(comment)


def _may_be_same(one: Comment, other: Comment) -> bool:
    if _id(one) and _id(other):
        return _id(one) == _id(other)
    if one.path and other.path and not _may_be_same_file(one.path, other.path):
        return False
    if one.author and other.author and _login(one) != _login(other):
        return False
    return not (one.created and other.created) or abs(one.created - other.created) <= DATE_SLACK


def _id(comment: Comment) -> str:
    """Records that were stored without ids still have the anchor in their link."""
    return comment.id or (comment.url or "").partition("#")[2]


def _may_be_same_file(one: str, other: str) -> bool:
    """A page shortens a long path to its end, as in `...io/reader.c`."""
    one, other = one.lstrip(".…"), other.lstrip(".…")
    return one.endswith(other) or other.endswith(one)


def _login(comment: Comment) -> str:
    return login_key(comment.author or "")
