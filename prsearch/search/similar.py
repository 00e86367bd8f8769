"""Rank pull requests by how close they are to a text, which need not match word for word."""

from prsearch import fields
from prsearch.config import Config
from prsearch.engines.protocol import Request, Snapshot
from prsearch.model import PullRequest
from prsearch.query.resolver import Query
from prsearch.query.tree import Boost, Keyword, Node, Not, Word, all_of, any_of
from prsearch.search.results import Hit, Results
from prsearch.search.snippets import Excerpter
from prsearch.text.tokenizer import query_terms

MOST_WORDS = 24


class Similarity:
    def __init__(self, config: Config) -> None:
        self._config = config

    def find(self, snapshot: Snapshot, to: str | PullRequest, among: Query, limit: int) -> Results:
        text = to if isinstance(to, str) else f"{to.title}\n{to.body}"
        terms = list(dict.fromkeys(query_terms(text[:2000])))[:MOST_WORDS]
        words = [Word(term, fields.ALL_TEXT) for term in terms]
        conditions: list[Node] = [any_of(words), Boost(among.node, 0)]
        if isinstance(to, PullRequest):
            conditions.append(Not(Keyword("id", fields.plain_key(to.id))))
        matches = snapshot.search(Request(all_of(conditions), limit=limit))
        excerpter = Excerpter(words)
        hits = [Hit(pull, excerpter.snippets(pull)) for pull in matches.pulls]
        return Results(len(hits), hits, {}, list(among.notices), "lexical")
