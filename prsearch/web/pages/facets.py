"""The filters beside the results. Each row holds the queries that its links lead to."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from prsearch.engines.protocol import Count
from prsearch.fields import FACETS, plain_key
from prsearch.query.editing import chosen, exclude, narrow, remove
from prsearch.search.explore import Breakdown
from prsearch.search.results import Results

# Any other facet follows these, under its own name.
_LEADING = ("state", "repo", "area", "author", "path")
_TITLES = {"repo": "Repository", "path": "Changed folder"}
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


def groups(query: str, results: Results, counted: Breakdown) -> list[Group]:
    """The groups that have something to offer, in the order of the page."""
    counts = results.facets | {
        "state": sorted(results.facets["state"], key=lambda each: _STATE_ORDER.index(each.value)),
        # Newest first, since years are a scale and not a ranking.
        "year": sorted(results.facets["year"], key=lambda each: each.value, reverse=True),
    }
    rows = {name: _rows(query, name, counts[name], field.key) for name, field in FACETS.items()}
    # Being reverted is no state of its own, but it is where people look for it.
    rows["state"] += _rows(query, "is", counted.reverts)
    rows["path"] = _folder_rows(query, counted.folders)
    return [
        Group(name, _TITLES.get(name, name.replace("-", " ").capitalize()), rows[name])
        for name in dict.fromkeys([*_LEADING, *rows])
        if rows[name]
    ]


def opened_folder(query: str) -> str:
    """The folder whose inside is listed: the last that the query names."""
    picks = reversed(chosen(query, "path"))
    return next((path for path, negated in picks if path.endswith("/") and not negated), "")


def _rows(
    query: str, name: str, counts: Sequence[Count], key: Callable[[str], str] = plain_key
) -> list[Row]:
    """The chosen values, the excluded ones, and then the rest."""
    included = {key(value) for value, negated in chosen(query, name) if not negated}
    picked, offered = [], []
    for each in counts:
        value, count = each.value, each.count
        if key(value) in included:
            picked.append(Row(value, count, remove(query, name, value), status="chosen"))
        else:
            narrowed, excluded = narrow(query, name, value), exclude(query, name, value)
            offered.append(Row(value, count, narrowed, excluded))
    return [*picked, *_excluded_rows(query, name), *offered]


def _excluded_rows(query: str, name: str) -> list[Row]:
    return [
        Row(value, None, remove(query, name, value), status="excluded")
        for value, negated in chosen(query, name)
        if negated
    ]


def _folder_rows(query: str, folders: Sequence[Count]) -> list[Row]:
    """The opened folder, which leads back up, and then the folders inside it."""
    rows = _excluded_rows(query, "path")
    outside = query
    if opened := opened_folder(query):
        outside = remove(query, "path", opened)
        above = opened.strip("/").rpartition("/")[0]
        up = narrow(outside, "path", f"{above}/") if above else outside
        rows.append(Row(opened, None, up, status="chosen"))
    return rows + [
        Row(
            folder.value.rstrip("/").rpartition("/")[2] + "/",
            folder.count,
            narrow(outside, "path", folder.value),
            exclude(query, "path", folder.value),
        )
        for folder in folders
    ]
