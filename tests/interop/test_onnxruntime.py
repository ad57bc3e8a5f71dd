import unicodedata

import numpy as np
import onnx
import pytest

from novikoff.ingest.cell_text import MISSING_MARKS
from tests.support import planted
from tests.support.curved import CURVED_RUNS, curved_run
from tests.support.models import NUMERIC_RUNS, SHIRT_ROWS, SHIRTS, as_typed, numeric_run
from tests.support.orders import as_csv, orders
from tests.support.planted import CURVES

pytestmark = [pytest.mark.clients, pytest.mark.one_database]


def session_of(api, run):
    import onnxruntime

    response = api.get(f"/v1/runs/{run['id']}/export", params={"format": "onnx"})
    assert response.status_code == 200, response.text
    onnx.checker.check_model(response.content, full_check=True)
    return onnxruntime.InferenceSession(response.content, providers=["CPUExecutionProvider"])


def as_inputs(rows):
    """A column that holds a string is one of categories."""
    cells = np.array(rows, object)
    is_coded = np.array([any(isinstance(cell, str) for cell in column) for column in cells.T])
    categories = np.where(np.equal(cells, None), "", cells)[:, is_coded]
    inputs = {"features": cells[:, ~is_coded].astype(float), "categories": categories}
    return {name: one for name, one in inputs.items() if one.size}


def check(api, run, rows, **inputs):
    labels, scores, *chances = session_of(api, run).run(None, inputs or as_inputs(rows))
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


@pytest.mark.parametrize("kind", CURVED_RUNS)
def test_it_looks_rows_up_in_the_tables_of_a_run_with_curves(api, kind):
    check(api, *curved_run(api, kind))


def test_with_curves_a_row_that_the_service_refuses_has_no_finite_score(api):
    session = session_of(api, curved_run(api, "several labels")[0])
    rows = np.array([[5, 3, 1, cell] for cell in (np.nan, np.inf, -np.inf, 1e308)])
    (scores,) = session.run(["scores"], {"features": rows})
    assert np.isfinite(scores).sum(axis=1).tolist() == [0, 0, 0, 3]
    assert session.run(["scores"], {"features": rows[:0]})[0].shape == (0, 3)


@pytest.mark.parametrize("more", [{}, {"kernel": {"type": "rbf"}, "landmarks": 10}])
def test_with_curves_no_tensor_has_a_column_for_each_category(api, more):
    rows = [[f"c{n % 2000}", n % 11] for n in range(6000)]
    content = planted.as_csv(rows, [n % 2000 % 3 == 0 for n in range(6000)], ["code", "x"])
    run = api.train(api.upload(content, categorical="code")["id"], **CURVES, **more)
    check(api, run, [*rows[::50], ["new", 1], [None, 2]])
    exported = api.get(f"/v1/runs/{run['id']}/export", params={"format": "onnx"}).content
    graph = onnx.shape_inference.infer_shapes(onnx.load_from_string(exported)).graph
    sizes = [dim.dim_value for one in graph.value_info for dim in one.type.tensor_type.shape.dim]
    assert 0 < max(sizes) < 20


def test_it_fills_gaps_with_the_training_means(api):
    run = api.train(api.upload(b"a,b,label\n1,2,x\n?,3,y\n3,5,y\n0,1,x\n")["id"], standardize=True)
    check(api, run, [[None, 2], [4, None], [0, 0]])


@pytest.mark.parametrize("spelling", ["%Y-%m-%d %H:%M", "2021-03-01"])
@pytest.mark.parametrize("more", [{}, CURVES, CURVES | {"kernel": {"type": "rbf"}, "landmarks": 4}])
def test_it_takes_dates_as_seconds(api, spelling, more):
    content = as_csv(orders(spelling=spelling), ["amount", "placed", "late"])
    run = api.train(api.upload(content)["id"], use=["placed"], max_epochs=20, **more)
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
    check(api, run, SHIRT_ROWS)


def test_a_run_on_categories_alone_has_no_other_input(api):
    rows = [["a", "x"], ["b", "x"], ["a", "y"], ["c", "y"]]
    run = api.train({"features": rows, "labels": [0, 1, 0, 1]})
    check(api, run, [*rows, ["new", "x"]])


@pytest.mark.parametrize("marks", [{}, {"missing_values": "?,Not known (yet),größe,-999"}])
@pytest.mark.parametrize("more", [{}, CURVES, CURVES | {"kernel": {"type": "rbf"}, "landmarks": 4}])
def test_it_takes_for_a_gap_whatever_the_service_does(api, marks, more):
    lines = [f"{n % 5},{['red', 'blue', '?', 'NAM'][n % 4]},{n % 4 == 2}\n" for n in range(40)]
    run = api.train(api.upload("size,colour,label\n" + "".join(lines), **marks)["id"], **more)
    spellings = [*sorted(MISSING_MARKS), "NaN", "-nan", "Not known (yet)", "größe", "-999", "n a"]
    cases = [
        case(one) for one in spellings for case in (str, str.lower, str.upper, str.title, _parted)
    ]
    forms = ["{}", " {}\t", "\u00a0\ufeff{}\u3000\n", "'{}'", '" {} "', "'{}\"", "{}x", "x\n{}"]
    rows = [[1, form.format(one)] for one in cases for form in forms]
    gap, unseen, *scores = api.predict(run, [[1, None], [1, "mauve"], *rows])["scores"]
    assert gap != unseen
    assert min(scores.count(gap), scores.count(unseen)) > 100
    check(api, run, [*rows, [1, "NAM"]])


def _parted(text):
    return unicodedata.normalize("NFD", text).replace(" ", "\u00a0")


def test_a_category_that_is_spelled_like_a_gap_stays_a_category(api):
    run = api.train({"features": [["NA"], ["EU"], [None]], "labels": ["a", "b", "c"]})
    check(api, run, [["NA"], ["na"], ["EU"], [None]])


KINDS = [{}, CURVES, CURVES | {"kernel": {"type": "rbf"}, "landmarks": 4}]
WRITTEN = {
    "words": [" Red", "Straße ", "Zoë", "İzmir", "a b", "5'", "'t (x)", "blue", "BLUE", "?"],
    "a stray spelling": ["weiß", "rot"] * 60 + ["WEISS", "rot."],
    "truths": ["True", "False", "True", "False", "1", "0"],
    "initials": ["Y", "N"],
    "codes": ["02139", "007", "7", "1.10", "1.1", "010", "0010", "0"],
    "numbers": ["1.0", "-2.50", "1e3", "1.000000000000000056e-01", "0.0", "2.5E-7", "x"],
}


@pytest.mark.parametrize("written", WRITTEN.values(), ids=WRITTEN)
@pytest.mark.parametrize("more", KINDS)
def test_it_knows_a_category_by_the_spellings_that_the_service_does(api, written, more):
    cells = written * (240 // len(written))
    lines = [f"{n % 5},{one},{len(one.strip()) % 3 + n % 2}\n" for n, one in enumerate(cells)]
    options = {"categorical": "kind"} if "x" in written or "007" in written else {}
    dataset = api.upload("size,kind,label\n" + "".join(lines), **options)
    run = api.train(dataset["id"], **({"algorithm": "logistic"} | more))
    numbers = [
        "2139",
        "+7.0",
        "07",
        "10",
        "1.100",
        "-0",
        "1",
        "1000.",
        "-2.5e0",
        ".1",
        "0.00000025",
    ]
    spellings = sorted({*written, *numbers, "yes", "no", "false", "2.5", "100", "new"})
    cases = [case(one) for one in spellings for case in (str, str.lower, str.upper, _parted)]
    forms = ["{}", " {}\t", "\u00a0\ufeff{}\u3000\n", "'{}'", '" {} "', "'{}\"", "{}x", "x\n{}"]
    rows = [[1, form.format(one)] for one in dict.fromkeys(cases) for form in forms]
    assert len(set(map(str, api.predict(run, rows)["scores"]))) > 1
    check(api, run, rows)


def test_it_tells_apart_the_other_spellings_of_many_categories(api):
    names = [f"Shop {n}" for n in range(600)] + ["long " * 3000 + "name"]
    rows = {"features": [[one] for one in names], "labels": [n % 7 for n in range(601)]}
    run = api.train(rows, max_epochs=3)
    check(api, run, [[f" {one.upper()}"] for one in names[:-1]] + [[names[-1]]])
    no_rows = {"categories": np.zeros((0, 1), object)}
    assert session_of(api, run).run(["scores"], no_rows)[0].shape == (0, 7)
