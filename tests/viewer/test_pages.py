import pytest

from tests.support.client import problem

pytestmark = pytest.mark.one_database


@pytest.fixture
def api(server):
    """With no browser to serve, the server of the other tests will do."""
    return server.api


@pytest.mark.parametrize("path", ["/", "/viewer/index.html"])
def test_the_page_may_use_nothing_inline_and_no_other_server(api, path):
    policy = api.get(path).headers["Content-Security-Policy"]
    sources = {name: rest for name, *rest in map(str.split, policy.split(";"))}
    assert sources["default-src"] == sources["frame-ancestors"] == ["'none'"]
    assert sources["script-src"] == sources["connect-src"] == ["'self'"]
    assert "unsafe" not in policy


def test_a_file_is_compressed_for_those_who_take_that(api):
    packed = api.get("/viewer/dom.js", headers={"Accept-Encoding": "gzip"})
    plain = api.get("/viewer/dom.js", headers={"Accept-Encoding": "identity"})
    assert packed.headers["Content-Type"] == "text/javascript; charset=utf-8"
    assert packed.content == plain.content
    assert packed.num_bytes_downloaded < plain.num_bytes_downloaded / 2


def test_a_file_that_the_browser_has_is_not_sent_again(api):
    tag = api.get("/viewer/main.js").headers["ETag"]
    assert api.get("/viewer/main.js", headers={"If-None-Match": tag}).status_code == 304
    assert api.get("/viewer/dom.js", headers={"If-None-Match": tag}).status_code == 200


@pytest.mark.parametrize("name", ["none.js", "run", "..%2Fpages.py"])
def test_only_the_page_s_own_files_are_served(api, name):
    problem(api.get(f"/viewer/{name}"), 404)
