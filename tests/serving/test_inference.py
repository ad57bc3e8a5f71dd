import json

import numpy as np
import pytest

from tests.support.client import LI_HANG, ok
from tests.support.embedded import embedded
from tests.support.models import SHIRT_ROWS, SHIRTS, named, point

LENGTH = "Inference-Header-Content-Length"
TENSOR = {"name": "features", "shape": [2, 2], "datatype": "FP64", "data": [4, 4, 0, 1]}


@pytest.fixture(scope="module")
def name(server):
    return named(server.api, server.api.train(LI_HANG))


def infer(api, name, more=None, /, **changes):
    return api.post(f"/v2/models/{name}/infer", json={"inputs": [TENSOR | changes]} | (more or {}))


def error(response, status, *words):
    assert (response.status_code, list(response.json())) == (status, ["error"]), response.text
    assert response.headers["Content-Type"] == "application/json"
    assert all(word in response.json()["error"] for word in words), response.text


def test_health_says_live_and_ready(api, name):
    assert ok(api.get("/v2/health/live")) == {"live": True}
    assert ok(api.get("/v2/health/ready")) == {"ready": True}
    assert ok(api.get(f"/v2/models/{name}/ready")) == {"name": name, "ready": True}


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("labels", "datatype"),
    [
        (["yes", "no"], "BYTES"),
        ([1, -1], "INT64"),
        ([1.5, 0], "FP64"),
        ([True, False], "BOOL"),
    ],
)
def test_labels_keep_their_kind(api, labels, datatype):
    name = named(api, api.train(LI_HANG | {"labels": [labels[0], *labels]}))
    assert ok(infer(api, name, {"id": "7", "model_name": name, "parameters": None})) == {
        "model_name": name,
        "model_version": "1",
        "id": "7",
        "outputs": [
            {"name": "labels", "datatype": datatype, "shape": [2], "data": labels},
            {"name": "scores", "datatype": "FP64", "shape": [2, 1], "data": [5, -2]},
        ],
    }
    assert ok(api.get(f"/v2/models/{name}"))["outputs"][0]["datatype"] == datatype


@pytest.mark.one_database
@pytest.mark.parametrize("datatype", ["FP16", "FP32", "FP64", "INT8", "INT32", "INT64", "UINT16"])
@pytest.mark.parametrize("data", [[4, 4, 0, 1], [[4, 4], [0, 1]]])
def test_numbers_of_any_type_may_be_flat_or_nested(api, name, datatype, data):
    reply = infer(api, name, {"outputs": [{"name": "scores"}]}, datatype=datatype, data=data)
    assert [output["data"] for output in ok(reply)["outputs"]] == [[5, -2]]


@pytest.mark.one_database
def test_a_model_with_categories_takes_text(api):
    run = api.train(api.upload(SHIRTS)["id"])
    name = named(api, run)
    assert ok(api.get(f"/v2/models/{name}"))["inputs"][0]["datatype"] == "BYTES"
    texts = [["" if cell is None else str(cell) for cell in row] for row in SHIRT_ROWS]
    reply = ok(infer(api, name, shape=[5, 2], datatype="BYTES", data=texts))
    assert reply["outputs"][1]["data"] == np.ravel(api.predict(run, SHIRT_ROWS)["scores"]).tolist()
    error(infer(api, name), 400, '"colour"', "as text")


def test_each_version_answers_with_its_own_run(api):
    name = named(api, api.train(LI_HANG))
    point(api, name, api.train(LI_HANG, learning_rate=2))
    assert ok(api.get(f"/v2/models/{name}/versions/1"))["versions"] == ["1", "2"]
    assert ok(infer(api, f"{name}/versions/1"))["outputs"][1]["data"] == [5, -2]
    assert ok(infer(api, name))["outputs"][1]["data"] == [10, -4]
    for version in ("3", "0", "latest", "9" * 30):
        error(api.get(f"/v2/models/{name}/versions/{version}/ready"), 404, "no version")


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"name": "input-0"}, 'called "features"'),
        ({"shape": [4]}, "[rows, 2]"),
        ({"shape": [0, 2], "data": []}, "at least one row"),
        ({"shape": [3, 2]}, "6 elements, but 4"),
        ({"shape": [-1, 2]}, "shape[0]"),
        ({"datatype": "BF16"}, "FP32"),
        ({"data": [[4], [4, 0, 1]]}, "row 0 has 1"),
        ({"data": [4, "4", 0, 1]}, 'element 1 is the text "4"'),
        ({"data": [4, [4], 0, 1]}, "element 1 is an array"),
        ({"data": [[4, 4], [None, 1]]}, "Row 1, column 0 of features is missing"),
        ({"data": [4, 4, 0, 10**400]}, "inputs[0].data"),
        ({"data": 4}, "must be an array"),
        ({"data": None}, "either `data`"),
        ({"data": [1e308] * 4}, "overflows"),
        ({"datatype": "INT64", "data": [4, 4, 0.5, 1]}, "no INT64"),
        ({"datatype": "UINT8", "data": [4, 4, -1, 1]}, "element 2 is -1"),
        ({"datatype": "FP32", "data": [4, 4, 1e39, 1]}, "no FP32"),
        ({"datatype": "BYTES", "data": ["4", "4", "x", "1"]}, "Row 1, column 0"),
        ({"contents": {}}, "Unknown field"),
    ],
)
def test_a_bad_tensor_is_refused_with_its_fault(api, name, changes, words):
    error(infer(api, name, **changes), 400, words)


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"inputs": []}, "one tensor"),
        ({"inputs": {}}, "array of objects"),
        ({"inputs": [1]}, "object"),
        ({"inputs": None}, "inputs"),
        ({"outputs": [{"name": "odds"}]}, "labels, scores"),
        ({"outputs": [{"name": "scores", "parameters": {"classification": 1}}]}, "classification"),
    ],
)
def test_a_bad_request_is_refused_with_its_fault(api, name, more, words):
    error(infer(api, name, more), 400, words)


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("datatype", "size", "data", "words"),
    [
        ("FP64", 32, bytes(31), "31 bytes follow"),
        ("FP32", 32, bytes(32), "calls for 16 bytes"),
        ("FP64", 32, np.array([1, np.nan, 1, 1]).tobytes(), "Row 0, column 1"),
        ("BYTES", 5, b"\x09\0\0\0a", "past the end"),
        ("BYTES", 5, b"\x01\0\0\0\xff", "not UTF-8"),
    ],
)
def test_bad_binary_data_is_refused_with_its_fault(api, name, datatype, size, data, words):
    tensor = TENSOR | {"datatype": datatype, "data": None, "parameters": {"binary_data_size": size}}
    head = json.dumps({"inputs": [tensor]}).encode()
    path = f"/v2/models/{name}/infer"
    error(api.post(path, content=head + data, headers={LENGTH: str(len(head))}), 400, words)


@pytest.mark.one_database
def test_every_error_has_the_protocols_form(server, api, name):
    path = f"/v2/models/{name}/infer"
    error(infer(api, "nothing"), 404, "no model")
    error(api.get("/v2/nothing"), 404, "no route")
    error(api.get(path), 405, "POST")
    error(api.post(path, content=b"{"), 400, "JSON")
    error(api.post(path, content=b"{}", headers={LENGTH: "3"}), 400, LENGTH)
    error(api.post(path, content=b"{}", headers={"Content-Encoding": "gzip"}), 415, "uncompressed")
    with embedded(server.database_url, api_keys="key") as locked:
        error(infer(locked, name), 401, "API key")
        error(locked.get("/v2"), 401, "API key")
