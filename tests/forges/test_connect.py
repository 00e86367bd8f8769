"""Where requests go, and with which token. An injected transport stands in for every host."""

import sys

import httpx
import pytest

from prsearch.config import HostConfig, SyncConfig
from prsearch.forges.address import parse_address
from prsearch.forges.connect import connect
from prsearch.forges.errors import ForgeError

REPOSITORY = {"id": 1, "full_name": "a/b"}


def describe(repo, *hosts, answer=lambda request: httpx.Response(200, json=REPOSITORY)):
    """The style of the forge, and the URL and credentials of the last request."""
    config, seen = SyncConfig(hosts=hosts), []
    transport = httpx.MockTransport(lambda request: seen.append(request) or answer(request))
    with connect(parse_address(repo, config), config, lambda *_: None, transport) as forge:
        forge.describe()
    return forge.style, str(seen[-1].url), seen[-1].headers.get("Authorization")


def test_github_com_takes_the_first_token_that_is_set(monkeypatch):
    url = "https://api.github.com/repos/a/b"
    assert describe("a/b") == ("github-rest", url, None)
    monkeypatch.setenv("GH_TOKEN", "")
    monkeypatch.setenv("GITHUB_TOKEN", "second\r\n")
    assert describe("a/b") == ("github-graphql", url, "token second")
    monkeypatch.setenv("GH_TOKEN", "first")
    assert describe("http://github.com/a/b") == ("github-graphql", url, "token first")


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for gh is a shell script")
@pytest.mark.parametrize(
    ("script", "sent"),
    [
        ('[ "$*" = "auth token --hostname github.com" ] && echo kept', "token kept"),
        ("exit 1", None),
    ],
)
def test_gh_is_asked_last(tmp_path, script, sent):
    gh = tmp_path / "bin" / "gh"
    gh.parent.mkdir()
    gh.write_text(f"#!/bin/sh\n{script}\n")
    gh.chmod(0o700)
    assert describe("a/b")[2] == sent


@pytest.mark.parametrize(
    ("host", "style", "api"),
    [
        (HostConfig("work.test", "github"), "github-rest", "https://work.test/api/v3"),
        (HostConfig("work.ghe.com"), "github-rest", "https://api.work.ghe.com"),
        (HostConfig("github.com.test", "forgejo"), "gitea", "https://github.com.test/api/v1"),
        (
            HostConfig("work.test", api="http://inner.test/api/v1/"),
            "gitea",
            "http://inner.test/api/v1",
        ),
    ],
)
def test_other_hosts_never_get_the_token_of_github_com(monkeypatch, host, style, api):
    monkeypatch.setenv("GH_TOKEN", "for-github-only")
    assert describe(f"{host.name}/a/b", host) == (style, f"{api}/repos/a/b", None)


@pytest.mark.parametrize(
    ("url", "token", "message"),
    [
        ("https://work.test/a/b", "", "WORK_TOKEN is empty"),
        ("https://work.test/a/b", "hush\nhush", "stray character"),
        ("http://work.test/a/b", "hush", "unencrypted"),
    ],
)
def test_a_token_that_cannot_be_sent(monkeypatch, url, token, message):
    monkeypatch.setenv("WORK_TOKEN", token)
    with pytest.raises(ForgeError, match=message) as failure:
        describe(url, HostConfig("work.test", token_env="WORK_TOKEN"), answer=pytest.fail)
    assert "hush" not in str(failure.value)


def refuse_connection(request):
    raise httpx.ConnectError("Connection refused")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (refuse_connection, "cannot reach work.test: Connection refused"),
        (lambda _: httpx.Response(404), "neither as GitHub nor as Gitea"),
        (lambda _: httpx.Response(200, text="<html>Sign in"), "neither as GitHub nor as Gitea"),
        (lambda _: httpx.Response(403), 'needs a token.*name = "work.test"'),
        (lambda _: httpx.Response(302, headers={"Location": "/again"}), "in a circle"),
        (lambda _: httpx.Response(302, headers={"Location": "http://work.test/"}), "never leaves"),
    ],
)
def test_a_host_that_is_no_forge(answer, message):
    with pytest.raises(ForgeError, match=message):
        describe("work.test/a/b", answer=answer)
