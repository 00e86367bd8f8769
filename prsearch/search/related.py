"""The pull requests that belong with one: its stack, its references and those like it."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from prsearch.engines.protocol import Request
from prsearch.fields import plain_key
from prsearch.model import PullRequest, Span, pull_id
from prsearch.query.resolver import NEWEST_FIRST
from prsearch.query.tree import Keyword, Node, any_of
from prsearch.search.index import Index
from prsearch.search.snippets import marker_for
from prsearch.text.marking import spans_of

MOST_RELATED = 100
SIMILAR_SHOWN = 5


class Related(Struct, frozen=True):
    """Each list holds only pull requests that are in the index."""

    stack: list[PullRequest]  # bottom first, with the pull request itself
    references: list[PullRequest]
    referenced_by: list[PullRequest]
    similar: list[PullRequest]


def related(index: Index, pull: PullRequest) -> Related:
    def matching(node: Node) -> list[PullRequest]:
        return index.snapshot().search(Request(node, NEWEST_FIRST, limit=MOST_RELATED)).pulls

    def with_ids(ids: Iterable[str]) -> list[PullRequest]:
        keys = [plain_key(id_) for id_ in ids][:MOST_RELATED]
        found = matching(any_of(Keyword("id", key) for key in keys)) if keys else []
        return sorted(found, key=lambda other: keys.index(plain_key(other.id)))

    stack = [pull_id(pull.host, pull.repo, number) for number in pull.stack] if pull.repo else []
    return Related(
        stack=with_ids(stack),
        references=with_ids(pull.references),
        referenced_by=matching(Keyword("references", plain_key(pull.id))),
        similar=[hit.pull for hit in index.similar(pull, limit=SIMILAR_SHOWN).hits],
    )


def marker(index: Index, query: str) -> Callable[[str], list[Span]]:
    """A function that finds the query's words in any text."""
    words = marker_for(index.resolve(query).words)
    return lambda text: spans_of(words.marks(text))
