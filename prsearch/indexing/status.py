"""The state of a data folder, for whoever runs it."""

import os
from contextlib import closing
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from prsearch.config import Config
from prsearch.engines import open_engine
from prsearch.engines.protocol import Request
from prsearch.errors import NoIndexError, UnavailableError
from prsearch.indexing.indexer import SHORT_WAIT, Indexer
from prsearch.indexing.standing import notices
from prsearch.model import IndexInfo, Problem, SourceStatus
from prsearch.query.tree import Everything
from prsearch.store import Source, Store


class SourceState(Struct, frozen=True):
    name: str
    kind: str
    pulls: int
    refreshed: datetime | None
    error: str | None
    path: str | None = None
    repo: str | None = None


class Status(Struct, kw_only=True):
    folder: str
    engine: str
    pulls: int | None = None  # in the index; None if it does not answer
    indexed: datetime | None = None
    sources: list[SourceState] = []
    problems: list[Problem] = []
    notices: list[str] = []
    checked: bool = False
    damage: list[str] = []


def read_status(config: Config, *, check: bool = False) -> Status:
    """Only a `check` takes the lock, since it compares two things that a writer changes."""
    status = Status(folder=_text(config.index), engine=config.engine.name, checked=check)
    info = _ask_engine(config, status)
    if info and not check and not Store.exists(config.index):
        status.sources = [_state(source) for source in info.sources]
        status.notices.append("this folder has no store, so it can be searched but not updated")
        return status
    if status.damage and not Store.exists(config.index):
        return status
    with Store.open(config.index) as store, store.transaction():
        status.sources = [_stored_state(source) for source in store.sources()]
        status.problems = store.files.problems()
        if info:
            status.notices = notices(config, store, info)
        elif store.records.count() and not status.damage:
            status.notices = ["what the store holds is not indexed yet; run `prsearch index`"]
    if check:
        with Indexer(config, wait=SHORT_WAIT) as indexer:
            status.damage = indexer.check()
        status.notices = [notice for notice in status.notices if notice not in status.damage]
    return status


def _ask_engine(config: Config, status: Status) -> IndexInfo | None:
    with closing(open_engine(config)) as engine:
        try:
            snapshot = engine.snapshot()
            status.pulls = snapshot.search(Request(Everything(), limit=0)).total
        except NoIndexError:
            return None
        except UnavailableError as error:
            status.damage.append(str(error))
            return None
        status.indexed = snapshot.info.committed
        return snapshot.info


def _state(source: SourceStatus) -> SourceState:
    return SourceState(source.name, source.kind, source.pulls, source.refreshed, source.error)


def _stored_state(source: Source) -> SourceState:
    path = _text(source.path) if source.path else None
    return replace(_state(source.status), path=path, repo=source.repo)


def _text(path: os.PathLike[str]) -> str:
    return os.fsencode(path).decode(errors="replace")
