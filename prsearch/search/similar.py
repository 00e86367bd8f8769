"""Rank pull requests by how close they are to a text. docs/ranking.md gives the method."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from prsearch import semantic
from prsearch.config import Config
from prsearch.deadline import Deadline
from prsearch.engines.protocol import Request, Snapshot
from prsearch.errors import PrsearchError
from prsearch.fields import plain_key
from prsearch.model import PullRequest
from prsearch.query.resolver import Query
from prsearch.query.tree import Boost, Keyword, Node, Not, Prefer, all_of, any_of
from prsearch.search.results import Results
from prsearch.search.snippets import excerpted
from prsearch.search.staleness import stale_notices
from prsearch.search.telling import telling_words

if TYPE_CHECKING:
    from prsearch.semantic.neighbours import Closeness, Neighbours

LANDED = 1.15  # of several attempts at one thing, the one that landed is the one to read
_CANDIDATES = 25  # from each ranking
_MARKED_WORDS = 3

Scored = dict[str, tuple[float, PullRequest]]  # by folded id


class Similarity:
    def __init__(self, config: Config) -> None:
        self._config = config

    def find(
        self,
        snapshot: Snapshot,
        deadline: Deadline,
        to: str | PullRequest,
        among: Query,
        limit: int,
    ) -> Results:
        allowed: Node = Boost(among.node, 0)  # it filters, and must not score
        if isinstance(to, PullRequest):
            allowed = all_of([allowed, Not(Keyword("id", plain_key(to.id)))])
        like = telling_words(snapshot, to if isinstance(to, str) else f"{to.title}\n{to.body}")
        count = max(limit, _CANDIDATES)
        scored = _scored(snapshot, all_of([like.node, allowed]), count)

        notices = [*among.notices, *stale_notices(snapshot.info.sources)]
        closeness = self._closeness(to, notices)
        if closeness:
            nearest = _nearest(snapshot, closeness, allowed, count)
            others = _with_ids(id_ for id_ in nearest if id_ not in scored)
            scored |= _scored(snapshot, Prefer(others, like.node), count)
            scored = _fused(scored, closeness)

        best = sorted(scored.values(), key=lambda pair: -pair[0] * _favour(pair[1]))[:limit]
        hits = excerpted([pull for _, pull in best], like.words[:_MARKED_WORDS], deadline, notices)
        return Results(len(hits), hits, {}, notices, "hybrid" if closeness else "lexical")

    def _closeness(self, to: str | PullRequest, notices: list[str]) -> "Closeness | None":
        """None if ranking has to go by keywords alone. A notice says why, if that is unexpected."""
        if not semantic.is_on(self._config):
            notices += filter(None, [semantic.why_off(self._config)])
            return None
        from prsearch.semantic.vectors import gist

        text = to if isinstance(to, str) else gist(to)
        try:
            closeness = self._neighbours.closeness(text) if text.strip() else None
        except PrsearchError as error:
            notices.append(f"Ranked by keywords alone. {error}")
            return None
        if closeness and closeness.matrix.missing:
            notices.append(f"{closeness.matrix.missing:,} pull requests are not embedded yet.")
        return closeness

    @cached_property
    def _neighbours(self) -> "Neighbours":
        from prsearch.semantic.neighbours import Neighbours  # needs the extra

        return Neighbours(self._config)


def _scored(snapshot: Snapshot, node: Node, count: int) -> Scored:
    matches = snapshot.search(Request(node, limit=count))
    pairs = zip(matches.scores, matches.pulls, strict=True)
    return {plain_key(pull.id): (score, pull) for score, pull in pairs}


def _nearest(snapshot: Snapshot, closeness: "Closeness", allowed: Node, count: int) -> list[str]:
    """Listing all that a filter allows is slow, so first see if the nearest of all will do."""
    among = snapshot.ids(all_of([_with_ids(closeness.nearest(2 * count)), allowed]))
    return closeness.nearest(count, among if len(among) >= count else snapshot.ids(allowed))


def _fused(scored: Scored, closeness: "Closeness") -> Scored:
    """The keyword score as a share of the best one, plus the cosine."""
    best = max((score for score, _ in scored.values()), default=0) or 1
    cosines = {id_: cosine for id_ in scored if (cosine := closeness.of(id_)) is not None}
    unknown = sum(cosines.values()) / max(len(cosines), 1)  # for one that is not embedded yet
    return {
        id_: (score / best + cosines.get(id_, unknown), pull)
        for id_, (score, pull) in scored.items()
    }


def _favour(pull: PullRequest) -> float:
    return LANDED if pull.state == "merged" and not pull.reverted else 1


def _with_ids(ids: Iterable[str]) -> Node:
    return any_of(Keyword("id", id_) for id_ in ids)
