"""The last commit's format and `IndexInfo`, kept as one more document in the index.

There it is replicated and backed up with the pull requests, and stays out of the cluster's state.
"""

import base64

import msgspec

from prsearch.engines.opensearch.connection import Connection
from prsearch.engines.opensearch.documents import Action, put
from prsearch.engines.opensearch.queries import Json
from prsearch.engines.opensearch.schema import FORMAT, RECORD
from prsearch.errors import UnavailableError
from prsearch.model import IndexInfo

_ID = "commit"  # a pull request's id has a number in it


class NewerFormatError(UnavailableError):
    """Not even a rebuild may replace such an index."""


class _Note(msgspec.Struct):
    format: int
    info: msgspec.Raw = msgspec.Raw(b"{}")  # decoded only once the format is known


def action(info: IndexInfo) -> Action:
    note = _Note(FORMAT, msgspec.Raw(msgspec.json.encode(info)))
    return put(_ID, {RECORD: msgspec.json.encode(note)})


def stamp(connection: Connection, index: str) -> tuple[object, ...]:
    """Differs from one commit to the next, and is cheap to ask for."""
    found = _get(connection, index, "_none_")
    return found["_index"], found["_primary_term"], found["_seq_no"]


def read(connection: Connection, index: str) -> IndexInfo:
    found = _get(connection, index, RECORD)
    try:
        note = msgspec.json.decode(base64.b64decode(found["fields"][RECORD][0]), type=_Note)
        if note.format == FORMAT:
            return msgspec.json.decode(note.info, type=IndexInfo)
    except (KeyError, msgspec.DecodeError):
        raise _unusable(connection, index) from None
    if note.format < FORMAT:
        raise _unusable(connection, index)
    raise NewerFormatError(
        f"The index {index} on {connection.name} is from a newer version of prsearch (format "
        f"{note.format}; this version reads {FORMAT}). Upgrade prsearch to open it."
    )


def _get(connection: Connection, index: str, fields: str) -> Json:
    found = connection.ask("GET", f"/{index}/_doc/{_ID}", realtime="false", stored_fields=fields)
    if "found" not in found:
        raise connection.stranger()
    if not found["found"]:
        raise _unusable(connection, index)
    return found


def _unusable(connection: Connection, index: str) -> UnavailableError:
    return UnavailableError(
        f"The index {index} on {connection.name} is damaged, or was not made by this version of "
        "prsearch. Check [engine] index, or run `prsearch rebuild` in the folder that made it."
    )
