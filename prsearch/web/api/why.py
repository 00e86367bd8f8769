"""The history of lines of code, as JSON."""

from typing import Any

from flask import Blueprint, request

from prsearch.search.why.serialize import history_json
from prsearch.web import parameters
from prsearch.web.context import current_index
from prsearch.web.pages.why import require_source_shown

blueprint = Blueprint("why_api", __name__)


@blueprint.get("/api/why")
def history() -> dict[str, Any]:
    require_source_shown()
    found = current_index().why(
        parameters.query(),
        at=request.args.get("at"),
        limit=parameters.number("limit", 10, 0, parameters.MAX_LIMIT),
        offset=parameters.number("offset", 0, 0, parameters.MAX_OFFSET),
    )
    return history_json(found)
