"""What is done to a forge's JSON before it is kept."""

from datetime import UTC, datetime
from typing import Any

Payload = dict[str, Any]

# Nine tenths of a REST reply: diffs, links, and the repository again for each branch.
_BULK = frozenset(("url", "_links", "repo", "patch", "node_id", "reactions", "assets"))
# Under this key, a payload names the parts that could not be fetched, each with the cause.
_MISSING = "missing"
PART_NAMES = {"files": "changed files", "events": "closing events", "commit": "landing commit"}
_PART_KEYS = {"events": ("events", "timelineItems"), "commit": ("mergeCommit",)}
_DIFF_KEYS = ("files", "additions", "deletions", "changedFiles")


def slim(value: Any) -> Any:
    """A REST reply without its bulk, and with no more of a person than the login."""
    if isinstance(value, list):
        return [slim(item) for item in value if item is not None]
    if not isinstance(value, dict):
        return value
    if "login" in value:
        return {key: value[key] for key in ("login", "type") if key in value}
    return {
        key: slim(item)
        for key, item in value.items()
        if key == "html_url" or not (key in _BULK or key.endswith("_url"))
    }


def published(reviews: list[Payload]) -> list[Payload]:
    """A token also sees its owner's unsent reviews, which nobody else may read."""
    return [review for review in reviews if review.get("state") != "PENDING"]


def with_comments(
    payload: Payload, key: str, comments: list[Payload], since: datetime | None
) -> Payload:
    """Add the comments listed since a time to one of a payload's lists, over earlier versions.

    A thread that began earlier is in the list only for an edit, and without its older replies. Its
    first comment is left out, so that the thread counts as missing and is fetched whole.
    """
    by_id = {comment["id"]: comment for comment in payload.get(key, ())}
    for comment in comments:
        is_old = since and parse_time(comment["created_at"]) <= since
        if not is_old or comment.get("in_reply_to_id") or comment["id"] in by_id:
            by_id[comment["id"]] = comment
    return {**payload, key: [by_id[each] for each in sorted(by_id)]}


def note_missing(payload: Payload, part: str, cause: str) -> None:
    payload.setdefault(_MISSING, {})[part] = cause


def missing_parts(payload: Payload) -> dict[str, str]:
    return dict(payload.get(_MISSING, ()))


def with_former_parts(former: Payload, payload: Payload) -> Payload:
    """A payload that came without some of its parts, with those that it had before."""
    keys = [key for part in missing_parts(payload) for key in _PART_KEYS.get(part, ())]
    lacking = (key for key in (*_DIFF_KEYS, *keys) if payload.get(key) is None and key in former)
    return payload | {key: former[key] for key in lacking}


def relinked(value: Any, old: str, new: str) -> Any:
    """A payload with its links moved to the new name of its repository."""
    if isinstance(value, list):
        return [relinked(item, old, new) for item in value]
    if not isinstance(value, dict):
        return value
    moved = {key: relinked(item, old, new) for key, item in value.items()}
    for key in ("url", "html_url"):
        if isinstance(link := moved.get(key), str):
            moved[key] = f"/{new}/".join(link.rsplit(f"/{old}/", 1))
    return moved


def parse_time(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone(UTC)


def format_time(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")
