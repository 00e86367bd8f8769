"""From the payloads of a forge to records. Nothing here needs the network."""

from msgspec.structs import replace

from prsearch.forges.payloads import Payload, relinked
from prsearch.ingest.keys import entry_of
from prsearch.model import Record
from prsearch.readers.exports import read_payload
from prsearch.store import WritableStore
from prsearch.store.mirror import Cursor, Mirror, cursors

ISSUES = "issues"  # their key in `Cursor.read_until`


def put_record(store: WritableStore, cursor: Cursor, number: int, payload: Payload | None) -> None:
    """Replace the record of a pull request. Without a payload, it is deleted."""
    record = _read(cursor, payload) if payload else None
    if payload and record and cursor.style == "gitea":
        record = replace(record, review_requested=_still_requested(record, payload))
    store.put_fetched(cursor.source, str(number), [entry_of(record)] if record else [])


def put_issue(store: WritableStore, cursor: Cursor, number: int, payload: Payload) -> None:
    """Only the record is kept: reading all issues again takes few requests."""
    record = _read(cursor, payload)
    store.put_fetched(cursor.source, f"issue {number}", [entry_of(record)] if record else [])


def _read(cursor: Cursor, payload: Payload) -> Record | None:
    found = read_payload(payload, cursor.repo, cursor.host)
    if not isinstance(found, Record):
        return None
    # A repository that is renamed during a sync keeps one name until the next notices it.
    return replace(found, repo=cursor.repo, source=cursor.source)


def _still_requested(record: Record, payload: Payload) -> tuple[str, ...] | None:
    """Gitea keeps naming those who have answered. It lists a request as a review of its own."""
    reviews = sorted(payload.get("reviews", ()), key=lambda review: review["id"])
    latest = {review["user"]["login"]: review["state"] for review in reviews if review.get("user")}
    answered = {login for login, state in latest.items() if state != "REQUEST_REVIEW"}
    requested = record.review_requested
    return requested and tuple(login for login in requested if login not in answered)


def reread_payloads(store: WritableStore) -> None:
    """Put all that was ever fetched through the readers again."""
    with store.transaction():
        for cursor in cursors(store.connection):
            mirror = Mirror(store.connection, cursor.source)
            for number in mirror.numbers():
                if payload := mirror.payload(number):
                    put_record(store, cursor, number, payload)


def rename(store: WritableStore, old: Cursor, repo: str) -> Cursor:
    """Move what was fetched to the new name of its repository."""
    # The issues go with the old source, so their list is to be read again.
    read_until = {key: time for key, time in old.read_until.items() if key != ISSUES}
    new = replace(old, repo=repo, former_names=(*old.former_names, old.repo), read_until=read_until)
    mirror = Mirror(store.connection, new.source)
    with store.transaction():
        store.add_forge(new.source)
        mirror.save(new)
        mirror.adopt(old.source)
        store.forget(store.add_forge(old.source))
        for number in mirror.numbers():
            payload = relinked(mirror.payload(number), old.repo, repo)
            mirror.rewrite(number, payload)
            put_record(store, new, number, payload)
    return new
