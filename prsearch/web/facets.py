"""The filters beside the results. Each row holds the queries that its links lead to."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from prsearch.engines.protocol import Count
from prsearch.fields import FACETS, plain_key
from prsearch.query.editing import chosen, exclude, narrow, remove
from prsearch.search import Index
from prsearch.search.explore import folders
from prsearch.search.results import Results

_TITLES = {
    "state": "State",
    "repo": "Repository",
    "area": "Area",
    "author": "Author",
    "path": "Changed folder",
    "approved-by": "Approved by",
    "label": "Label",
    "year": "Year",
}
_STATE_ORDER = ("open", "draft", "merged", "closed", "unknown")


class Row(Struct, frozen=True):
    label: str
    count: int | None
    query: str  # narrowed to this value, or rid of it if it is chosen
    excluding: str | None = None
    status: str = ""  # "chosen" or "excluded"


class Group(Struct, frozen=True):
    name: str
    title: str
    rows: list[Row]


def groups(index: Index, query: str, results: Results) -> list[Group]:
    """The groups that have something to offer, in the order of the page."""
    rows = {"state": _states(index, query, results.facets["state"]), "path": _folders(index, query)}
    for name, field in FACETS.items():
        if name not in rows:
            rows[name] = _rows(query, field.name, results.facets[name], field.key)
    # Newest first, since years are a scale and not a ranking.
    rows["year"].sort(key=lambda row: row.label, reverse=True)
    return [Group(name, title, rows[name]) for name, title in _TITLES.items() if rows[name]]


def _rows(
    query: str, qualifier: str, counts: Sequence[Count], key: Callable[[str], str] = plain_key
) -> list[Row]:
    picks = chosen(query, qualifier)
    included = {key(value): value for value, negated in picks if not negated}
    rows = [
        Row(c.value, c.count, remove(query, qualifier, included[key(c.value)]), status="chosen")
        if key(c.value) in included
        else Row(
            c.value, c.count, narrow(query, qualifier, c.value), exclude(query, qualifier, c.value)
        )
        for c in counts
    ]
    excluded = [
        Row(value, None, remove(query, qualifier, value), status="excluded")
        for value, negated in picks
        if negated
    ]
    return sorted([*rows, *excluded], key=lambda row: not row.status)


def _states(index: Index, query: str, counts: Sequence[Count]) -> list[Row]:
    """Being reverted is no state of its own, but it is where people look for it."""
    in_order = sorted(counts, key=lambda count: _STATE_ORDER.index(count.value))
    flags = [
        Count(flag, index.count(narrow(query, "is", flag))) for flag in ("reverted", "relanded")
    ]
    flagged = _rows(query, "is", [flag for flag in flags if flag.count])
    return _rows(query, FACETS["state"].name, in_order) + flagged


def _folders(index: Index, query: str) -> list[Row]:
    """The chosen folder, which leads back up, and then the folders inside it."""
    picks = chosen(query, "path")
    opened = [value for value, negated in picks if value.endswith("/") and not negated]
    parent = opened[-1] if opened else ""
    outside = remove(query, "path", parent) if parent else query
    rows = [
        Row(value, None, remove(query, "path", value), status="excluded")
        for value, negated in picks
        if negated
    ]
    if parent:
        above = parent[: parent.rstrip("/").rfind("/") + 1]
        up = narrow(outside, "path", above) if above.strip("/") else outside
        rows.append(Row(parent, None, up, status="chosen"))
    return rows + [
        Row(
            folder.value.rstrip("/").rpartition("/")[2] + "/",
            folder.count,
            narrow(outside, "path", folder.value),
            exclude(query, "path", folder.value),
        )
        for folder in folders(index, query, parent)
    ]
