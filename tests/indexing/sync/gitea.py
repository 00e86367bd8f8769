"""A real Gitea on loopback, with SQLite."""

import os
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx

from tests.tools import free_port

PASSWORD = "a-password-for-tests"
_SETTINGS = """
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[api]
MAX_RESPONSE_ITEMS = 2
DEFAULT_PAGING_NUM = 2
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
LEVEL = Error
"""


def eventually(check, seconds=120):
    """What `check` returns, once that is true."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


@contextmanager
def running_gitea(program, folder):
    """Yields its host, and a function that signs up a `User`."""
    port, settings = free_port(), folder / "app.ini"
    settings.write_text(_SETTINGS.format(port=port))
    command = [program, "--work-path", folder, "--config", settings]
    environment = {**os.environ, "HOME": str(folder)}
    http = httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", trust_env=False, timeout=120)

    def is_up():
        assert server.poll() is None
        with suppress(httpx.TransportError):
            return http.get("/version").is_success

    def sign_up(name):
        account = ["--username", name, "--password", PASSWORD, "--email", f"{name}@kiln.invalid"]
        options = ["--must-change-password=false", "--access-token"]
        create = [*command, "admin", "user", "create", *account, *options]
        printed = subprocess.run(
            create, env=environment, capture_output=True, text=True, check=True
        )
        return User(http, folder, printed.stdout.split("created... ")[1].split()[0])

    with http, subprocess.Popen([*command, "web"], env=environment) as server:
        try:
            eventually(is_up)
            yield f"127.0.0.1:{port}", sign_up
        finally:
            server.kill()


class User:
    def __init__(self, http, folder, token):
        self.token = token
        self._http = http
        self._folder = folder

    def make_private_repository(self, name):
        """Without the hooks that only check a push, since each starts Gitea's program anew."""
        self("POST", "/user/repos", name=name, auto_init=True, default_branch="main", private=True)
        for hook in ("pre-receive", "update"):
            (file,) = self._folder.glob(f"data/gitea-repositories/*/{name}.git/hooks/{hook}")
            file.unlink()

    def reading_token(self, name):
        """With the scopes that the manual asks for."""
        body = {"name": "sync", "scopes": ["read:repository", "read:issue"]}
        return self._http.post(f"/users/{name}/tokens", json=body, auth=(name, PASSWORD)).json()[
            "sha1"
        ]

    def attempt(self, method, path, **body):
        headers = {"Authorization": f"token {self.token}"}
        return self._http.request(method, path, json=body, headers=headers)

    def __call__(self, method, path, **body):
        response = self.attempt(method, path, **body)
        assert response.is_success, response.text
        return response.json() if response.content else None
