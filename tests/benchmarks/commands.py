"""The product as whole processes: updating, starting up, and serving during a rebuild."""

import itertools
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil

from tests.benchmarks.processes import PRSEARCH, measure, private_megabytes, quickest
from tests.tools import free_port

CLIENTS = 16
LOAD_SECONDS = 60


def index_all(data, sources):
    """A command for each source, since each may need its own --repo."""
    return [
        measure(*PRSEARCH, "index", "--index", data, path, *(["--repo", repo] if repo else []))
        for path, repo in sources
    ]


def one_change(work, data):
    """The quickest of several runs that each make one edited pull request searchable."""
    file, seconds = work / "edited.json", []
    for edit in range(5):
        url = "https://github.com/generated/edited/pull/1"
        file.write_text(
            json.dumps({"url": url, "number": 1, "title": f"edit{edit}", "state": "OPEN"})
        )
        seconds.append(measure(*PRSEARCH, "index", "--index", data, file).seconds)
        found = measure(*PRSEARCH, "search", "--index", data, "--json", f"edit{edit} repo:edited")
        assert json.loads(found.output)["total"] == 1
    measure(*PRSEARCH, "remove", "--index", data, file)
    return min(seconds)


def start_up(data, query):
    """The seconds of a whole search, and of merely importing what it cannot do without."""
    return (
        quickest(*PRSEARCH, "search", "--index", data, query),
        quickest(sys.executable, "-W", "ignore", "-c", "import numpy, click, whoosh.index"),
    )


def serve_during_rebuild(data, queries):
    """The requests answered, those that failed, and the server's peak private megabytes."""
    port = free_port()
    command = [*PRSEARCH, "serve", "--index", str(data), "--port", str(port)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (
        psutil.Popen(command, **quiet) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=30, trust_env=False) as http,
        ThreadPoolExecutor(CLIENTS + 1) as threads,
    ):
        try:
            _wait_for(http)
            rebuild = threads.submit(measure, *PRSEARCH, "rebuild", "--index", data)
            end = time.monotonic() + LOAD_SECONDS

            def is_running(_=None):
                return time.monotonic() < end or not rebuild.done()

            def client(own):
                asked = itertools.takewhile(is_running, itertools.cycle(own))
                return [http.get("/api/search", params={"q": q}).status_code for q in asked]

            clients = [threads.submit(client, queries[n::CLIENTS]) for n in range(CLIENTS)]
            peak = 0
            while is_running():
                peak = max(peak, private_megabytes(server))
                time.sleep(0.25)
            rebuild.result()
            statuses = [status for each in clients for status in each.result()]
        finally:
            server.terminate()
    return len(statuses), sum(status != 200 for status in statuses), peak


def _wait_for(http):
    for _ in range(300):
        with suppress(httpx.TransportError):
            return http.get("/healthz")
        time.sleep(0.1)
    raise SystemExit("the server did not start")
