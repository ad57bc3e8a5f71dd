"""A run's terms: its columns' shapes, in the file's own units."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from sklearn.datasets import load_wine

from novikoff.terms import describing
from tests.support.client import LI_HANG, bundled, ok, problem
from tests.support.embedded import embedded_with_worker
from tests.support.models import reviews
from tests.support.planted import CURVES, PLANS, as_csv, of_age, of_income, of_pair, planted

pytestmark = pytest.mark.one_database

RBF = {"type": "rbf", "gamma": 0.2}


def read(api, run, **query):
    return ok(api.get(f"/v1/runs/{run['id']}/terms", params=query))


def by_columns(api, run):
    return {" ".join(term["columns"]): term for term in read(api, run)["terms"]}


def columns_of(term):
    keys = ("at", "contribution", "n_rows")
    return (np.array([point[key] for point in term["points"]]) for key in keys)


def error_of(term, truth):
    """The root mean square over the rows, with the truth centred as a shape is."""
    at, found, counts = columns_of(term)
    true = truth(*at.T) if at.ndim == 2 else truth(at)
    true = true - np.average(true, weights=counts)
    return np.sqrt(np.average((found - true) ** 2, weights=counts))


def error_on_cells(curve, truth, cells):
    at, found, _ = columns_of(curve)
    true = truth(np.array(cells))
    return np.sqrt(np.mean((np.interp(cells, at, found) - (true - true.mean())) ** 2))


def test_they_recover_the_planted_curves_and_the_planted_pair(api):
    rows, labels, _ = planted(20_000)
    run = api.train(api.upload(as_csv(rows, labels))["id"], **CURVES, pairs=5)
    answer, terms = read(api, run), by_columns(api, run)
    assert (answer["n_rows"], answer["is_sample"]) == (20_000, False)
    assert list(terms)[:4] == ["age", "a b", "income", "plan"]
    assert [term["kind"] for term in terms.values()][:4] == ["curve", "pair", "curve", "categories"]
    assert {term["positive_label"] for term in terms.values()} == {"yes"}
    assert error_on_cells(terms["age"], of_age, [row[0] for row in rows]) < 0.1
    assert error_on_cells(terms["income"], of_income, [row[1] for row in rows]) < 0.1
    assert error_of(terms["a b"], of_pair) < 0.15
    assert error_of(terms["plan"], np.vectorize(PLANS.get)) < 0.05
    assert max(term["importance"] for term in list(terms.values())[4:]) < 0.1
    assert {sum(one["n_rows"] for one in term["points"]) for term in terms.values()} == {20_000}


@pytest.mark.parametrize("params", [{}, {"standardize": True}, {"curves": True, "pairs": 2}])
def test_the_importance_and_the_shapes_are_those_of_the_training_rows(api, params):
    rows, labels, _ = planted(1500)
    for row in rows[::7]:
        row[0] = None
    run = api.train(api.upload(as_csv(rows, labels))["id"], algorithm="logistic", **params)
    path = f"/v1/runs/{run['id']}/predict?include=contributions"
    answer, terms = ok(api.post(path, json={"features": rows})), by_columns(api, run)
    (summary,) = read(api, run)["classifiers"]
    assert summary["mean_score"] == pytest.approx(np.mean(answer["scores"]))
    assert summary["n_terms"] == len(terms) >= 6
    centred = {}
    for name, term in terms.items():
        each = [
            {" ".join(e["columns"]): e["contribution"] for e in r} for r in answer["contributions"]
        ]
        own = np.array([row.get(name, 0) for row in each])
        centred[name] = own - own.mean()
        assert term["importance"] == pytest.approx(np.abs(centred[name]).mean())
    for name, column in (("age", 0), ("plan", 2)):
        for point in terms[name]["points"]:
            first = [row[column] for row in rows].index(point["at"])
            assert point["contribution"] == pytest.approx(centred[name][first], abs=1e-9)
    assert (terms["age"]["points"][-1]["at"], terms["age"]["points"][-1]["n_rows"]) == (None, 215)


def test_a_line_has_its_slope_in_the_file_s_own_units(api):
    table = api.upload(as_csv(*planted(1500)[:2]))["id"]
    run = api.train(table, algorithm="logistic", standardize=True)
    rows = [[30, income, "pro", 0, 0, 0] for income in (10_000, 10_001)]
    (low,), (high,) = api.predict(run, rows)["scores"]
    term = by_columns(api, run)["income"]
    assert (term["kind"], term["slope"]) == ("line", pytest.approx(high - low))


@pytest.mark.parametrize(
    "params",
    [
        {"algorithm": "logistic", "landmarks": 150},
        {"algorithm": "logistic", "landmarks": 50, "curves": True},
        {"algorithm": "dual", "predictor": "averaged", "max_epochs": 3},
    ],
)
def test_a_kernel_s_are_estimates_by_column(api, params):
    random = np.random.default_rng(0)
    rows = random.normal(size=(1000, 3))
    labels = rows[:, 0] ** 2 + rows[:, 1] / 2 + random.normal(size=1000) / 5 > 1
    dataset = api.add({"features": rows.tolist(), "labels": labels.tolist()})["id"]
    terms = by_columns(api, api.train(dataset, kernel=RBF, standardize=True, **params))
    assert list(terms) == ["x0", "x1", "x2"]
    assert all(term["is_estimate"] for term in terms.values())
    assert terms["x2"]["importance"] < terms["x0"]["importance"] / 5
    at, found, _ = columns_of(terms["x0"])
    assert np.corrcoef(np.minimum(at**2, 3), found)[0, 1] > 0.9


def test_each_of_several_labels_has_its_own(api):
    run = api.train(bundled(load_wine), **CURVES)
    terms = read(api, run)["terms"]
    sizes = [term["importance"] for term in terms]
    assert sizes == sorted(sizes, reverse=True)
    assert {(one["classifier"], one["positive_label"]) for one in terms} == {
        (str(label), label) for label in run["labels"]
    }
    assert read(api, run, classifier=1)["terms"] == [t for t in terms if t["positive_label"] == 1]
    problem(api.get(f"/v1/runs/{run['id']}/terms?classifier=9"), 422, "classifier")


def test_a_text_has_the_words_that_count_most(api):
    run = api.train(api.upload(reviews(), text="review")["id"], algorithm="logistic")
    term = by_columns(api, run)["review"]
    words = {point["at"]: point for point in term["points"]}
    assert (term["kind"], term["positive_label"]) == ("text", "pos")
    assert words["not good"]["contribution"] < 0
    assert words["not good"]["n_rows"] == reviews().count(b"not good")


@pytest.mark.parametrize("params", [{}, {"curves": True}])
def test_a_date_s_month_weekday_and_hour_add_up_to_its_contribution(api, params):
    start = datetime(2023, 1, 1)
    moments = [start + timedelta(hours=7 * number) for number in range(1200)]
    rows = [[number % 5, one.isoformat(" ")] for number, one in enumerate(moments)]
    labels = ["weekend" if one.weekday() > 4 else "week" for one in moments]
    dataset = api.upload(as_csv(rows, labels, ["size", "when"]))["id"]
    run = api.train(dataset, algorithm="logistic", use=["when"], **params)
    term = by_columns(api, run)["when"]
    points = {(one["part"], one["at"]): one["contribution"] for one in term["points"]}
    assert (term["kind"], len(points)) == ("date", 12 + 7 + 24)
    assert set(sorted(points, key=points.get)[-2:]) == {
        ("weekday", "Saturday"),
        ("weekday", "Sunday"),
    }
    path = f"/v1/runs/{run['id']}/predict?include=contributions"
    each = ok(api.post(path, json={"features": rows}))["contributions"]
    own = [next(e["contribution"] for e in row if e["columns"] == ["when"]) for row in each]
    first = points["month", "January"] + points["weekday", "Sunday"] + points["hour", "0"]
    assert first == pytest.approx(own[0] - np.mean(own))


@pytest.mark.parametrize("params", [{}, {"curves": True}])
def test_many_categories_share_a_point(api, params):
    rows = [[f"shop{number % 400 if number % 2 else number}", number % 3] for number in range(4000)]
    labels = [number % 400 % 3 for number in range(4000)]
    content = as_csv(rows, [label == 0 for label in labels], ["shop", "size"])
    run = api.train(api.upload(content, categorical="shop")["id"], algorithm="logistic", **params)
    *listed, other = by_columns(api, run)["shop"]["points"]
    assert (len(listed), other["at"], other["n_categories"]) == (50, "(other)", 2200 - 50)
    assert sum(point["n_rows"] for point in [*listed, other]) == 4000


def test_of_a_million_sparse_columns_the_most_important_are_listed(api):
    lines = (f"{n % 2} {1 + n % 2}:1 {3 + 3000 * n}:1\n" for n in range(334))
    answer = read(api, api.train(api.upload("".join(lines).encode())["id"], algorithm="logistic"))
    assert (len(answer["terms"]), answer["classifiers"][0]["n_terms"]) == (100, 336)
    assert {term["columns"][0] for term in answer["terms"][:2]} == {"x0", "x1"}
    assert [(p["at"], p["n_rows"]) for p in answer["terms"][0]["points"]] == [(0, 167), (1, 167)]


def test_held_out_rows_play_no_part_and_a_row_counts_by_its_weight(api):
    table = api.upload(as_csv(*planted(500)[:2]))["id"]
    run = api.train(table, validation={"fraction": 0.2}, max_epochs=2)
    assert read(api, run)["n_rows"] == 500 - run["validation"]["n_rows"]
    weighted = api.upload(b"x,w,label\n0,3,a\n4,1,b\n", weight_column="w")["id"]
    (term,) = read(api, api.train(weighted))["terms"]
    assert term["importance"] == pytest.approx(1.5 * term["slope"])


def take_few_rows():
    describing.MOST_ROWS = 400


def test_figures_from_a_sample_say_so(tmp_path, database_url):
    with embedded_with_worker(tmp_path, database_url, prepare=take_few_rows) as api:
        run = api.train(api.upload(as_csv(*planted(1500)[:2]))["id"], **CURVES)
        answer = read(api, run)
    assert (answer["n_rows"], answer["is_sample"]) == (400, True)
    assert sum(point["n_rows"] for point in answer["terms"][0]["points"]) == 400


def test_only_a_trained_run_has_them(api):
    endless = api.start_endless()
    problem(api.get(f"/v1/runs/{endless['id']}/terms"), 409, "trained")
    api.cancel(endless)
    assert read(api, api.train(LI_HANG, algorithm="dual"))["terms"][0]["slope"] == 1
