import sys
import warnings

import pytest

from novikoff.sdk.loaded import LoadedModel
from tests.support.client import LI_HANG, ok, problem
from tests.support.curved import CURVED_RUNS, curved_run
from tests.support.embedded import embedded
from tests.support.manual import blocks
from tests.support.models import NUMERIC_RUNS, SHIRT_ROWS, SHIRTS, numeric_run, reviews
from tests.support.orders import USED, as_csv, orders
from tests.support.planted import CURVES


def export(api, run, **query):
    return api.get(f"/v1/runs/{run['id']}/export", params=query)


def check_documented_predict(api, run, rows):
    """The manual's few lines of plain Python predict from the export alone."""
    names = {}
    exec(
        next(one for one in blocks("docs/reference/exports.md", "python") if "def predict" in one),
        names,
    )
    model, expected = ok(export(api, run)), api.predict(run, rows)
    for row, label, scores in zip(rows, expected["labels"], expected["scores"], strict=True):
        assert names["predict"](model, row) == (label, pytest.approx(scores, rel=1e-9, abs=1e-9))
    for scores, chances in zip(expected["scores"], expected.get("probabilities", ()), strict=False):
        assert names["probabilities"](model, scores) == pytest.approx(chances)
    assert (model["calibration"] is not None) == ("probabilities" in expected)
    check_loaded(export(api, run).content, rows, expected)
    return model


def check_loaded(content, rows, expected):
    """`novikoff.load` gives the service's very numbers, and its warnings."""
    loaded = LoadedModel(content)
    with warnings.catch_warnings(record=True, action="always") as raised:
        assert loaded.predict(rows).tolist() == expected["labels"]
        assert [str(one.message) for one in raised] == expected["warnings"]
        assert loaded.decision_function(rows).tolist() == expected["scores"]
        if "probabilities" in expected:
            assert loaded.predict_proba(rows).tolist() == expected["probabilities"]


@pytest.mark.one_database
@pytest.mark.parametrize("kind", NUMERIC_RUNS)
def test_the_json_is_enough_to_predict_from(api, kind):
    run, rows = numeric_run(api, kind)
    assert check_documented_predict(api, run, rows[::3])["format_version"] == 3


@pytest.mark.one_database
@pytest.mark.parametrize("kind", CURVED_RUNS)
def test_the_json_of_a_run_with_curves_is_enough_to_predict_from(api, kind):
    assert check_documented_predict(api, *curved_run(api, kind))["tables"]


@pytest.mark.one_database
def test_its_tables_are_in_the_units_of_the_file(api):
    model = ok(export(api, curved_run(api, "pairs")[0]))
    tables = {tuple(axis["name"] for axis in one["axes"]): one for one in model["tables"]}
    assert {("a", "b"), ("plan", "a"), ("plan", "shop")} <= tables.keys()
    assert tables["shop",]["axes"][0]["categories"] == ["shop 0", "shop 1"]
    knots, (values,) = tables["age",]["axes"][0]["knots"], tables["age",]["values"]
    assert (knots[0], knots[-1], len(values)) == (20, 79, len(knots) + 1)
    assert 44 < knots[values.index(min(values))] < 58
    assert model["classifiers"][0]["weights"] == []


@pytest.mark.parametrize(
    "fields", [{}, CURVES, CURVES | {"kernel": {"type": "rbf"}, "landmarks": 5}]
)
def test_the_json_carries_optional_columns_and_takes_dates_as_seconds(api, fields):
    rows = orders()
    rows[0]["placed"] = ""
    dataset = api.upload(as_csv(rows))["id"]
    run = api.train(dataset, use=USED, standardize=True, max_epochs=20, **fields)
    dates = [None, *range(1_600_000_000, 1_630_000_000, 1_000_000)]
    check_documented_predict(api, run, [[1, "red", one, "urgent parcel", "S3"] for one in dates])


def test_the_json_carries_categories_and_gaps(api):
    run = api.train(api.upload(SHIRTS)["id"], standardize=True)
    check_documented_predict(api, run, SHIRT_ROWS)


@pytest.mark.parametrize("fields", [{"standardize": True}, {"word_pair_weight": 0.5}, CURVES])
def test_the_json_carries_text_and_onnx_refuses_it_by_name(api, fields):
    run = api.train(api.upload(reviews(), text="review")["id"], **fields)
    rows = [[1, "Not good, NOT good."], [5, "a new film: 好 not bad"], [2, ""]]
    assert check_documented_predict(api, run, rows)["format_version"] == 3
    assert problem(export(api, run, format="onnx"), 422, '"review"')["columns"] == ["review"]
    assert ok(api.get(f"/v1/runs/{run['id']}/export/formats")) == {"formats": ["json"]}


def test_a_wide_model_lists_only_its_non_zero_weights(api):
    run = api.train(api.upload(b"1 1:3 20000:2\n-1 2:1\n")["id"])
    model = check_documented_predict(api, run, [[0] * 19_999 + [5], [0, 9] + [0] * 19_998])
    assert model["classifiers"][0]["sparse_weights"]["indices"] == [0, 1, 19_999]


@pytest.mark.one_database
def test_a_model_past_the_limit_or_without_weights_is_refused(server, api):
    with embedded(server.database_url, max_exported_numbers=1) as small:
        for run in (api.train(LI_HANG), api.train(LI_HANG, **CURVES)):
            for form in ("json", "onnx"):
                problem(export(small, run, format=form), 409, "MAX_EXPORTED_NUMBERS")
    problem(export(api, api.train(LI_HANG, learning_rate=1e308)), 409, "failed")


@pytest.mark.one_database
def test_without_an_extra_the_route_says_which_to_install(server, api, monkeypatch):
    run = api.train(LI_HANG)
    formats = f"/v1/runs/{run['id']}/export/formats"
    assert ok(api.get(formats)) == {"formats": ["json", "onnx"]}
    monkeypatch.setitem(sys.modules, "onnx", None)
    with embedded(server.database_url) as bare:
        assert ok(bare.get(formats)) == {"formats": ["json"]}
        problem(export(bare, run, format="onnx"), 422, "novikoff[onnx]")
