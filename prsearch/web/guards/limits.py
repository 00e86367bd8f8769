"""Bounds on the work that requests can cause."""

import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask
from werkzeug.exceptions import ServiceUnavailable
from werkzeug.wrappers import Response

from prsearch.web.guards import responses

MAX_BODY_BYTES = 5 * 2**20
MAX_REQUEST_SECONDS = 30
MAX_IN_FLIGHT = 64
MAX_DOWNLOADS = 4
WORKERS = 8  # searches share the interpreter, so more at once would only cost memory


class Throttle:
    """Refuses a request when too many are in flight, and stops waiting for one that is too slow.

    A thread cannot be stopped, so a request that ran out of time keeps its place until it ends.
    Once a streamed answer has begun, it may take as long as it needs.
    """

    def __init__(self, app: Flask) -> None:
        self._app = app
        self._unlimited = app.wsgi_app
        self._places = threading.BoundedSemaphore(MAX_IN_FLIGHT)
        self._workers = ThreadPoolExecutor(WORKERS, thread_name_prefix="request")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ.get("PATH_INFO", "").startswith("/static/"):  # a refusal needs its styles too
            return self._unlimited(environ, start_response)
        if not self._places.acquire(blocking=False):
            busy = f"The server is busy with {MAX_IN_FLIGHT} requests. Try again."
            return self._refusal(environ, busy)(environ, start_response)
        work = self._workers.submit(self._answer, environ)
        try:
            answer = work.result(MAX_REQUEST_SECONDS)
        except TimeoutError:
            if work.cancel():
                self._places.release()
            else:  # a download has a place of its own until it is closed
                work.add_done_callback(lambda late: late.result().close())
            slow = f"There was no answer in {MAX_REQUEST_SECONDS} seconds. Narrow the query."
            answer = self._refusal(environ, slow)
        return answer(environ, start_response)

    def _answer(self, environ: WSGIEnvironment) -> Response:
        try:
            return Response.from_app(self._unlimited, environ)
        finally:
            self._places.release()

    def _refusal(self, environ: WSGIEnvironment, message: str) -> Response:
        """No access check has run, so it must say nothing of the index."""
        with self._app.request_context(dict(environ)):
            answer = responses.explain_http(ServiceUnavailable(message, retry_after=5))
            return responses.protect(self._app.make_response(answer))
