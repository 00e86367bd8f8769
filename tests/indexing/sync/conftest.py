import pytest

from tests.forges.fixtures import github, no_outside_world
from tests.forges.github.server import TOKEN
from tests.indexing.sync.folder import Folder

__all__ = ["github", "no_outside_world"]


@pytest.fixture
def token(monkeypatch, no_outside_world):
    monkeypatch.setenv("GH_TOKEN", TOKEN)


@pytest.fixture
def folder(tmp_path, github):
    return Folder(tmp_path / "data", github)
