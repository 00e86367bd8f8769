"""A repeated qualifier means AND, except where that could find nothing."""

from collections.abc import Hashable, Sequence
from itertools import combinations

from prsearch import fields
from prsearch.query.syntax import Part, Qualifier
from prsearch.query.tree import Keyword, Node, Or, Range, any_of

_OPPOSITES = {"open": "open", "closed": "open", "merged": "merged", "unmerged": "merged"}
_STATES = ("open", "draft", "closed", "merged")
_NESTED_STATES = ({"open", "draft"}, {"closed", "merged"})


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
    if field.name == "is":
        trait = node.value if isinstance(node, Keyword) else ""
        return "open" if qualifier.name == "state" and trait in _STATES else _OPPOSITES.get(trait)
    is_single = isinstance(field, fields.KeywordField) and field.single
    return (is_single or isinstance(field, fields.NumberField)) and field


def _is_range(value: str) -> bool:
    return value.startswith(("<", ">")) or value.endswith("*") or ".." in value


def _can_all_hold(nodes: list[Node]) -> bool:
    """Some can: `created:2021 created:2021-04` is April."""
    values = [node.children if isinstance(node, Or) else (node,) for node in nodes]
    return all(
        any(_overlap(left, right) for left in lefts for right in rights)
        for lefts, rights in combinations(values, 2)
    )


def _overlap(left: Node, right: Node) -> bool:
    if isinstance(left, Range) and isinstance(right, Range):
        return max(left.low or 0, right.low or 0) <= min(left.high or 0, right.high or 0)
    if isinstance(left, Keyword) and isinstance(right, Keyword) and left.field == "is":
        return {left.value, right.value} in _NESTED_STATES
    return False
