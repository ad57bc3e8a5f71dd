"""A prediction from a model in the cache is answered, guarded and counted like any request."""

import io
import json
import socket
import time
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

from novikoff.context import Context
from novikoff.limits import Limits
from novikoff.server.app import create_app
from novikoff.serving import caches, predicting
from novikoff.settings import Settings
from tests.support.client import LI_HANG, ok

JSON, NPY = "application/json", "application/x-npy"
ROWS = [[4, 4], [0, 1.5], [2, 1]]
BODY = json.dumps({"features": ROWS}).encode()
THREE_LABELS = {"features": [[3, 3], [4, -3], [-1, 1]], "labels": ["a", "bé", "c"]}


def saved(rows):
    file = io.BytesIO()
    np.save(file, np.array(rows))
    return file.getvalue()


@pytest.fixture(scope="module", params=["runs", "models"])
def path(request, server):
    is_named = request.param == "models"
    run = server.api.train(THREE_LABELS if is_named else LI_HANG)
    if is_named:
        ok(server.api.put("/v1/models/guarded.model", json={"run_id": run["id"]}))
    return f"/v1/{request.param}/{'guarded.model' if is_named else run['id']}/predict"


@pytest.fixture
def caller(server, path, monkeypatch):
    """Give a new application's `post`, whose caches start empty and do not expire."""
    monkeypatch.setattr(caches, "CACHE_SECONDS", 3600)
    monkeypatch.setattr(caches, "NAME_SECONDS", 3600)

    @contextmanager
    def calling(**settings):
        context = Context(Settings(database_url=server.database_url, **settings))
        app = create_app(context)

        def post(body=BODY, query="", method="POST", **headers):
            headers = {name.replace("_", "-"): value for name, value in headers.items()}
            headers = {"Content-Type": JSON, "X-Request-ID": "same"} | headers
            got = app.test_client().open(path + query, method=method, data=body, headers=headers)
            return got.status_code, sorted(got.headers), got.data

        post.context = context
        yield post
        post.context.database.engine.dispose()

    return calling


@pytest.mark.one_database
@pytest.mark.parametrize("accept", ["*/*", JSON, NPY])
@pytest.mark.parametrize(
    ("body", "kind"),
    [(BODY, JSON), (b'{"features": [{"x1": 1, "x0": 2}]}', JSON), (saved(ROWS), NPY)],
    ids=["by position", "by name", "array"],
)
def test_a_cached_model_gives_the_first_answer_again(caller, body, kind, accept):
    with caller() as post:
        first, second = (post(body, Content_Type=kind, Accept=accept) for _ in range(2))
    assert first[0] == 200
    assert second == first


UNUSUAL = {
    "step": {"body": b'{"features": [[1, 1]], "step": 1}'},
    "unknown field": {"body": b'{"features": [[1, 1]], "stop": 1}'},
    "null": {"body": b'{"features": null}'},
    "narrow": {"body": b'{"features": [[1]]}'},
    "overflow": {"body": b'{"features": [[1e308, 1e308], [1e308, -1e308]]}'},
    "cut": {"body": BODY[:-1]},
    "empty": {"body": b""},
    "mark": {"body": b"\xef\xbb\xbf" + BODY},
    "records": {"body": b'[{"x0": 1, "x1": 2}]'},
    "array as JSON": {"body": saved(ROWS)},
    "cut array": {"body": saved(ROWS)[:-1], "Content_Type": NPY},
    "NaN": {"body": saved([[np.nan, 1]]), "Content_Type": NPY},
    "compressed": {"body": saved(ROWS), "Content_Type": NPY, "Content_Encoding": "gzip"},
    "query": {"query": "?step=0"},
    "upgrade": {"Connection": "Upgrade", "Upgrade": "websocket"},
    "method": {"method": "PUT"},
    "preference": {"Accept": f"{JSON};q=0.5, {NPY}"},
    "foreign host": {"Host": "example.com"},
    "foreign page": {"Origin": "http://example.com"},
}


@pytest.mark.one_database
@pytest.mark.parametrize("request_", UNUSUAL.values(), ids=UNUSUAL)
def test_an_unusual_request_is_answered_alike_from_the_cache(caller, request_):
    with caller() as post:
        cold = post(**request_)
        assert [post()[0] for _ in range(2)] == [200, 200]
        assert post(**request_) == cold


def test_the_key_and_the_limits_hold(caller):
    key = {"Authorization": "Bearer " + "k" * 32}
    limits = replace(Limits(), body_bytes=len(BODY), cells=6)
    with caller(api_keys=("k" * 32,), limits=limits) as post:
        assert [post(**key)[0] for _ in range(2)] == [200, 200]
        assert post()[0] == post(Authorization="Bearer wrong")[0] == 401
        assert post(BODY + b" ", **key)[0] == 413
        assert b"NOVIKOFF_MAX_CELLS" in post(b'{"features":[[1,1],[1,1],[1,1],[1,1]]}', **key)[2]


def test_each_prediction_is_counted_once(caller):
    with caller() as post:
        assert [post()[0] for _ in range(3)] == [200] * 3
        amounts = post.context.tally._amounts
    assert [count for (name, _), count in amounts.items() if name == "requests"] == [3]


@contextmanager
def begun(server, path, body):
    """Send all of a request but its last byte. Give a function that sends that, and reads."""
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {JSON}\r\n"
    head += f"Content-Length: {len(body)}\r\nConnection: close\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.api.base_url.port)) as connection:
        for piece in (head.encode() + body[:5], body[5:-1]):
            connection.sendall(piece)
            time.sleep(0.05)

        def finish():
            connection.sendall(body[-1:])
            return json.loads(connection.makefile("rb").read().partition(b"\r\n\r\n")[2])

        yield finish


def test_a_body_that_comes_in_pieces_is_read_whole(server, path):
    expected = ok(server.api.post(path, json={"features": ROWS}))
    with begun(server, path, BODY) as finish:
        assert finish() == expected


def test_a_run_deleted_while_the_body_comes_is_gone(server):
    run = f"/v1/runs/{server.api.train(LI_HANG)['id']}"
    ok(server.api.post(f"{run}/predict", json={"features": ROWS}))
    with begun(server, f"{run}/predict", BODY) as finish:
        assert server.api.delete(run).status_code == 204
        assert finish()["status"] == 404


def test_a_request_is_timed_from_its_start_also_if_it_is_refused(caller, monkeypatch):
    now, decode = [1.0], predicting.decode_object

    def slowly(body):
        now[0] += 7
        return decode(body)

    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    monkeypatch.setattr(predicting, "decode_object", slowly)
    with caller() as post:
        assert [post(body)[0] for body in (BODY, BODY, BODY[:-1])] == [200, 200, 400]
        amounts = post.context.tally._amounts
    assert [total for (name, _), total in amounts.items() if name == "request_seconds"] == [21]
