"""An open index."""

from collections.abc import Iterator
from typing import Self

from prsearch import fields
from prsearch.config import Config
from prsearch.engines import open_engine
from prsearch.engines.protocol import Facet, Request, Snapshot
from prsearch.errors import NotFoundError, QueryError
from prsearch.model import IndexInfo, PullRequest
from prsearch.query import references
from prsearch.query.resolver import NEWEST_FIRST, Query, resolve
from prsearch.query.tree import Keyword, Nothing, any_of
from prsearch.search.results import Hit, Results
from prsearch.search.similar import Similarity
from prsearch.search.snippets import Excerpter

FACET_VALUES = 20
_ALL_FACETS = tuple(
    # There are few years, and a list of them should have no holes.
    Facet(field.name, 100 if name == "year" else FACET_VALUES)
    for name, field in fields.FACETS.items()
)
_CANDIDATES_NAMED = 5


class Index:
    """Any number of threads may share one. Each call sees the latest commit."""

    def __init__(self, config: Config) -> None:
        self._me = config.me
        self._engine = open_engine(config)
        self._similarity = Similarity(config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.close()

    @property
    def info(self) -> IndexInfo:
        return self.snapshot().info

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        offset: int = 0,
        typing: bool = False,
        facets: bool = True,
    ) -> Results:
        """One page of the matches, with their exact total and facet counts.

        With `typing`, the last word is a prefix and an unfinished last qualifier is left out.
        """
        if limit < 0 or offset < 0:
            raise QueryError("The limit and the offset must be 0 or more.")
        resolved = self.resolve(query, typing=typing)
        wanted = _ALL_FACETS if facets else ()
        matches = self.snapshot().search(
            Request(resolved.node, resolved.sort, offset, limit, wanted)
        )
        excerpter = Excerpter(resolved.words)
        return Results(
            total=matches.total,
            hits=[Hit(pull, excerpter.snippets(pull)) for pull in matches.pulls],
            facets={name: matches.facets[f.name] for name, f in fields.FACETS.items() if facets},
            notices=list(resolved.notices),
        )

    def count(self, query: str, *, typing: bool = False) -> int:
        return self.search(query, limit=0, typing=typing, facets=False).total

    def scan(self, query: str) -> Iterator[PullRequest]:
        """Every match in order, from one commit, without holding them all in memory."""
        resolved = self.resolve(query)
        return self.snapshot().scan(resolved.node, resolved.sort)

    def get(self, ref: str) -> PullRequest:
        """The pull request named by an id, `123`, `owner/name#123`, a URL or a commit."""
        ref = ref.encode(errors="replace").decode()  # a terminal can hand over lone surrogates
        node = any_of([Keyword("id", fields.plain_key(ref)), references.named_by(ref) or Nothing()])
        request = Request(node, NEWEST_FIRST, limit=_CANDIDATES_NAMED)
        matches = self.snapshot().search(request)
        if matches.total == 1:
            return matches.pulls[0]
        if not matches.total:
            raise NotFoundError(
                f"No indexed pull request goes by {ref[:200]}. Name one as 123, owner/name#123, "
                "by its URL or by a commit."
            )
        names = ", ".join(pull.id for pull in matches.pulls)
        raise NotFoundError(
            f"{matches.total} pull requests go by {ref}. Choose one, such as {names}"
        )

    def similar(self, to: str | PullRequest, *, query: str = "", limit: int = 10) -> Results:
        """The pull requests closest to a text or to another one, among a query's matches."""
        return self._similarity.find(self.snapshot(), to, self.resolve(query), limit)

    # The rest serves this package's other modules, and is not public.

    def resolve(self, query: str, *, typing: bool = False) -> Query:
        return resolve(query, me=self._me, typing=typing)

    def snapshot(self) -> Snapshot:
        return self._engine.snapshot()
