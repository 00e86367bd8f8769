"""The two routes of GitHub's REST API that `gh search prs` needs."""

from urllib.parse import urlencode

from flask import Blueprint, Response, jsonify, request

from prsearch.errors import QueryError, UnavailableError
from prsearch.query.editing import replace
from prsearch.web.api.github_shapes import issue_item
from prsearch.web.context import current_index

# From 3.18 on, gh also probes the GraphQL API.
ANNOUNCED_VERSION = "3.17.0"
DEFAULT_PER_PAGE = 30
MAX_PER_PAGE = 100
_SORTS = ("created", "updated", "merged", "comments")

blueprint = Blueprint("github_api", __name__, url_prefix="/api/v3")


@blueprint.get("/meta")
def meta() -> Response:
    return jsonify(installed_version=ANNOUNCED_VERSION, verifiable_password_authentication=False)


@blueprint.get("/search/issues")
def search_issues() -> Response:
    per_page = min(_positive("per_page", DEFAULT_PER_PAGE), MAX_PER_PAGE)
    page = _positive("page", 1)
    results = current_index().search(_query(), limit=per_page, offset=(page - 1) * per_page)
    text_matches = "text-match" in request.headers.get("Accept", "")
    response = jsonify(
        total_count=results.total,
        incomplete_results=False,
        search_type="lexical",
        items=[issue_item(hit, text_matches=text_matches) for hit in results.hits],
        notices=results.notices,
    )
    if links := _links(page, last=max(1, -(-results.total // per_page))):
        response.headers["Link"] = links
    return response


@blueprint.errorhandler(QueryError)
def refuse(error: QueryError) -> tuple[Response, int]:
    """gh prints the first of `errors`, so that is where the explanation goes."""
    cause = {"resource": "Search", "field": "q", "code": "invalid", "message": str(error)}
    manual = f"{request.url_root}syntax"
    return jsonify(message="Validation Failed", errors=[cause], documentation_url=manual), 422


@blueprint.errorhandler(UnavailableError)
def unavailable(error: UnavailableError) -> tuple[Response, int]:
    return jsonify(message=str(error)), 503


def _query() -> str:
    query = request.args.get("q", "")
    if not query.strip():
        raise QueryError("The parameter q is missing; try q=type:pr")
    sort = request.args.get("sort", "")
    if sort in ("", "best-match"):
        return query
    if sort not in _SORTS:
        raise QueryError(f"prsearch cannot sort by {sort!r}; use one of {', '.join(_SORTS)}")
    order = "asc" if request.args.get("order") == "asc" else "desc"
    return replace(query, "sort", f"{sort}-{order}")


def _positive(name: str, default: int) -> int:
    """GitHub takes a number that makes no sense for the default."""
    value = request.args.get(name, default, type=int)
    return min(value, 2**31) if value > 0 else default


def _links(page: int, last: int) -> str:
    pages: dict[str, int] = {}
    if page < last:
        pages |= {"next": page + 1, "last": last}
    if page > 1:
        pages |= {"prev": min(page - 1, last), "first": 1}
    asked = request.args.to_dict()
    return ", ".join(
        f'<{request.base_url}?{urlencode({**asked, "page": number})}>; rel="{relation}"'
        for relation, number in pages.items()
    )
