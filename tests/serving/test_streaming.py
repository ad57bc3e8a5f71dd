"""A large answer is made while it is sent, and is the one that its rows get a few at a time."""

import tracemalloc

import numpy as np
import pytest

from novikoff.server.app import create_app
from novikoff.serving import prediction
from tests.support.client import ok, problem
from tests.support.embedded import embedded
from tests.support.models import IRIS, NUMERIC_RUNS, SHIRT_ROWS, SHIRTS, named, numeric_run, saved

pytestmark = pytest.mark.one_database

NPY = {"Content-Type": "application/x-npy", "Accept": "application/x-npy"}
MANY_LABELS = {"features": [[n] for n in range(100)], "labels": [f"l{n}" for n in range(100)]}


@pytest.fixture
def local(server):
    with embedded(server.database_url) as api:
        yield api


def in_tiny_pieces(monkeypatch):
    for name, value in {"WHOLE_VALUES": 0, "_BATCH_VALUES": 2, "_PIECE_VALUES": 1}.items():
        monkeypatch.setattr(prediction, name, value)


def every_answer(api, run, name, rows):
    path, array = f"/v1/runs/{run['id']}/predict", np.array(rows, float)
    tensor = {"name": "features", "shape": array.shape, "datatype": "FP64", "data": rows}
    mixed = [{"name": "scores"}, {"name": "labels", "parameters": {"binary_data": True}}]
    return [
        api.post(path, json={"features": rows}),
        *(
            api.post(f"{path}?output={output}", content=saved(array), headers=NPY)
            for output in ("labels", "scores", "distances")
        ),
        *(
            api.post(f"/v2/models/{name}/infer", json={"inputs": [tensor]} | more)
            for more in ({}, {"parameters": {"binary_data_output": True}}, {"outputs": mixed})
        ),
    ]


@pytest.mark.parametrize("kind", NUMERIC_RUNS)
def test_a_streamed_answer_has_the_bytes_of_a_whole_one(api, local, monkeypatch, kind):
    run, rows = numeric_run(api, kind)
    name, rows = named(api, run), rows[:: len(rows) // 12 + 1]
    whole = every_answer(api, run, name, rows)
    in_tiny_pieces(monkeypatch)
    streamed = every_answer(local, run, name, rows)
    assert "Content-Length" not in streamed[0].headers
    for one, other in zip(whole, streamed, strict=True):
        assert (one.status_code, one.content) == (200, other.content)
        header = "Inference-Header-Content-Length"
        assert one.headers.get(header) == other.headers.get(header)


def test_categories_and_warnings_are_streamed_too(api, local, monkeypatch):
    run = api.train(api.upload(SHIRTS)["id"])
    whole = api.predict(run, SHIRT_ROWS)
    in_tiny_pieces(monkeypatch)
    assert local.predict(run, SHIRT_ROWS) == whole


def test_a_late_row_that_overflows_is_refused_before_the_answer_begins(api, local, monkeypatch):
    run = api.train(IRIS, max_epochs=5)
    in_tiny_pieces(monkeypatch)
    rows = [*IRIS["features"][:9], [1e308] * 4]
    problem(local.post(f"/v1/runs/{run['id']}/predict", json={"features": rows}), 422, "row 9")


def test_memory_does_not_grow_with_the_answer(api, local):
    run = api.train(MANY_LABELS, max_epochs=1)
    client, sizes, peaks = create_app(local.context).test_client(), [], []
    for count in (11_000, 44_000):
        tracemalloc.start()
        body = saved(np.ones((count, 1)))
        path = f"/v1/runs/{run['id']}/predict?output=scores"
        with client.post(path, data=body, headers=NPY) as response:
            sizes.append(sum(map(len, response.response)))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < (sizes[1] - sizes[0]) / 10


def test_a_real_server_streams_a_large_answer_whole(api):
    run = api.train(MANY_LABELS, max_epochs=1)
    rows = [[n % 100] for n in range(3000)]
    response = api.post(f"/v1/runs/{run['id']}/predict", json={"features": rows})
    assert response.headers["Transfer-Encoding"] == "chunked"
    few = api.predict(run, rows[:100])
    assert ok(response) == {name: 30 * values for name, values in few.items()}


def test_too_many_scores_are_refused(api, server):
    run = api.train(IRIS, max_epochs=1)
    with embedded(server.database_url, max_scores=5) as limited:
        refused = limited.post(f"/v1/runs/{run['id']}/predict", json={"features": [[1] * 4] * 2})
    problem(refused, 413, "NOVIKOFF_MAX_SCORES")
