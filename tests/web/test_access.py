import re

import pytest

from novikoff.errors import SetupError
from novikoff.server.api import free_address
from novikoff.settings import Settings
from tests.support.client import LI_HANG, ok, openapi_document, problem
from tests.support.embedded import embedded
from tests.support.service import free_port

DOCUMENT = openapi_document()


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    return f"sqlite:///{tmp_path_factory.mktemp('access')}/novikoff.db"


@pytest.fixture(scope="module")
def locked(url):
    with embedded(url, api_keys="first-key, second-key") as api:
        yield api


def test_only_probes_and_static_pages_are_open_and_the_document_says_so(locked):
    opened = []
    for path, operations in DOCUMENT["paths"].items():
        for method in operations.keys() - {"parameters"}:
            response = locked.request(method, re.sub(r"{\w+}", "0" * 28, path))
            if operations[method].get("security") == []:
                assert response.status_code == 200
                opened.append(path)
            else:
                assert response.status_code == 401, path
                assert response.headers["WWW-Authenticate"].startswith("Bearer")
    assert sorted(opened) == ["/healthz", "/readyz", "/v2/health/live", "/v2/health/ready"]
    assert DOCUMENT["components"]["securitySchemes"]["key"]["scheme"] == "bearer"
    for page in ("/docs", "/docs/swagger-ui.css", "/openapi.json"):
        assert locked.get(page).status_code == 200
    problem(locked.get("/healthz/more"), 401)
    problem(locked.post("/healthz"), 401)


@pytest.mark.parametrize("header", ["Bearer first-key", "bearer  second-key"])
def test_any_of_the_keys_opens_under_any_host_name(locked, header):
    headers = {"Authorization": header, "Host": "novikoff.example", "Origin": "https://a.example"}
    ok(locked.post("/v1/datasets", json=LI_HANG, headers=headers), 201)


@pytest.mark.parametrize(
    "header",
    [b"Bearer", b"Bearer first", b"Bearer first-key,", b"Basic first-key"],
)
def test_anything_else_is_refused(locked, header):
    problem(locked.get("/v1/runs", headers={"Authorization": header}), 401, "API key")


@pytest.mark.one_database
@pytest.mark.parametrize("host", ["localhost:9", "127.0.0.1", "[::1]:8000", "app.localhost"])
def test_without_a_key_the_names_of_this_machine_are_served(api, host):
    ok(api.get("/v1/runs", params={"limit": 1}, headers={"Host": host}))


@pytest.mark.one_database
@pytest.mark.parametrize("host", ["a.example", "localhost.a.example:80", "127.0.0.1.a.example"])
def test_without_a_key_a_foreign_host_name_is_refused(api, host):
    problem(api.get("/v1/runs", headers={"Host": host}), 403, "NOVIKOFF_API_KEYS")


@pytest.mark.one_database
@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://a.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_without_a_key_another_site_cannot_write(api, headers):
    problem(api.post("/v1/datasets", content="1,a\n2,b\n", headers=headers), 403, "another site")
    ok(api.get("/healthz", headers=headers))


@pytest.mark.one_database
def test_the_servers_own_pages_can_write(api, server):
    for headers in ({"Origin": server.url}, {"Sec-Fetch-Site": "same-origin"}):
        ok(api.post("/v1/datasets", json=LI_HANG, headers=headers), 201)


def test_open_access_takes_any_host_name_but_no_cross_site_write(url):
    with embedded(url, open_access="true") as api:
        ok(api.get("/v1/runs", headers={"Host": "novikoff.example"}))
        problem(api.start(LI_HANG, {"Origin": "https://a.example"}), 403)


def test_an_address_beyond_loopback_needs_a_key_or_the_opt_out():
    with pytest.raises(SetupError, match="NOVIKOFF_API_KEYS, or NOVIKOFF_OPEN_ACCESS"):
        free_address(Settings(), "0.0.0.0", free_port())
    for settings in (Settings(api_keys=("key",)), Settings(open_access=True)):
        assert free_address(settings, "0.0.0.0", free_port()) == "0.0.0.0"


@pytest.mark.one_database
def test_a_refusal_that_leaves_the_body_unread_ends_the_connection_openly(api):
    for _ in range(20):
        refused = api.post("/v1/nothing", json=LI_HANG)
        assert (refused.status_code, refused.headers["Connection"]) == (404, "close")
        assert "Connection" not in api.post("/v1/train", json={}).headers


def test_a_file_name_stays_text_and_reaches_no_header(api):
    name = "../../<b>=1+1; x.csv"
    response = api.post("/v1/datasets", files={"file": (name, "x,label\n1,a\n2,b\n")})
    run = api.train(ok(response, 201)["id"], name='a"\r\nSet-Cookie: b')
    export = api.get(f"/v1/runs/{run['id']}/trace", params={"format": "csv"})
    assert response.json()["name"] == name
    assert re.fullmatch(r"attachment; filename=[\w-]+\.csv", export.headers["Content-Disposition"])
