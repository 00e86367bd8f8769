"""Fixtures for every test that syncs."""

import os

import pytest

from tests.forges.github.official import Operation, graphql_schema
from tests.forges.github.server import GitHub


@pytest.fixture(autouse=True)
def no_outside_world(monkeypatch, tmp_path):
    """No test may find the developer's token, their gh, or a proxy."""
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name in ("GH_TOKEN", "GITHUB_TOKEN"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


@pytest.fixture
def github():
    graphql_schema(), Operation("/meta")  # skips here, and not in the server's thread
    with GitHub() as server:
        yield server
