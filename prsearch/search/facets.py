"""The filters beside the results. Each count is what the query of its row finds."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from prsearch import fields
from prsearch.deadline import DeadlineError
from prsearch.engines.protocol import Count, Facet, Request
from prsearch.errors import QueryError
from prsearch.query.editing import chosen, exclude, field_named, narrow, remove
from prsearch.query.qualifiers import values_of
from prsearch.search.index import FACET_VALUES, Index
from prsearch.search.results import Results, label_of
from prsearch.text.globs import is_glob

# Any other facet follows these, under its own name.
_LEADING = ("state", "repo", "area", "kind", "author", "path")
_TITLES = {"repo": "Repository", "path": "Changed folder"}
_STATE_ORDER = ("open", "draft", "merged", "closed", "unknown")
_MOST_MONTHS = 12 * 100


class Row(Struct, frozen=True):
    label: str
    query: str  # narrowed to this value or, if it is chosen or excluded, rid of it
    count: int | None = None
    excluding: str | None = None
    status: Literal["", "chosen", "excluded"] = ""


class Group(Struct, frozen=True):
    name: str
    title: str
    rows: list[Row]


class Filters(Struct, frozen=True):
    groups: list[Group] = []  # those that have something to offer, in the order of the page
    months: list[Count] = []  # such as "2020-08", oldest first


def total_of(index: Index, query: str, *, typing: bool = False) -> int:
    """How many a link to the query would find: none, if it is refused."""
    try:
        return index.count(query, typing=typing)
    except DeadlineError:
        raise
    except QueryError:
        return 0


def filters(index: Index, query: str, results: Results) -> Filters:
    """`results` are the query's, with their facets."""
    opened = _opened_folder(query)
    more = (
        Facet("month", _MOST_MONTHS),
        Facet("folder", FACET_VALUES, fields.folder_prefix(_inside(opened))),
        Facet("is", prefix="re"),
        Facet("kind"),
    )
    # One request for all of them, since finding the matches is most of the cost.
    counted = (
        index.snapshot().search(Request(index.resolve(query).node, limit=0, facets=more)).facets
    )
    counts = results.facets | {
        "state": sorted(results.facets["state"], key=lambda each: _STATE_ORDER.index(each.value)),
        "year": sorted(results.facets["year"], key=lambda each: each.value, reverse=True),
        "kind": counted["kind"],
    }
    rows = {name: _rows(index, query, results.total, name, counts[name]) for name in counts}
    # Being reverted is no state of its own, but it is where people look for it.
    reverts = sorted(counted["is"], key=lambda each: each.value != "reverted")
    rows["state"] = _joined(rows["state"], _rows(index, query, results.total, "is", reverts))
    rows["path"] = _folder_rows(index, query, opened, counted["folder"])
    if [row.count for row in rows["repo"]] == [results.total]:
        rows["repo"] = []  # it would narrow nothing
    groups = [
        Group(name, _TITLES.get(name, name.replace("-", " ").capitalize()), rows[name])
        for name in dict.fromkeys([*_LEADING, *rows])
        if rows[name]
    ]
    return Filters(groups, sorted(counted["month"], key=lambda each: each.value))


def _rows(index: Index, query: str, total: int, name: str, counts: Sequence[Count]) -> list[Row]:
    """The values that the query names, and then the rest."""
    field = field_named(name)
    assert isinstance(field, fields.KeywordField)
    spelt = {field.key(each.value): label_of(each) for each in counts}
    typed = chosen(query, name)
    rows = [
        _typed_row(spelt.get(field.key(value), value), remove(query, name, value), negated)
        for value, negated in typed
    ]
    picked = {field.key(value) for value, negated in typed if not negated}
    for each in counts:
        # The one value of all matches may be picked in other words, such as @me.
        is_implied = picked and field.either and each.count == total
        if field.key(each.value) not in picked and not is_implied:
            label = label_of(each)
            rows += _offer(index, label, each, name, query, narrow(query, name, each.value))
    return list(dict.fromkeys(rows))


def _typed_row(label: str, undone: str, negated: bool) -> Row:
    return Row(label, undone, status="excluded" if negated else "chosen")


def _offer(
    index: Index, label: str, each: Count, name: str, query: str, narrowed: str
) -> list[Row]:
    """The row that leads to a value, unless no query can ask for that value."""
    is_literal = values_of(field_named(name), index.context).is_literal(each.value)
    count = each.count if is_literal else total_of(index, narrowed)
    return [Row(label, narrowed, count, exclude(query, name, each.value))] if count else []


def _joined(outcomes: list[Row], traits: list[Row]) -> list[Row]:
    """`outcome:` and `is:` share a group, in which `is:merged` stands for the row "merged"."""
    typed = [row for row in outcomes + traits if row.status and row.label != "pr"]
    named = {row.label.lower() for row in typed}
    return typed + [row for row in outcomes + traits if not row.status and row.label not in named]


def _opened_folder(query: str) -> str:
    """The folder whose inside is listed: the last that the query names from the root."""
    paths = [path for path, negated in chosen(query, "path") if not negated]
    return next((path for path in reversed(paths) if "/" in path and not is_glob(path)), "")


def _inside(folder: str) -> str:
    path = folder.removeprefix("./").strip("/")
    return path and f"{path}/"


def _folder_rows(index: Index, query: str, opened: str, folders: Sequence[Count]) -> list[Row]:
    """The paths that the query names, and then the folders inside the opened one."""
    typed = list(dict.fromkeys(chosen(query, "path")))
    rows = []
    for path, negated in sorted(typed, key=lambda pair: pair == (opened, False)):
        undone, above = remove(query, "path", path), _inside(path)[:-1].rpartition("/")[0]
        if above and path == opened and len(typed) == 1:
            undone = narrow(undone, "path", f"{above}/")
        rows.append(_typed_row(path, undone, negated))
    # A folder inside the opened one implies it, and so any list that holds it.
    outside = remove(narrow(query, "path", opened), "path", opened) if opened else query
    for each in folders:
        folder = Count(fields.folder_path(each.value), each.count)
        if (folder.value, False) not in typed:
            label = folder.value[:-1].rpartition("/")[2] + "/"
            narrowed = narrow(outside, "path", folder.value)
            rows += _offer(index, label, folder, "path", query, narrowed)
    return rows
