import csv
import io
import json
import socket
from contextlib import closing
from urllib.parse import parse_qsl
from xml.etree import ElementTree

import jsonschema
import pytest

from prsearch.config import Config, EngineConfig, SemanticConfig
from prsearch.web import create_app
from prsearch.web.context import service_of
from tests.web.site import PULLS, app_for, soup, words, write_index

ATOM = {"": "http://www.w3.org/2005/Atom"}


def numbers(response):
    return [hit["number"] for hit in response.json["hits"]]


def test_search_gives_hits_totals_and_facets(kiln_client):
    response = kiln_client.get("/api/search?q=shader+author:amy")
    assert numbers(response) == [1]
    assert response.json["total"] == 1
    assert response.json["facets"]["area"] == [{"value": "vulkan", "count": 1}]
    assert response.json["notices"] == []


def test_limit_and_offset_page_through_the_matches(kiln_client):
    response = kiln_client.get("/api/search?q=chore+sort:number-asc&limit=2&offset=58")
    assert numbers(response) == [158, 159]


def test_typing_takes_the_last_word_as_a_prefix(kiln_client):
    assert numbers(kiln_client.get("/api/search?q=alloca")) == []
    assert numbers(kiln_client.get("/api/search?q=alloca&typing=true")) == [4]


@pytest.mark.parametrize(
    ("address", "status", "named"),
    [
        ("/api/search?limit=101", 400, "limit"),
        ("/api/search?limit=-1", 400, "limit"),
        ("/api/search?limit=٣", 400, "limit"),
        ("/api/search?offset=" + "9" * 5000, 400, "offset"),
        ("/api/search?typing=maybe", 400, "typing"),
        ("/api/similar", 400, "text"),
        ("/api/similar?text=a&id=1", 400, "text"),
        ("/api/similar?id=777", 404, "777"),
        ("/api/pull", 400, "id"),
        ("/api/export?format=pdf", 400, "csv"),
        ("/api/export?format=csv&group_by=area", 400, "markdown"),
        ("/api/export?q=is:purple", 400, "purple"),
        ("/api/nothing", 404, "not found"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_wrong_call_is_refused_by_name(kiln_client, address, status, named):
    response = kiln_client.get(address)
    assert response.status_code == status
    assert named in response.json["error"]


def test_a_parameter_that_is_not_listed_is_ignored(kiln_client):
    with kiln_client.get("/api/export?q=number:1&format[0]=csv") as response:
        assert json.loads(response.data)["number"] == 1


def test_a_wrong_query_says_where(kiln_client):
    query = "leak created:someday"
    response = kiln_client.get("/api/search", query_string={"q": query})
    assert response.status_code == 400
    assert "someday" in query[slice(*response.json["span"])]


def test_similar_takes_a_text_or_a_pull_request_and_a_filter(kiln_client):
    by_text = kiln_client.get("/api/similar?text=the+allocator+has+a+leak+somewhere")
    assert (numbers(by_text)[0], by_text.json["mode"]) == (4, "lexical")
    assert numbers(kiln_client.get("/api/similar?text=allocator+leak&q=author:bo")) == [5]
    assert numbers(kiln_client.get("/api/similar?id=1"))[0] == 2


def test_completion_happens_at_the_cursor(kiln_client):
    (offer,) = kiln_client.get("/api/complete?q=area:vu+shader&cursor=7").json["completions"]
    assert (offer["query"], offer["count"]) == ("area:vulkan shader", 2)


def test_any_number_or_date_completes_as_an_order(kiln_client):
    offers = kiln_client.get("/api/complete?q=sort:add").json["completions"]
    assert [offer["label"] for offer in offers] == ["sort:additions", "sort:additions-asc"]


def test_downloads_hold_every_match(kiln_client):
    with kiln_client.get("/api/export") as response:
        assert len([json.loads(line) for line in response.data.splitlines()]) == len(PULLS)
        assert "Content-Length" not in response.headers  # it is streamed
    with kiln_client.get("/api/export?q=chore&format=csv") as response:
        assert len(list(csv.DictReader(io.StringIO(response.text)))) == 60
        assert response.headers["Content-Disposition"].endswith('"pull-requests.csv"')
    with kiln_client.get("/api/export?q=shader&format=markdown&group_by=area") as response:
        assert "vulkan" in response.text
        assert "https://github.com/acme/kiln/pull/1)" in response.text


def test_a_feed_has_the_newest_first_whatever_their_score(kiln_client):
    feed = ElementTree.fromstring(kiln_client.get("/feed.atom?q=shader+OR+leak").data)
    links = [link.get("href") for link in feed.findall("entry/link[@rel='alternate']", ATOM)]
    assert links == [f"http://localhost/pull/github.com/acme/kiln/{n}" for n in (2, 5, 4, 1)]


def test_the_address_bar_description_leads_to_a_search(kiln_client):
    description = ElementTree.fromstring(kiln_client.get("/opensearch.xml").data)
    assert description.find("{*}Url").get("template") == "http://localhost/?q={searchTerms}"


def test_openapi_describes_every_route_and_its_answers(kiln_app, kiln_client):
    document = kiln_client.get("/api/openapi.json").json
    rules = kiln_app.url_map.iter_rules()
    blueprints = ("api.", "downloads.", "releases_api.")
    routes = {rule.rule for rule in rules if rule.endpoint.startswith(blueprints)}
    assert set(document["paths"]) == routes - {"/api/openapi.json"}
    for address in (
        "/api/search?q=flamegraph+OR+hostile+OR+layout",
        "/api/search?q=is:purple",
        "/api/similar?id=1",
        "/api/pull?id=1",
        "/api/pull?id=777",
        "/api/complete?q=a",
        "/api/complete?q=author:",
        "/healthz",
    ):
        response = kiln_client.get(address)
        answers = document["paths"][address.partition("?")[0]]["get"]["responses"]
        schema = answers[str(response.status_code)]["content"]["application/json"]["schema"]
        jsonschema.validate(response.json, schema | {"components": document["components"]})


@pytest.mark.parametrize(
    ("route", "given"),
    [
        *(("similar", given) for given in ("", "id=", "id=1", "text=+", "text=a", "text=a&id=1")),
        *(("export", given) for given in ("", "format=csv", "group_by=area")),
        *(("export", f"format={kind}&group_by=area") for kind in ("jsonl", "markdown")),
    ],
)
def test_openapi_allows_just_the_parameters_that_go_together(kiln_client, route, given):
    operation = kiln_client.get("/api/openapi.json").json["paths"][f"/api/{route}"]["get"]
    (schema,) = [each["schema"] for each in operation["parameters"] if each.get("explode")]
    allowed = jsonschema.Draft202012Validator(schema).is_valid(dict(parse_qsl(given, True)))
    with kiln_client.get(f"/api/{route}?{given}") as response:
        assert response.status_code == (200 if allowed else 400)


def test_without_an_index_page_and_api_name_the_command_until_there_is_one(tmp_path):
    folder = tmp_path / "absent"
    with app_for(folder) as app:
        client = app.test_client()
        assert client.get("/api/search").status_code == client.get("/").status_code == 503
        assert "prsearch index" in client.get("/api/search").json["error"]
        assert "prsearch index" in words(soup(client.get("/")).main)
        assert client.get("/healthz").json == {"status": "ok"}
        assert not folder.exists()
        write_index(folder)
        assert client.get("/api/search").json["total"] == len(PULLS)


def test_a_cluster_out_of_reach_gives_503_and_health_does_not_say_why(tmp_path, caplog):
    pytest.importorskip("opensearchpy")
    with socket.socket() as deaf:  # bound, so that the port stays ours, but not listening
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        engine = EngineConfig("opensearch", f"http://{address}", "pulls", timeout_seconds=1)
        semantic = SemanticConfig(enabled=True)
        app = create_app(Config(index=tmp_path / "absent", engine=engine, semantic=semantic))
        with closing(service_of(app)):
            for path in ("/", "/pull/1", "/feed.atom", "/api/search", "/api/export"):
                response = app.test_client().get(path)
                assert (response.status_code, address in response.text) == (503, True)
            health = app.test_client().get("/healthz")
    assert (health.status_code, health.json) == (503, {"status": "unavailable"})
    assert "Embeddings are not offered" in caplog.text
    assert not list(tmp_path.iterdir())
