import numpy as np
import onnx
import pytest

from tests.support.models import NUMERIC_RUNS, SHIRT_ROWS, SHIRTS, as_typed, numeric_run
from tests.support.orders import as_csv, orders

pytestmark = [pytest.mark.clients, pytest.mark.one_database]


def check(api, run, rows, **inputs):
    import onnxruntime

    response = api.get(f"/v1/runs/{run['id']}/export", params={"format": "onnx"})
    assert response.status_code == 200, response.text
    onnx.checker.check_model(response.content, full_check=True)
    session = onnxruntime.InferenceSession(response.content, providers=["CPUExecutionProvider"])
    labels, scores, *chances = session.run(None, inputs or {"features": np.array(rows, float)})
    expected = api.predict(run, rows)
    assert len(chances) == ("probabilities" in expected)
    for ours in chances:
        np.testing.assert_allclose(ours, expected["probabilities"], rtol=0, atol=1e-9)
    assert labels.tolist() == as_typed(expected["labels"], run)
    # Single precision anywhere would be off by 1e-8.
    slack = 1e-12 * np.abs(expected["scores"]).max()
    np.testing.assert_allclose(scores, expected["scores"], rtol=0, atol=slack)


@pytest.mark.parametrize("kind", NUMERIC_RUNS)
def test_it_gives_our_labels_and_scores(api, kind):
    check(api, *numeric_run(api, kind))


def test_it_fills_gaps_with_the_training_means(api):
    run = api.train(api.upload(b"a,b,label\n1,2,x\n?,3,y\n3,5,y\n0,1,x\n")["id"], standardize=True)
    check(api, run, [[None, 2], [4, None], [0, 0]])


@pytest.mark.parametrize("spelling", ["%Y-%m-%d %H:%M", "2021-03-01"])
def test_it_takes_dates_as_seconds(api, spelling):
    content = as_csv(orders(spelling=spelling), ["amount", "placed", "late"])
    run = api.train(api.upload(content)["id"], use=["placed"], max_epochs=20)
    rows = [[1, one] for one in [None, *range(10**9, 19 * 10**8, 10**7 + 1)]]
    cells = np.array(rows, float)
    check(api, run, rows, features=cells[:, :1], dates=cells[:, 1:])


def test_a_sparse_run_takes_dense_rows(api):
    dataset = api.upload(b"1 1:3 3:2\n-1 2:1\n1 1:1\n")["id"]
    for params in ({}, {"algorithm": "dual", "kernel": {"type": "rbf"}}):
        check(api, api.train(dataset, **params), [[3, 0, 2], [0, 1, 0]])


def test_the_first_classifier_wins_a_tie(api):
    run = api.train({"features": np.eye(3).tolist(), "labels": ["a", "b", "c"]}, fit_bias=False)
    check(api, run, [[0, 0, 0], [0, 1, 1]])


def test_an_rbf_kernel_stays_right_on_rows_that_lie_far_apart(api):
    rows = [[origin + x, y] for origin in (0, 1e8 + 0.3) for x in (0, 1) for y in (0, 1)]
    dataset = {"features": rows, "labels": [0, 1, 1, 0] * 2}
    check(api, api.train(dataset, algorithm="dual", kernel={"type": "rbf"}), rows)


@pytest.mark.parametrize("more", [{}, {"kernel": {"type": "rbf"}, "landmarks": 4}])
def test_it_takes_categories_as_strings_beside_the_numbers(api, more):
    run = api.train(api.upload(SHIRTS)["id"], standardize=True, **more)
    features = np.array([[size] for size, _ in SHIRT_ROWS], float)
    categories = np.array([[colour or ""] for _, colour in SHIRT_ROWS], object)
    check(api, run, SHIRT_ROWS, features=features, categories=categories)


def test_a_run_on_categories_alone_has_no_other_input(api):
    rows = [["a", "x"], ["b", "x"], ["a", "y"], ["c", "y"]]
    run = api.train({"features": rows, "labels": [0, 1, 0, 1]})
    check(api, run, [*rows, ["new", "x"]], categories=np.array([*rows, ["new", "x"]], object))
