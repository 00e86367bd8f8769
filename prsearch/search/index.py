"""An open index: the Python API, and the handle that the rest of this package works with."""

import copy
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from prsearch import fields
from prsearch.config import Config
from prsearch.deadline import Deadline
from prsearch.engines import open_engine
from prsearch.engines.protocol import Facet, Request, Snapshot
from prsearch.errors import NotFoundError, QueryError
from prsearch.model import IndexInfo, PullRequest
from prsearch.query import references
from prsearch.query.resolver import NEWEST_FIRST, Query, resolve
from prsearch.query.tree import Everything, Keyword, Node, Nothing, any_of
from prsearch.query.values import Context
from prsearch.search.close import Lister
from prsearch.search.plain_words import split_query
from prsearch.search.results import GUESSES, Results, named_facets
from prsearch.search.similar import Embeddings, find_similar
from prsearch.search.snippets import excerpted
from prsearch.search.staleness import stale_notices

if TYPE_CHECKING:
    from prsearch.search.notes import Notes
    from prsearch.search.why import LineHistory

SECONDS = 10  # for a whole search, unless the caller gives a deadline
FACET_VALUES = 20
_ALL_FACETS = tuple(
    # There are few years, and a list of them should have no holes.
    Facet(field.name, 100 if name == "year" else FACET_VALUES)
    for name, field in fields.FACETS.items()
)
_CANDIDATES_NAMED = 5
_ALL = Everything()


class Index:
    """Any number of threads may share one. Each call sees the latest commit."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.folder = config.index
        self._engine = open_engine(config)
        self.embeddings = Embeddings(config)
        self._deadline: Deadline | None = None  # only a view has one
        self._commit = self._engine.snapshot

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
        close: bool = False,
    ) -> Results:
        """One page of the matches, with their exact total and facet counts.

        With `typing`, the last word is a prefix and an unfinished last qualifier is left out.
        With `close`, the hits are those of the search box: the best first, though some lack a word.
        """
        if limit < 0 or offset < 0:
            raise QueryError("The limit and the offset must be 0 or more.")
        view, wanted = self.view(), (*_ALL_FACETS, GUESSES) if facets else ()
        if close:
            return Lister(view, split_query(view, query, typing=typing)).page(offset, limit, wanted)
        resolved = view.resolve(query, typing=typing)
        request = Request(resolved.node, resolved.sort, offset, limit, wanted)
        matches, notices = view.snapshot().search(request), view.notices(resolved)
        marked = [(pull, resolved.words) for pull in matches.pulls]
        hits = excerpted(marked, resolved, view.deadline, notices)
        return Results(matches.total, hits, named_facets(matches), notices)

    def count(self, query: str, *, typing: bool = False) -> int:
        node = self.resolve(query, typing=typing).node
        return self.snapshot().search(Request(node, limit=0)).total

    def scan(self, query: str) -> Iterator[PullRequest]:
        """Every match in order, from one commit, without holding them all in memory."""
        resolved = self.resolve(query)
        return self.snapshot().scan(resolved.node, resolved.sort)

    def why(
        self,
        place: str,
        *,
        at: str | None = None,
        limit: int = 10,
        offset: int = 0,
        cwd: Path | None = None,
    ) -> "LineHistory":
        """The pull requests that changed `PATH:LINE` or another place in a clone, newest first.

        `at` is a branch, a tag or a commit. `cwd` is the folder that a relative path starts from.
        """
        from prsearch.search.why import line_history  # a search does not wait for the git reader

        return line_history(self, place, at=at, limit=limit, offset=offset, cwd=cwd)

    def get(self, ref: str) -> PullRequest:
        """The pull request named by an id, `123`, `owner/name#123`, a URL or a commit."""
        ref = ref.encode(errors="replace").decode()  # a terminal can hand over lone surrogates
        node = any_of([Keyword("id", fields.plain_key(ref)), references.named_by(ref) or Nothing()])
        request = Request(node, NEWEST_FIRST, limit=_CANDIDATES_NAMED)
        matches = self.snapshot().search(request)
        if matches.total == 1:
            return matches.pulls[0]
        if not matches.total:
            closing = Request(references.fixes_of(ref) or Nothing(), NEWEST_FIRST, limit=1)
            for fix in self.snapshot().search(closing).pulls:
                raise NotFoundError(f"{ref} is an issue, and {fix.id} closes it.")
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
        return find_similar(self.view(), to, query, limit)

    def notes(self, release: str = "", *, query: str = "", group_by: str = "kind") -> "Notes":
        """The notes of a tag, a branch or `A..B`, or else of what is not yet released."""
        from prsearch.search.notes import release_notes  # slow to import, and seldom needed

        return release_notes(self.view(), release, query, group_by)

    # The rest serves this package's other modules, and is not public.

    def resolve(self, query: str, *, typing: bool = False) -> Query:
        return resolve(query, self.context, typing=typing)

    @property
    def context(self) -> Context:
        return Context(self.config.me, self.info, self.values)

    def values(self, field: str, prefix: str, limit: int, among: Node = _ALL) -> dict[str, int]:
        """The commonest values of a keyword field that begin so, with their counts."""
        request = Request(among, limit=0, facets=(Facet(field, limit, prefix),))
        return {each.value: each.count for each in self.snapshot().search(request).facets[field]}

    def notices(self, query: Query) -> list[str]:
        """What every answer to the query has to say."""
        return [*query.notices, *stale_notices(self.info.sources)]

    def snapshot(self) -> Snapshot:
        """The latest commit or, in a view, the one that was read first."""
        return self._commit().within(self.deadline)

    @property
    def deadline(self) -> Deadline:
        return self._deadline or Deadline(SECONDS)

    def view(self, deadline: Deadline | None = None) -> Self:
        """This index for one request: all calls on the view share one commit and one deadline.

        A view of a view keeps its commit, and its deadline unless another is given.
        """
        view = copy.copy(self)
        view._deadline = deadline or self.deadline
        view._commit = self._commit if self._deadline else cache(self._commit)
        return view
