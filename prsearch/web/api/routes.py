"""The JSON API. openapi.py describes it."""

from typing import Any

import msgspec
from flask import Blueprint, abort, request

from prsearch.errors import NoIndexError, UnavailableError
from prsearch.search.completion import complete
from prsearch.search.results import Results
from prsearch.search.serialize import pull_json, results_json
from prsearch.search.staleness import stale_notices_without_index
from prsearch.web import parameters
from prsearch.web.api import openapi
from prsearch.web.context import SAMPLE_NOTICE, current_config, current_index, showing_sample

blueprint = Blueprint("api", __name__)


@blueprint.get("/api/search")
def search() -> dict[str, Any]:
    results = current_index().search(
        parameters.query(),
        limit=parameters.number("limit", 10, 0, parameters.MAX_LIMIT),
        offset=parameters.number("offset", 0, 0, parameters.MAX_OFFSET),
        typing=parameters.flag("typing"),
    )
    return _answer(results)


@blueprint.get("/api/similar")
def similar() -> dict[str, Any]:
    text, ref = request.args.get("text", "").strip(), request.args.get("id", "").strip()
    if bool(text) == bool(ref):
        abort(400, "give either `text` or `id`, as in text=crash+on+exit or id=123")
    limit = parameters.number("limit", 10, 0, parameters.MAX_LIMIT)
    index = current_index()
    return _answer(index.similar(text or index.get(ref), query=parameters.query(), limit=limit))


@blueprint.get("/api/pull")
def pull() -> dict[str, Any]:
    ref = request.args.get("id", "").strip()
    if not ref:
        abort(400, "give `id`: a number, owner/name#123, a URL or a commit, as in id=123")
    return pull_json(current_index().get(ref))


@blueprint.get("/api/complete")
def completions() -> dict[str, Any]:
    offers = complete(current_index(), parameters.query(), parameters.cursor())
    return {"completions": msgspec.to_builtins(offers)}


@blueprint.get("/api/openapi.json")
def description() -> dict[str, Any]:
    return openapi.document(request.script_root)


@blueprint.get("/healthz")
def health() -> tuple[dict[str, str], int]:
    """Anyone may ask, so the answer says nothing of the index or of why it fails."""
    try:
        _ = current_index().info
    except NoIndexError:
        pass  # a restart would not help, and would interrupt the first sync
    except UnavailableError:
        return {"status": "unavailable"}, 503
    return {"status": "ok"}, 200


def _answer(results: Results) -> dict[str, Any]:
    if showing_sample():
        stale = stale_notices_without_index(current_config().index)  # a first sync may have failed
        results = msgspec.structs.replace(
            results, notices=[*results.notices, SAMPLE_NOTICE, *stale]
        )
    return results_json(results)
