"""Real OpenSearch nodes on loopback, in a temporary folder.

    python -m tests.engines.cluster -- COMMAND...

runs a command beside one node. $PRSEARCH_CLUSTER_CONFIG then names a config.toml for it, and the
fixtures use that node instead of starting their own. A test module gets the fixtures by naming
this one in `pytest_plugins`, and may import it as well (PYTEST_DONT_REWRITE).
"""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from prsearch.config import Config, EngineConfig
from prsearch.engines import open_engine
from tests.tools import free_port, missing, program

CONFIG_VARIABLE = "PRSEARCH_CLUSTER_CONFIG"
SHARDS = 3
START_SECONDS = 300
IS_ROOT = os.name == "posix" and os.geteuid() == 0
NOBODY = 65534  # OpenSearch does not run as root
# Tests are over before Java's optimising compiler would pay for itself.
SHORT_LIVED = ("-XX:TieredStopAtLevel=1",)
# What conda-forge's Java loads from outside its own folder.
JAVA_LIBRARIES = ("libz.so*", "libz.*dylib", "libstdc++.so*", "libgcc_s.so*", "libc++.*dylib")


class Node:
    def __init__(self, programs, folder):
        self.name = folder.name
        self.url = f"http://127.0.0.1:{free_port()}"
        self.address = f"127.0.0.1:{free_port()}"
        self._home = programs / "libexec/opensearch"
        self._java = programs / "lib/jvm"
        self._folder = folder
        self._process = None

    def configure(self, nodes, java_options):
        settings = {
            "cluster.name": self._folder.parent.name,
            "node.name": self.name,
            "network.host": "127.0.0.1",
            "http.port": self.url.rpartition(":")[2],
            "transport.port": self.address.rpartition(":")[2],
            "discovery.seed_hosts": [node.address for node in nodes],
            "cluster.initial_cluster_manager_nodes": [node.name for node in nodes],
            "path.data": str(self._folder / "data"),
            "path.logs": str(self._folder / "logs"),
            # A developer's disk is often fuller than a server's may be.
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        config = self._folder / "config"
        shutil.copytree(self._home / "config", config)
        (config / "opensearch.yml").write_text(json.dumps(settings))
        options = (config / "jvm.options").read_text().splitlines()
        # These write below the program's own folder.
        options = [line for line in options if "logs/" not in line and "HeapDump" not in line]
        (config / "jvm.options").write_text("\n".join([*options, *java_options]))
        (self._folder / "tmp").mkdir()
        if IS_ROOT:
            for path in [self._folder, *self._folder.rglob("*")]:
                os.chown(path, NOBODY, NOBODY)

    def start(self):
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": str(self._java),
            "OPENSEARCH_PATH_CONF": str(self._folder / "config"),
            "OPENSEARCH_TMPDIR": str(self._folder / "tmp"),
        }
        account = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if IS_ROOT else {}
        with (self._folder / "output.log").open("ab") as log:
            self._process = subprocess.Popen(
                [self._home / "bin/opensearch"],
                cwd=self._folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **account,
            )

    def wait(self, **health):
        """Until the cluster's health, as this node sees it, meets the conditions."""
        deadline = time.monotonic() + START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if ask(self.url, "GET", "/_cluster/health", params=health).is_success:
                    return
            time.sleep(0.25)
        output = (self._folder / "output.log").read_text(errors="replace")
        raise RuntimeError(f"OpenSearch did not get ready:\n{output[-4000:]}")

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()


def ask(url, method, path, **options):
    # The nodes speak plain HTTP, and loading certificates for each request is slow.
    return httpx.request(method, url + path, timeout=120, trust_env=False, verify=False, **options)


@contextmanager
def running(count=1, java_options=SHORT_LIVED):
    """The nodes of one cluster, once all have joined it."""
    with ExitStack() as stack:
        # Root's own temporary folder may be closed to the account that the nodes run under.
        scratch = tempfile.TemporaryDirectory(prefix="prsearch-", dir="/tmp" if IS_ROOT else None)
        folder = Path(stack.enter_context(scratch))
        folder.chmod(0o755)
        programs = _install(folder / "programs")
        nodes = [Node(programs, folder / f"node-{number}") for number in range(1, count + 1)]
        for node in nodes:
            node.configure(nodes, java_options)
            stack.callback(node.kill)
            node.start()
        for node in nodes:
            node.wait(wait_for_nodes=count)
        yield nodes


def write_config(file, nodes):
    urls = json.dumps([node.url for node in nodes])
    replicas = min(1, len(nodes) - 1)
    file.write_text(
        f'[engine]\nname = "opensearch"\nurl = {urls}\nshards = {SHARDS}\nreplicas = {replicas}\n'
    )
    return file


@pytest.fixture(scope="session")
def cluster_url():
    if config := os.environ.get(CONFIG_VARIABLE):
        yield tomllib.loads(Path(config).read_text())["engine"]["url"][0]
    else:
        with running() as (node,):
            yield node.url


@pytest.fixture
def configure(cluster_url, tmp_path):
    """Makes the configuration of a data folder on the cluster. Its indexes go after the test."""

    def configure(folder="data", **settings):
        settings = {"url": cluster_url, "shards": SHARDS, "replicas": 0} | settings
        return Config(index=tmp_path / folder, engine=EngineConfig("opensearch", **settings))

    yield configure
    for file in tmp_path.glob("*/opensearch-id"):
        for index in indexes(cluster_url, file.parent):
            ask(cluster_url, "DELETE", f"/{index}")


@pytest.fixture
def connect(configure):
    """Opens engines, by the arguments of `configure`."""
    with ExitStack() as stack:
        yield lambda *args, **settings: stack.enter_context(
            closing(open_engine(configure(*args, **settings)))
        )


@pytest.fixture
def impatient(monkeypatch):
    """For a failure that lasts: a request is still tried again, but without the pauses."""
    monkeypatch.setattr("prsearch.engines.opensearch.connection.attempts", lambda _: range(3))


def indexes(url, folder):
    """The names of those that a data folder has made."""
    mark = (folder / "opensearch-id").read_text().strip()
    return [index for index in ask(url, "GET", "/_alias").json() if f".{mark}." in index]


def _install(target):
    """Mirror the programs where any account can read them, even if the checkout is private."""
    home = Path(program("opensearch")).resolve().parent.parent
    prefix = next((p for p in [home, *home.parents] if (p / "libexec/opensearch").is_dir()), None)
    if prefix is None:
        missing("conda-forge's opensearch")
    for part in ("libexec/opensearch", "lib/jvm"):
        shutil.copytree(
            prefix / part, target / part, copy_function=_share, ignore_dangling_symlinks=True
        )
    for pattern in JAVA_LIBRARIES:
        for library in (prefix / "lib").glob(pattern):
            _share(library, target / "lib" / library.name)
    (target / "libexec/opensearch/plugins").mkdir(exist_ok=True)
    for folder, _, _ in os.walk(target):
        Path(folder).chmod(0o755)
    return target


def _share(source, target):
    source = Path(source).resolve()
    if source.stat().st_mode & stat.S_IROTH:
        with suppress(OSError):  # another file system
            return os.link(source, target)
    shutil.copyfile(source, target)
    return Path(target).chmod(0o755)


def main(command):
    if not command:
        return __doc__
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the node is stopped too
    with running() as nodes, tempfile.TemporaryDirectory() as folder:
        config = write_config(Path(folder, "config.toml"), nodes)
        return subprocess.call(command, env=os.environ | {CONFIG_VARIABLE: str(config)})


if __name__ == "__main__":
    sys.exit(main(sys.argv[2:] if sys.argv[1:2] == ["--"] else sys.argv[1:]))
