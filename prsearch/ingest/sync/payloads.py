"""From the payloads of a forge to records. Nothing here needs the network."""

from msgspec.structs import replace

from prsearch.forges.payloads import Payload, relinked
from prsearch.ingest.keys import entry_of
from prsearch.model import Record
from prsearch.readers.exports import read_payload
from prsearch.store import WritableStore
from prsearch.store.mirror import Cursor, Mirror, cursors


def put_record(store: WritableStore, cursor: Cursor, number: int, payload: Payload | None) -> None:
    """Replace the record of a pull request. Without a payload, it is deleted."""
    found = read_payload(payload, cursor.repo, cursor.host) if payload else None
    # A repository that is renamed during a sync keeps one name until the next notices it.
    records = [found] if isinstance(found, Record) else []
    entries = [entry_of(replace(each, repo=cursor.repo, source=cursor.source)) for each in records]
    store.put_fetched(cursor.source, str(number), entries)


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
    new = replace(old, repo=repo, former_names=(*old.former_names, old.repo))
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
