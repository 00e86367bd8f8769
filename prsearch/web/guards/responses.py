"""What every response gets: protective headers, and a clear message in place of a failure.

Programs get a failure as JSON, and people get it as a page.
"""

from typing import Any

from flask import Flask, Response, g, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from prsearch.errors import NoIndexError, NotFoundError, PrsearchError, QueryError

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def install(app: Flask) -> None:
    app.after_request(protect)
    app.register_error_handler(PrsearchError, _explain)
    app.register_error_handler(HTTPException, explain_http)


def _explain(error: PrsearchError) -> ResponseReturnValue:
    status = {QueryError: 400, NotFoundError: 404}.get(type(error), 503)
    if _is_for_a_program():
        body: dict[str, Any] = {"error": str(error)}
        if isinstance(error, QueryError) and error.span:
            body["span"] = error.span
        return body, status
    template = "no_index.html" if isinstance(error, NoIndexError) else "failure.html"
    return _page(template, status, str(error))


def explain_http(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    if _is_for_a_program():
        # GitHub's clients read `message`.
        key = "message" if request.path.startswith("/api/v3/") else "error"
        response = make_response({key: error.description}, status)
    elif status == 401:
        return redirect(url_for("signin.form", next=request.full_path.removesuffix("?")))
    else:
        response = _page("failure.html", status, error.description)
    response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return response


def _page(template: str, status: int, message: str | None) -> Response:
    if status >= 500:
        g.pop("index", None)  # pages ask it how fresh it is, and it would fail again
    return make_response(render_template(template, status=status, message=message), status)


def _is_for_a_program() -> bool:
    if request.blueprint == "downloads":  # the page links to them
        return request.accept_mimetypes.best != "text/html"
    in_the_api = request.path.startswith(("/api/", "/healthz"))
    return in_the_api or request.blueprint in ("webhook", "feeds")


def protect(response: Response) -> Response:
    """Add the headers that keep other people's text from doing anything in a browser."""
    response.headers.update(
        {
            "Content-Security-Policy": CONTENT_SECURITY_POLICY,
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Referrer-Policy": "no-referrer",  # the address holds the query
            "X-Content-Type-Options": "nosniff",
        }
    )
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "private, no-cache"
    return response
