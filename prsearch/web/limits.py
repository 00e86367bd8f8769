"""Bounds on the work that requests can cause."""

import json
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Response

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

    def __init__(self, app: WSGIApplication) -> None:
        self._app = app
        self._places = threading.BoundedSemaphore(MAX_IN_FLIGHT)
        self._workers = ThreadPoolExecutor(WORKERS, thread_name_prefix="request")

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not self._places.acquire(blocking=False):
            refusal = _refusal(f"the server is busy with {MAX_IN_FLIGHT} requests; try again")
            return refusal(environ, start_response)
        work = self._workers.submit(self._answer, environ)
        try:
            answer = work.result(MAX_REQUEST_SECONDS)
        except TimeoutError:
            if work.cancel():
                self._places.release()
            else:  # a download has a place of its own until it is closed
                work.add_done_callback(lambda late: late.result().close())
            answer = _refusal(f"no answer in {MAX_REQUEST_SECONDS} seconds; narrow the query")
        return answer(environ, start_response)

    def _answer(self, environ: WSGIEnvironment) -> Response:
        try:
            return Response.from_app(self._app, environ)
        finally:
            self._places.release()


def _refusal(message: str) -> Response:
    headers = {"Retry-After": "5", "X-Content-Type-Options": "nosniff"}
    return Response(json.dumps({"error": message}), 503, headers, mimetype="application/json")
