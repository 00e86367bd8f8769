"""Results as the JSON that the API and the CLI promise. An unknown is null; a list is a list."""

from typing import TYPE_CHECKING, Any

import msgspec

from prsearch.model import PullRequest
from prsearch.search.results import Results

if TYPE_CHECKING:
    from prsearch.search.answer import Answer

_SUMMARY = (
    "id",
    "repo",
    "number",
    "url",
    "title",
    "author",
    "state",
    "reverted",
    "relanded",
    "labels",
    "areas",
    "approved_by",
    "created",
    "updated",
    "merged",
    "inferred",
    "sources",
)


def results_json(results: Results) -> dict[str, Any]:
    hits = [summary_json(hit.pull) | {"snippets": _sparse(hit.snippets)} for hit in results.hits]
    shape = {
        "total": results.total,
        "hits": hits,
        "facets": _sparse(results.facets),
        "notices": results.notices,
    }
    return shape | ({"mode": results.mode} if results.mode else {})


def answer_json(answer: "Answer") -> dict[str, Any]:
    """Only an answer with close matches has more keys than its results."""
    results, shape = answer.results, results_json(answer.results)
    if results.close is None:
        return shape
    for hit, written in zip(results.hits, shape["hits"], strict=True):
        written.update(missing=list(hit.missing), is_close=hit.is_close)
    return shape | {
        "close": results.close,
        "read_as": results.read_as,
        "other_reading": answer.other_reading,
        "advice": _sparse(answer.advice),
    }


def summary_json(pull: PullRequest) -> dict[str, Any]:
    return {name: _full(getattr(pull, name)) for name in _SUMMARY}


def pull_json(pull: PullRequest) -> dict[str, Any]:
    """The whole record."""
    return {name: _full(getattr(pull, name)) for name in pull.__struct_fields__}


def _full(value: object) -> Any:
    """With every key, where msgspec would leave out those that have their default."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, msgspec.Struct):
        return {name: _full(getattr(value, name)) for name in value.__struct_fields__}
    if isinstance(value, tuple):
        return [_full(item) for item in value]
    return _sparse(value)


def _sparse(value: object) -> Any:
    """As msgspec writes it. `to_builtins` would leave tuples where JSON has lists."""
    return msgspec.json.decode(msgspec.json.encode(value))
