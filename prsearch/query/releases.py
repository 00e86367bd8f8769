"""What `release:` and `shipped:` mean.

A pull request is indexed under only the earliest refs that hold it, so a new tag changes few of
them. A query for a ref asks for that ref's ancestors too.
"""

from collections.abc import Callable, Iterator

from prsearch.fields import plain_key
from prsearch.model import IndexInfo, Ref
from prsearch.query.tree import Keyword, Node, Not, all_of, any_of
from prsearch.releases import Ancestry, ancestry

NEEDS_A_CLONE = (
    "Releases come from a clone's tags, and none is indexed. Add one with `prsearch index PATH`."
)

Meaning = Callable[[Ancestry, str], Node | None]


def new_in(refs: Ancestry, value: str) -> Node | None:
    """`TAG` or `A..B`. None if the repository has no such refs."""
    if not (ends := refs.range(value)):
        return None
    before = refs.ancestors(ends[0].name) if ends[0] else 0
    new = refs.ancestors(ends[1].name) & ~before
    # A pull request's earliest refs are no ancestors of one another, which spares most of these.
    beside = before & ~refs.common_ancestors(new)
    in_new = _any("first-in", refs, new)
    return all_of([in_new, Not(_any("first-in", refs, beside))]) if beside else in_new


def shipped_in(refs: Ancestry, value: str) -> Node | None:
    if not (ref := refs.find(value)):
        return None
    reverted = Keyword("reverted-in", plain_key(ref.name))
    return all_of([_any("shipped", refs, refs.ancestors(ref.name)), Not(reverted)])


def in_any_repository(info: IndexInfo, meaning: Meaning, value: str) -> Node | None:
    """Each repository has its own v1.0. A star stands for the rest of a tag's name."""
    nodes = []
    for refs in map(ancestry, info.refs):
        prefix = value.lower().removesuffix("*")
        tags = (name for name in refs.versions if name.lower().startswith(prefix))
        found = [meaning(refs, name) for name in (tags if value.endswith("*") else [value])]
        if known := [node for node in found if node is not None]:
            repo = refs.refs.repo
            own = (
                Keyword("repo", plain_key(repo)) if repo else Not(Keyword("repo", "", prefix=True))
            )
            nodes.append(all_of([any_of(known), own]) if len(info.refs) > 1 else any_of(known))
    return any_of(nodes) if nodes else None


def ref_names(info: IndexInfo) -> list[str]:
    """The main family's tags, highest version first; then the branches; then the other tags."""
    return list(dict.fromkeys(name for refs in info.refs for name in _in_order(ancestry(refs))))


def notices(info: IndexInfo) -> list[str]:
    """What any query about releases should be told."""
    if not info.refs:
        return [NEEDS_A_CLONE]
    return [
        f"The clone of {refs.repo or 'this repository'} is shallow, so it cannot tell what its "
        "oldest commits hold, and may lack tags and release branches. `git fetch --unshallow "
        "--tags` completes it."
        for refs in info.refs
        if refs.shallow
    ]


def _in_order(refs: Ancestry) -> Iterator[str]:
    tags = [*reversed(refs.versions.items())]
    yield from (name for name, version in tags if version.family == refs.main_family)
    yield from (ref.name for ref in sorted(refs.refs.refs, key=_newest) if not ref.is_tag)
    yield from (name for name, _ in tags)


def _newest(ref: Ref) -> float:
    return -ref.time.timestamp()


def _any(field: str, refs: Ancestry, some: int) -> Node:
    return any_of(Keyword(field, plain_key(name)) for name in refs.names(some))
