"""The product as whole processes: updating, starting up, and serving during a rebuild."""

import itertools
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

import httpx
import psutil

import prsearch
from tests.benchmarks.processes import PRSEARCH, measure, private_megabytes, quickest
from tests.tools import free_port

CLIENTS = 16
LOAD_SECONDS = 60
RUNS_OF_A_BUILD = 3


def index_all(data, sources):
    """A command for each source, since each may need its own --repo."""
    return [
        measure(*PRSEARCH, "index", "--index", data, path, *(["--repo", repo] if repo else []))
        for path, repo in sources
    ]


def against_fts5_script(work, source):
    """The seconds of `prsearch index` and of the script, each the median of alternating runs."""
    ours, theirs = [], []
    for _ in range(RUNS_OF_A_BUILD):
        with tempfile.TemporaryDirectory(dir=work) as folder:
            ours.append(index_all(Path(folder, "data"), [source])[0].seconds)
            script = measure(sys.executable, "-m", "tests.benchmarks.fts5", source[0], folder)
            theirs.append(script.seconds)
    return median(ours), median(theirs)


def one_change(work, data):
    """The median of runs that each make a new title of a much discussed pull request searchable."""
    with prsearch.open_index(data) as index:
        pulls = [hit.pull for hit in index.search("has:repo sort:comments", limit=5).hits]
    file, seconds = work / "edited.json", []
    for pull in pulls:
        word, now = f"edited{pull.number}", datetime.now(UTC).isoformat()
        edit = {"url": pull.url, "title": f"{pull.title} {word}", "updatedAt": now}
        file.write_text(json.dumps(edit))
        run = measure(*PRSEARCH, "index", "--index", data, file)
        seconds.append(run.seconds)
        found = measure(*PRSEARCH, "search", "--index", data, "--json", word).output
        assert [hit["id"] for hit in json.loads(found)["hits"]] == [pull.id]
        assert ": 0 added" in run.output  # what it reverts is updated with it
        measure(*PRSEARCH, "remove", "--index", data, file)
    return median(seconds)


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
