"""Notices of synced repositories that are not up to date, for the page, the API and `status`."""

from collections.abc import Iterable
from pathlib import Path

from prsearch.errors import UnavailableError
from prsearch.model import SourceStatus

MAX_NAMED = 3


def stale_notices(sources: Iterable[SourceStatus], limit: int | None = MAX_NAMED) -> list[str]:
    """What is stale, since when and why. Those past `limit` are only counted."""
    notices = [notice for source in sources if (notice := _notice(source))]
    if limit and (more := len(notices[limit:])):
        notices[limit:] = [f"Not up to date either: {more:,} more, which `prsearch status` lists."]
    return notices


def stale_notices_without_index(folder: Path) -> list[str]:
    """A first sync that fails leaves no index, so only the store knows of it."""
    from prsearch.store import Store  # a search of an index never loads it

    try:
        with Store.open(folder) as store:
            return stale_notices(source.status for source in store.sources())
    except UnavailableError:
        return []


def _notice(source: SourceStatus) -> str | None:
    cause = "; before that: ".join(filter(None, (source.unfinished, source.error)))
    if source.kind != "forge" or (source.refreshed and not cause):
        return None
    if source.refreshed:
        since = f"last synced {source.refreshed:%Y-%m-%d %H:%M} UTC"
    else:
        since, cause = "never synced to the end", cause or "its first sync has not finished"
    return f"{source.name} is not up to date ({since}): {cause}."
