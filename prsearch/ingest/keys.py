"""Tell the store how a record relates to others."""

from prsearch.assemble.identity import record_id, title_key
from prsearch.assemble.links import names, undoes
from prsearch.fields import plain_key
from prsearch.model import Record
from prsearch.store.entries import Entry, Keys, pack


def entry_of(record: Record) -> Entry:
    own = record_id(record)
    title = title_key(record.title) if own and record.title else None
    keys = Keys(
        id=plain_key(own) if own else None,
        likeness=f"{record.number} {title}" if title else None,
        names=names(record),
        undoes=undoes(record),
    )
    return pack(record, keys)
