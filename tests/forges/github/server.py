"""A stand-in for GitHub on loopback, with a clock of its own and faults to order."""

import json
import re
import threading
from dataclasses import dataclass
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.forges.github import graph, rest
from tests.forges.github.world import World

TOKEN = "stand-in-secret-0451"
HANG_UP = (0, None, {})


@dataclass
class Request:
    path: str  # below /api/v3, or /api/graphql
    params: dict
    headers: object
    body: dict | None

    @property
    def name(self):
        """A query's name, or a path below the repository."""
        if self.body:
            return re.search(r"query (\w+)", self.body["query"])[1]
        return re.sub(r"^/(repos/[^/]+/[^/]+|repositories/\d+)", "", self.path)

    @property
    def numbers(self):
        """The pull requests that a query asks for whole."""
        return [
            int(n) for n in re.findall(r"number: (\d+)", self.body["query"] if self.body else "")
        ]


class GitHub:
    def __init__(self):
        self.world = World()
        self.requests = []
        self.mend()
        self.crashes = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.api = f"http://{self.address}/api/v3"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        if self.crashes:
            raise self.crashes[0]

    def mend(self):
        self.faults = []  # each sees every request, and may return (status, body, headers)
        self.broken = lambda number, field: None

    def fail(self, name, reply, *, times=1, after=0):
        """Answer requests of this name with `reply`, or with what it makes of the right answer."""
        script = [None] * after + [reply] * times

        def fault(request):
            if request.name != name or not script:
                return None
            due = script.pop(0)
            return due(*self.answer(request)) if callable(due) else due

        self.faults.append(fault)
        return script  # empty once every fault has been served

    def asked(self, name):
        return [request for request in self.requests if request.name == name]

    def answer(self, request):
        world, credentials = self.world, request.headers.get("Authorization")
        if request.path == "/meta":
            return 200, {"verifiable_password_authentication": True}, {}
        if credentials != f"token {TOKEN}" and (credentials or request.body):
            return 401, {"message": "Bad credentials"}, {}
        if request.path == "/api/graphql":
            return 200, graph.execute(world, request.body, self.broken), {}
        assert request.headers["X-GitHub-Api-Version"] == "2022-11-28"
        repo = request.path.removesuffix(request.name).lower()
        if repo in (f"/repos/{world.name}".lower(), f"/repositories/{world.id}"):
            return rest.answer(world, self.api + request.path, request.name, request.params)
        if repo.removeprefix("/repos/") in world.former_names:
            moved = f"{self.api}/repositories/{world.id}{request.name}?{request.headers['Query']}"
            return 301, {"message": "Moved Permanently"}, {"Location": moved}
        return 404, {"message": "Not Found"}, {}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        github, url = self.server.github, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.headers["Query"] = url.query
        path, params = url.path.removeprefix("/api/v3"), dict(parse_qsl(url.query))
        request = Request(path, params, self.headers, json.loads(sent) if sent else None)
        github.requests.append(request)
        github.world.advance(1)
        try:
            faulty = next(filter(None, (fault(request) for fault in github.faults)), None)
            status, body, headers = faulty or github.answer(request)
        except Exception as crash:
            github.crashes.append(crash)
            status, body, headers = 418, {"message": repr(crash)}, {}
        if not status:
            self.close_connection = True
            return
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response_only(status)
        date = format_datetime(github.world.now, usegmt=True)
        for name, value in {"Date": date, "Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def do_POST(self):
        self.do_GET()


class Quota:
    """An hourly limit on REST, and another on GraphQL."""

    def __init__(self, github, limit):
        self.refused = 0
        self._github, self._limit = github, limit
        self._windows = {}
        github.faults.append(self)

    def spend_all(self):
        reset = int(self._github.world.now.timestamp()) + 3600
        self._windows = dict.fromkeys((False, True), (0, reset))

    def __call__(self, request):
        now, is_graphql = int(self._github.world.now.timestamp()), bool(request.body)
        left, reset = self._windows.get(is_graphql, (0, 0))
        if now >= reset:
            left, reset = self._limit, now + 3600
        self._windows[is_graphql] = (max(left - 1, 0), reset)
        headers = {
            "x-ratelimit-limit": self._limit,
            "x-ratelimit-remaining": max(left - 1, 0),
            "x-ratelimit-reset": reset,
        }
        if left:
            status, body, more = self._github.answer(request)
            return status, body, headers | more
        self.refused += 1
        refusal = {"type": "RATE_LIMITED", "message": "API rate limit exceeded"}
        return (200, {"errors": [refusal]}, headers) if is_graphql else (403, refusal, headers)
