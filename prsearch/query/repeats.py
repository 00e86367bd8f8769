"""A repeated qualifier means AND, except where that could find nothing."""

from collections.abc import Hashable, Sequence
from itertools import combinations

from prsearch import fields
from prsearch.query.syntax import Part, Qualifier
from prsearch.query.tree import Keyword, Node, Or, Range, any_of

_OPPOSITES = {"open": "open", "closed": "open", "merged": "merged", "unmerged": "merged"}


def join_alternatives(resolved: Sequence[tuple[Part, Node]]) -> list[Node]:
    """The nodes that must all match, once those that rule each other out are joined by OR."""
    families: dict[Hashable, list[Node]] = {}
    for place, (part, node) in enumerate(resolved):
        family = _family(part, node) if isinstance(part, Qualifier) else None
        families.setdefault(family or place, []).append(node)
    return [
        joined
        for nodes in families.values()
        for joined in (nodes if _can_all_hold(nodes) else [any_of(nodes)])
    ]


def _family(qualifier: Qualifier, node: Node) -> Hashable:
    field = fields.qualifier(qualifier.name)
    if field is None or any(_is_range(value.text) for value in qualifier.values):
        return None
    if field.name == "is" and qualifier.name != "state":
        return (
            isinstance(node, Keyword)
            and node.value in _OPPOSITES
            and ("is", _OPPOSITES[node.value])
        )
    is_single = isinstance(field, fields.KeywordField) and (field.single or field.name == "is")
    return (is_single or isinstance(field, fields.NumberField)) and field.name


def _is_range(value: str) -> bool:
    return value.startswith(("<", ">")) or value.endswith("*") or ".." in value


def _can_all_hold(nodes: list[Node]) -> bool:
    """Periods can: `created:2021 created:2021-04` is April."""
    periods = [node.children if isinstance(node, Or) else (node,) for node in nodes]
    return all(
        any(_overlap(left, right) for left in lefts for right in rights)
        for lefts, rights in combinations(periods, 2)
    )


def _overlap(left: Node, right: Node) -> bool:
    if not (isinstance(left, Range) and isinstance(right, Range)):
        return False
    return max(left.low or 0, right.low or 0) <= min(left.high or 0, right.high or 0)
