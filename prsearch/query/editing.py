"""Edit a query's text, as a click on a facet does. The rest stays as it was typed."""

from collections.abc import Iterator

from prsearch import fields
from prsearch.query.syntax import Group, Negation, Part, Qualifier, parse, quote

_PROBE = "id"  # a word that stays a part of its own unless a quote or bracket is open


def narrow(query: str, name: str, value: str) -> str:
    """Only those matches that have the value. `name` is a qualifier's or a facet's."""
    field = _field(name)
    if (value, False) in chosen(query, name) and len(chosen(query, name)) == 1:
        return query
    # A second value of such a field would mean OR, and widen the search.
    if isinstance(field, fields.KeywordField) and field.single:
        query = _without(query, field, None, keep_negated=True)
    return _append(remove(query, name, value), f"{field.name}:{quote(value)}")


def exclude(query: str, name: str, value: str) -> str:
    return _append(remove(query, name, value), f"-{_field(name).name}:{quote(value)}")


def replace(query: str, name: str, value: str) -> str:
    return _append(remove(query, name), f"{_field(name).name}:{quote(value)}")


def remove(query: str, name: str, value: str | None = None) -> str:
    """Without this qualifier, or this value of it, where it holds for the whole query."""
    return _without(query, _field(name), value, keep_negated=False)


def chosen(query: str, name: str) -> list[tuple[str, bool]]:
    """The qualifier's values that hold for the whole query, each with whether it is negated."""
    return [
        (value.text, isinstance(part, Negation))
        for part, qualifier in _qualifiers(query, _field(name))
        for value in qualifier.values
    ]


def required_parts(query: str) -> tuple[Part, ...]:
    """The parts that every match satisfies: none, if the query is an OR."""
    alternatives = parse(query).alternatives
    return alternatives[0] if len(alternatives) == 1 else ()


def cut(query: str, part: Part, replacement: str = "") -> str:
    before, after = query[: part.span[0]].rstrip(), query[part.span[1] :].lstrip()
    if not replacement:
        is_last = not after
        before, after = (
            before.removesuffix(" AND") if is_last else before,
            after.removeprefix("AND "),
        )
    return " ".join(filter(None, [before, replacement, after]))


def _field(name: str) -> fields.Field:
    field = fields.FACETS.get(name) or fields.qualifier(name)
    if field is None:
        raise KeyError(name)
    return field


def _qualifiers(query: str, field: fields.Field) -> Iterator[tuple[Part, Qualifier]]:
    for part in _parts_for(query, field):
        inner = part.part if isinstance(part, Negation) else part
        if isinstance(inner, Qualifier) and fields.qualifier(inner.name) is field:
            yield part, inner


def _parts_for(query: str, field: fields.Field) -> list[Part]:
    """A sort holds for the whole query even from inside an OR."""
    if field.name != "sort":
        return list(required_parts(query))
    return list(_all_parts(parse(query)))


def _all_parts(group: Group) -> Iterator[Part]:
    for parts in group.alternatives:
        for part in parts:
            yield from _all_parts(part) if isinstance(part, Group) else [part]


def _without(query: str, field: fields.Field, value: str | None, *, keep_negated: bool) -> str:
    key = field.key if isinstance(field, fields.KeywordField) else fields.plain_key
    for part, qualifier in reversed(list(_qualifiers(query, field))):
        kept = [v for v in qualifier.values if value is not None and key(v.text) != key(value)]
        if (kept and len(kept) == len(qualifier.values)) or (
            keep_negated and part is not qualifier
        ):
            continue
        name = query[part.span[0] : qualifier.span[0]] + qualifier.name
        values = ",".join(query[slice(*v.span)] for v in kept)
        query = cut(query, part, values and f"{name}:{values}")
    return query


def _append(query: str, term: str) -> str:
    query = _finished(query)
    if len(parse(query).alternatives) > 1:
        query = f"({query})"
    return f"{query} {term}".lstrip()


def _finished(query: str) -> str:
    """The query with its open quotes and brackets closed and dangling operators dropped."""
    root = parse(query)
    parts = [part for alternative in root.alternatives for part in alternative]
    if not parts:
        return ""
    text = query[parts[0].span[0] : parts[-1].span[1]]
    for closing in ("", '"', ' "'):
        closed = text + closing
        for _ in range(text.count("(") + 1):
            wrapped = parse(f"({closed}) {_PROBE}").alternatives
            if len(wrapped) == 1 and wrapped[0][-1].span[0] == len(closed) + len("() "):
                return closed if len(wrapped[0]) == 2 else _without_strays(closed)
            closed += ")"
    return _without_strays(text)


def _without_strays(query: str) -> str:
    """Rewritten from its parts, so that no stray bracket can close one that we add."""
    return " OR ".join(
        " ".join(query[slice(*part.span)] for part in parts) for parts in parse(query).alternatives
    )
