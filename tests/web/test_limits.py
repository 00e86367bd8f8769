import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from prsearch.web.guards import limits
from tests.web.site import TOKEN, app_for, soup, words


@pytest.fixture
def stalling(kiln, monkeypatch):
    """An app with room for one request, and a route that takes until it is let go."""
    monkeypatch.setattr(limits, "MAX_IN_FLIGHT", 1)
    with app_for(kiln) as app:
        app.began, app.let_go, app.closed = (threading.Event() for _ in range(3))

        @app.get("/api/stall")
        def stall():
            app.began.set()
            app.let_go.wait()
            response = app.make_response("done")
            response.call_on_close(app.closed.set)
            return response

        yield app
        app.let_go.set()


def test_a_request_past_those_in_flight_is_refused_until_one_ends(stalling):
    with ThreadPoolExecutor() as pool:
        first = pool.submit(stalling.test_client().get, "/api/stall")
        stalling.began.wait()
        refused = stalling.test_client().get("/api/search")
        page = stalling.test_client().get("/?q=leak")
        with stalling.test_client().get(soup(page).select_one("[rel=stylesheet]")["href"]) as sheet:
            assert sheet.status_code == 200
        stalling.let_go.set()
    assert (page.status_code, "Content-Security-Policy" in page.headers) == (503, True)
    assert "busy" in words(soup(page).main)
    assert soup(page).select_one("#q")["value"] == "leak"
    assert (refused.status_code, "Retry-After" in refused.headers) == (503, True)
    assert "busy" in refused.json["error"]
    assert first.result().text == "done"
    assert stalling.test_client().get("/api/search").status_code == 200


def test_a_slow_request_is_refused_and_keeps_its_place(stalling, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REQUEST_SECONDS", 0.5)
    client = stalling.test_client()
    assert "no answer in" in client.get("/api/stall").json["error"]
    assert "busy" in client.get("/api/search").json["error"]


def test_an_answer_that_comes_too_late_is_closed(stalling, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REQUEST_SECONDS", 0.5)
    assert stalling.test_client().get("/api/stall").status_code == 503
    stalling.let_go.set()
    assert stalling.closed.wait(60)


def test_downloads_are_counted_until_they_are_closed(kiln):
    with app_for(kiln) as app:
        client = app.test_client()
        running = [client.get("/api/export") for _ in range(limits.MAX_DOWNLOADS)]
        refused = client.get("/api/export")
        assert (refused.status_code, refused.is_json) == (503, True)
        clicked = client.get("/api/export", headers={"Accept": "text/html,*/*;q=0.8"})
        assert "downloads are running" in words(soup(clicked).main)
        assert client.get("/api/search").status_code == 200
        for download in running:
            download.close()
        with client.get("/api/export") as download:
            assert download.status_code == 200


def test_a_large_body_is_refused(kiln, monkeypatch):
    monkeypatch.setenv("PRSEARCH_TOKEN", TOKEN)
    with app_for(kiln) as app:
        response = app.test_client().post("/signin", data={"token": "x" * limits.MAX_BODY_BYTES})
        assert response.status_code == 413
