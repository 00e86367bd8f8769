import pytest

from tests.web.site import app_for, write_index


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("PRSEARCH_TOKEN", raising=False)


@pytest.fixture(scope="session")
def kiln(tmp_path_factory):
    return write_index(tmp_path_factory.mktemp("kiln"))


@pytest.fixture(scope="session")
def kiln_app(kiln):
    with app_for(kiln, token_env="PRSEARCH_TEST_UNSET") as app:
        yield app


@pytest.fixture
def kiln_client(kiln_app):
    return kiln_app.test_client()
