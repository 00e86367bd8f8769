"""What could come next where the cursor stands: a qualifier's name, or a value with its count."""

from collections.abc import Iterator

from prsearch import fields
from prsearch.engines.protocol import Count, Facet
from prsearch.errors import QueryError
from prsearch.query import syntax
from prsearch.query.editing import required_parts
from prsearch.query.tree import Everything, Node
from prsearch.search.explore import counts, folders_beginning
from prsearch.search.index import Index
from prsearch.search.results import Completion

MOST_COMPLETIONS = 10
_SEARCHED_WITHIN = 1000  # the commonest values, for what is typed from their middle
_SORTS = (
    "relevance",
    *(field.name + order for order in ("", "-asc") for field in fields.NUMBER_FIELDS),
)
_DATES = (">=@today-7d", ">=@today-1m", ">=@today-1y")
_OFTEN_EMPTY = ("label", "area", "assignee", "milestone", "approved-by", "release", "body")


def complete(index: Index, query: str, cursor: int | None = None) -> list[Completion]:
    cursor = len(query) if cursor is None else max(0, min(cursor, len(query)))
    for leaf, _ in syntax.leaves(syntax.parse(query)):
        if leaf.span[0] < cursor <= leaf.span[1]:
            if isinstance(leaf, syntax.Qualifier):
                return list(_values(index, query, leaf, cursor))
            return [] if leaf.quoted else list(_names(query, leaf))
    return []


def stand_in(index: Index, query: str, cursor: int) -> str | None:
    """A half-typed value finds nothing, so the query with its first completion is shown."""
    values = [offer for offer in complete(index, query, cursor) if not offer.help]
    if values and not _finds(index, query) and _finds(index, values[0].query):
        return values[0].query
    return None


def _finds(index: Index, query: str) -> bool:
    try:
        return index.count(query, typing=True) > 0
    except QueryError:
        return False


def _names(query: str, typed: syntax.Text) -> Iterator[Completion]:
    before, after = query[: typed.span[0]], query[typed.span[1] :]
    for field in fields.QUALIFIERS:
        if field.name.startswith(typed.text.lower()):
            label = f"{field.name}:"
            yield Completion(label, before + label + after, len(before + label), help=field.help)


def _values(index: Index, query: str, typed: syntax.Qualifier, cursor: int) -> Iterator[Completion]:
    field = fields.qualifier(typed.name)
    if field is None or cursor <= typed.span[0] + len(typed.name):
        return
    at_cursor = (value for value in typed.values if value.span[0] <= cursor <= value.span[1])
    value = next(at_cursor, syntax.Value((cursor, cursor), ""))
    before, after = query[: value.span[0]], query[value.span[1] :].lstrip()
    offers = _offers(index, field, value.text, _rest_of(index, query, typed))
    for text, count in offers[:MOST_COMPLETIONS]:
        # After a folder, the next level is offered.
        ending = "" if text.endswith("/") or after.startswith((",", ")")) else " "
        done = before + syntax.quote(text) + ending
        gap = " " if text.endswith("/") and after else ""
        yield Completion(f"{typed.name}:{syntax.quote(text)}", done + gap + after, len(done), count)


def _rest_of(index: Index, query: str, typed: syntax.Qualifier) -> Node:
    """What the other parts find, so that a count is what choosing the value would give."""
    parts = [
        part for part in required_parts(query) if not part.span[0] <= typed.span[0] < part.span[1]
    ]
    try:
        return index.resolve(" ".join(query[slice(*part.span)] for part in parts)).node
    except QueryError:
        return Everything()


def _offers(
    index: Index, field: fields.Field, typed: str, among: Node
) -> list[tuple[str, int | None]]:
    if isinstance(field, fields.KeywordField):
        return [(each.value, each.count) for each in _indexed(index, field, typed, among)]
    is_date = field.takes == "date"
    named = {"sort": _SORTS, "has": _OFTEN_EMPTY, "no": _OFTEN_EMPTY}
    choices = _DATES if is_date else named.get(field.name, field.choices)
    return [(choice, None) for choice in choices if choice.startswith(typed.lower())]


def _indexed(index: Index, field: fields.KeywordField, typed: str, among: Node) -> list[Count]:
    if field.name == "path":
        return folders_beginning(index, among, typed)
    key = field.key(typed)
    found = counts(index, among, Facet(field.name, MOST_COMPLETIONS, key))
    if field.facet and key and len(found) < MOST_COMPLETIONS:
        # People type the telling part: vulkan for "module: vulkan", or a repository's own name.
        common = counts(index, among, Facet(field.name, _SEARCHED_WITHIN))
        found += [count for count in common if field.key(count.value).find(key) > 0]
    return found
