"""A real node behind a proxy that can fail as a busy, broken or secured cluster does."""

import base64
import json
import socket
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from prsearch.engines.opensearch import writer as writing
from prsearch.errors import NoIndexError, UnavailableError
from tests.certificates import self_signed
from tests.engines.cluster import ask, indexes
from tests.engines.suite import numbers, pull, write
from tests.tools import free_port

pytest_plugins = ["tests.engines.cluster"]

BUSY = {"status": 429, "error": {"type": "rejected_execution_exception", "reason": "queue is full"}}


class Exchange(BaseHTTPRequestHandler):
    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if reply := self.server.meddle(self):
            status, content = reply
            is_page = isinstance(content, str)
            data = (content if is_page else json.dumps(content)).encode()
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if is_page else "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_DELETE = answer  # noqa: N815

    def forward(self):
        headers = {"Content-Type": "application/json"}
        reply = ask(self.server.node, self.command, self.path, content=self.body, headers=headers)
        return reply.status_code, reply.json()

    def log_message(self, *_):
        pass


@contextmanager
def proxying(node, tls=None):
    """Set `meddle` to change an exchange. If it returns nothing, the connection is dropped."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Exchange) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.node, server.meddle = node, Exchange.forward
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def proxy(cluster_url):
    with proxying(cluster_url) as server:
        yield server


def failing_last_action(outcome, times, sizes):
    """Withholds the last action of a bulk request, and reports `outcome` for it inside a 200."""

    def meddle(exchange):
        if "/_bulk" not in exchange.path:
            return exchange.forward()
        lines = exchange.body.splitlines(keepends=True)
        sizes.append(len(lines) // 2)
        if len(sizes) > times:
            return exchange.forward()
        exchange.body = b"".join(lines[:-2])
        items = exchange.forward()[1]["items"] if exchange.body else []
        return 200, {"items": [*items, {"index": outcome}]}

    return meddle


def test_only_the_rejected_actions_are_sent_again(connect, proxy):
    engine, sizes = connect(url=proxy.url), []
    proxy.meddle = failing_last_action(BUSY, 2, sizes)
    write(engine, pull(1), pull(2), pull(3))
    assert sizes[:3] == [3, 1, 1]
    assert numbers(engine) == [1, 2, 3]


@pytest.mark.parametrize("outcome", [BUSY, {"status": 400, "error": {"type": "mapper_exception"}}])
def test_an_action_that_keeps_failing_stops_the_commit(connect, proxy, monkeypatch, outcome):
    engine = connect(url=proxy.url)
    write(engine, pull(1), revision="first")
    monkeypatch.setattr(writing, "WRITE_PATIENCE", 0.3)
    proxy.meddle = failing_last_action(outcome, 100, [])
    with pytest.raises(UnavailableError, match=f"glaze#3 .{outcome['error']['type']}"):
        write(engine, pull(2), pull(3), revision="second")
    assert engine.snapshot().info.revision == "first"


def test_a_large_batch_is_split(connect, proxy, monkeypatch):
    engine, sizes = connect(url=proxy.url), []
    monkeypatch.setattr(writing, "REQUEST_BYTES", 25_000)
    proxy.meddle = failing_last_action(None, 0, sizes)
    write(engine, *(pull(number, body="tile " * 1000) for number in range(1, 6)))
    assert sizes[:3] == [2, 2, 1]
    assert numbers(engine) == [1, 2, 3, 4, 5]


def test_a_rebuild_survives_the_loss_of_each_first_answer(connect, proxy, cluster_url, tmp_path):
    engine, seen = connect(url=proxy.url), set()
    write(engine, pull(1))

    def lose_first_answer(exchange):
        reply, request = exchange.forward(), (exchange.command, exchange.path, exchange.body)
        return reply if request in seen or exchange.command == "GET" else seen.add(request)

    proxy.meddle = lose_first_answer
    write(engine, pull(2), fresh=True)
    proxy.meddle = Exchange.forward
    assert numbers(engine) == [2]
    assert len(indexes(cluster_url, tmp_path / "data")) == 1


@pytest.mark.usefixtures("impatient")
def test_an_answer_from_only_some_shards_is_no_answer(connect, proxy):
    engine = connect(url=proxy.url)
    write(engine, pull(1))
    for flaw in ({"_shards": {"total": 3, "successful": 2, "failed": 0}}, {"timed_out": True}):
        proxy.meddle = lambda exchange, flaw=flaw: (
            200,
            exchange.forward()[1] | (flaw if "_search" in exchange.path else {}),
        )
        with pytest.raises(UnavailableError, match="only some of its shards"):
            numbers(engine)


def test_a_deleted_index_is_not_made_again_by_a_write(connect, cluster_url, tmp_path):
    engine = connect()
    write(engine, pull(1))
    with engine.writer() as writer:
        ask(cluster_url, "DELETE", "/" + indexes(cluster_url, tmp_path / "data")[0])
        with pytest.raises(UnavailableError, match="did not take"):
            writer.add(writer.encode([pull(2)]))
    assert indexes(cluster_url, tmp_path / "data") == []


def test_a_node_that_is_down_is_passed_over(connect, cluster_url):
    engine = connect(url=(f"http://127.0.0.1:{free_port()}", cluster_url))
    write(engine, pull(1))
    assert numbers(engine) == [1]


@pytest.fixture
def frozen():
    """The address of a node that accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_a_slow_cluster_is_asked_once(connect, proxy):
    asked, done = [], threading.Event()

    def hang(exchange):
        asked.append(exchange.path)
        done.wait()

    proxy.meddle = hang
    try:
        with pytest.raises(UnavailableError, match=r"within 0\.5 seconds"):
            connect(url=proxy.url, index="prs", timeout_seconds=0.5).snapshot()
    finally:
        done.set()
    assert len(asked) <= 1


def test_a_frozen_node_fails_one_request_and_is_then_passed_over(connect, proxy, frozen):
    proxy.meddle = lambda _: (404, {"error": {"type": "index_not_found_exception"}})
    engine = connect(url=(frozen, proxy.url), index="absent", timeout_seconds=1)
    failures = []
    for _ in range(6):
        with pytest.raises(UnavailableError) as failure:
            engine.snapshot()
        failures.append(failure.type)
    assert failures.count(NoIndexError) == 5


def test_a_proxy_that_refuses_a_large_request_is_named(connect, proxy):
    proxy.meddle = lambda sent: (413, "<p>Too large") if "_bulk" in sent.path else sent.forward()
    with pytest.raises(UnavailableError, match="Raise the limit of the proxy"):
        write(connect(url=proxy.url), pull(1))


@pytest.mark.parametrize("reply", [(200, "<p>Hello"), (404, "<p>Gone"), (200, {"ok": True})])
def test_another_kind_of_server_is_named_as_such(connect, proxy, reply):
    proxy.meddle = lambda _: reply
    engine = connect(url=proxy.url, index="prs")
    for use in (engine.snapshot, lambda: write(engine)):
        with pytest.raises(UnavailableError, match="something else answers"):
            use()


def test_credentials_are_sent_and_never_shown(connect, proxy, monkeypatch):
    right = "Basic " + base64.b64encode("amy:sésame".encode()).decode()

    def guard(exchange):
        given = exchange.headers["Authorization"]
        denial = {"error": {"type": "security_exception", "reason": f"not {given} of amy"}}
        return exchange.forward() if given == right else (401, denial)

    proxy.meddle = guard
    monkeypatch.setenv("PRSEARCH_OPENSEARCH_USER", "amy")
    monkeypatch.setenv("PRSEARCH_OPENSEARCH_PASSWORD", "wrong-horse")
    monkeypatch.setenv("OTHER_PASSWORD", "sésame")
    with pytest.raises(UnavailableError, match="PRSEARCH_OPENSEARCH_PASSWORD") as failure:
        connect(url=proxy.url, index="absent").snapshot()
    assert not any(secret in str(failure.value) for secret in ("amy", "horse", "Basic"))
    with pytest.raises(NoIndexError):
        connect(url=proxy.url, index="absent", password_env="OTHER_PASSWORD").snapshot()


def test_both_ends_of_tls_are_verified(connect, cluster_url, tmp_path):
    cert, key = self_signed(tmp_path)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=cert)
    tls.load_cert_chain(cert, key)
    tls.verify_mode = ssl.CERT_REQUIRED
    with proxying(cluster_url, tls) as proxy:
        for files, message in [
            ({}, "secure connection.*verify failed"),
            ({"ca_file": tmp_path / "absent.pem"}, r"absent\.pem: No such file"),
            ({"ca_file": cert, "client_cert": key}, r"key\.pem: not plain PEM"),
            ({"ca_file": cert, "client_cert": cert, "client_key": key}, "There is no index"),
        ]:
            with pytest.raises(UnavailableError, match=message):
                connect(url=proxy.url, index="absent", **files).snapshot()
