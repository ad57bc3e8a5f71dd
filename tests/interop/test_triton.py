import numpy as np
import pytest

from tests.support.models import SHIRT_ROWS, SHIRTS, as_typed, named, numeric_run, point

pytestmark = [pytest.mark.clients, pytest.mark.one_database]


@pytest.fixture
def http():
    import tritonclient.http

    return tritonclient.http


@pytest.fixture
def triton(http, server):
    with http.InferenceServerClient(f"127.0.0.1:{server.port}") as client:
        yield client


def features(http, array, datatype, binary=True):
    return [
        http.InferInput("features", list(array.shape), datatype).set_data_from_numpy(array, binary)
    ]


def labels(result):
    return [x.decode() if isinstance(x, bytes) else x for x in result.as_numpy("labels").tolist()]


def test_it_reads_health_and_metadata(api, triton):
    name = named(api, numeric_run(api, "several labels")[0])
    assert (triton.is_server_live(), triton.is_server_ready()) == (True, True)
    assert (triton.is_model_ready(name, "1"), triton.is_model_ready("nothing")) == (True, False)
    assert triton.get_server_metadata()["extensions"] == ["binary_tensor_data"]
    assert triton.get_model_metadata(name) == {
        "name": name,
        "versions": ["1"],
        "platform": "novikoff",
        "inputs": [{"name": "features", "datatype": "FP64", "shape": [-1, 4]}],
        "outputs": [
            {"name": "labels", "datatype": "BYTES", "shape": [-1]},
            {"name": "scores", "datatype": "FP64", "shape": [-1, 3]},
        ],
        "columns": [{"name": f"x{column}", "categories": None} for column in range(4)],
        "labels": ["setosa", "virginica", "vérsicolor"],
    }


@pytest.mark.parametrize(
    "kind", ["binary", "several labels", "booleans", "one feature", "against the rest"]
)
def test_it_infers_our_labels_in_binary_in_json_and_mixed(api, http, triton, kind):
    run, rows = numeric_run(api, kind)
    name = named(api, run)
    for dtype, datatype, binary in (
        ("f8", "FP64", True),
        ("f8", "FP64", False),
        ("f4", "FP32", True),
    ):
        array = np.array(rows, dtype)
        expected = api.predict(run, array.tolist())
        in_json = [http.InferRequestedOutput(one, False) for one in ("labels", "scores")]
        for outputs in (None, in_json, [in_json[1], http.InferRequestedOutput("labels")]):
            result = triton.infer(name, features(http, array, datatype, binary), outputs=outputs)
            assert labels(result) == as_typed(expected["labels"], run)
            assert result.as_numpy("scores").tolist() == expected["scores"]


def test_it_sends_text_to_an_earlier_version_and_shows_our_errors(api, http, triton):
    run = api.train(api.upload(SHIRTS)["id"])
    name = named(api, run)
    point(api, name, numeric_run(api, "binary")[0], force=True)
    texts = np.array([["" if x is None else str(x) for x in row] for row in SHIRT_ROWS], object)
    result = triton.infer(name, features(http, texts, "BYTES"), model_version="1")
    assert labels(result) == api.predict(run, SHIRT_ROWS)["labels"]
    with pytest.raises(http.InferenceServerException, match="trained on 30 features"):
        triton.infer(name, features(http, texts, "BYTES"))
