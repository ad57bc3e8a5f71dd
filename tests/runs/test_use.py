"""Runs that train on optional columns."""

import json
from datetime import datetime

import numpy as np
import pytest
from onnx import load_from_string
from onnx.reference import ReferenceEvaluator

from novikoff.learning.rules import RULES
from tests.support.client import WAIT, ok, problem
from tests.support.models import named, saved
from tests.support.orders import HEADER, LOGISTIC, USED, as_csv, orders, tickets

pytestmark = pytest.mark.one_database

FEATURES = ["amount", "colour"]
NEW = orders(60, seed=1)


@pytest.fixture
def dataset(api):
    return api.upload(as_csv(orders()))


@pytest.fixture
def run(api, dataset):
    return api.train(dataset["id"], use=USED, validation={"folds": 3}, **LOGISTIC)


def listed(rows, names):
    return [[row[name] for name in names] for row in rows]


def predicted(api, run, content, **query):
    return ok(api.post(f"/v1/runs/{run['id']}/predict", content=content, params=query))


def evaluated(api, run, dataset):
    body = {"dataset_id": dataset["id"]}
    return ok(api.post(f"/v1/runs/{run['id']}/evaluate", json=body, headers=WAIT))


def stored_rows(api, dataset):
    return api.pages(f"/v1/datasets/{dataset['id']}/rows", "rows")


def test_a_run_learns_from_them_only_if_it_names_them(api, dataset, run):
    plain = api.train(dataset["id"], validation={"folds": 3}, **LOGISTIC)
    assert plain["validation"]["accuracy"] < 0.7 < 0.9 < run["validation"]["accuracy"]


def test_a_plain_run_is_the_same_as_without_them(api, dataset):
    without = api.upload(as_csv(orders()), drop=",".join(USED))
    ours, theirs = (api.train(one["id"], max_epochs=5) for one in (dataset, without))
    assert without["optional_columns"] == []
    assert ours["classifiers"][0]["weights"] == theirs["classifiers"][0]["weights"]


@pytest.mark.parametrize("rule", list(RULES))
def test_every_rule_takes_them_and_has_a_trace_and_a_bound_of_its_own(api, dataset, rule):
    plain = api.train(dataset["id"], max_epochs=2)
    run = api.train(dataset["id"], algorithm=rule, use=["note"], max_epochs=20)
    assert run["status"] == "succeeded"
    assert api.steps(run)
    assert (api.bound(plain)["separable"], api.bound(run)["separable"]) == (False, True)


@pytest.mark.parametrize(
    "more",
    [
        {"standardize": True},
        {"curves": True},
        {"validation": {"fraction": 0.3}},
        {"kernel": {"type": "rbf", "gamma": 0.05}, "landmarks": 300},
    ],
)
def test_they_go_with_other_parameters(api, dataset, more):
    run = api.train(dataset["id"], use=USED, **LOGISTIC, **more)
    assert evaluated(api, run, api.upload(as_csv(NEW)))["accuracy"] > 0.8


def test_a_column_that_cannot_be_used_is_refused(api, dataset):
    problem(api.start(dataset["id"], use=["when"]), 422, '"when"', '"placed"')
    problem(api.start(dataset["id"], use=["amount"]), 422, "a feature already")
    doubtful = api.upload(as_csv(orders(spelling="01/%m/%Y")))
    problem(api.start(doubtful["id"], use=["placed"]), 422, "date_order=dmy")


def test_every_form_of_rows_gets_the_same_scores(api, run):
    names = FEATURES + USED
    expected = api.predict(run, listed(NEW, names))["scores"]
    texts = np.array(listed(NEW, names), str)
    in_iso = orders(60, seed=1, spelling="%Y-%m-%dT%H:%M:00+09:00")
    stored = api.upload(as_csv(NEW))
    answers = [
        api.predict(run, NEW),
        api.predict(run, in_iso),
        api.predict(run, listed(NEW, HEADER[:-1])),
        predicted(api, run, as_csv(NEW)),
        predicted(api, run, as_csv(NEW, names[::-1])),
        predicted(api, run, as_csv(NEW, header=False)),
        predicted(api, run, as_csv(NEW, HEADER[1:6], header=False)),
        predicted(api, run, "\n".join(map(json.dumps, NEW)), format="jsonl"),
        predicted(api, run, saved(texts)),
        ok(api.post(f"/v1/runs/{run['id']}/predict", json={"dataset_id": stored["id"]})),
    ]
    assert [(one["scores"], one["warnings"]) for one in answers] == [(expected, [])] * len(answers)
    assert (
        inferred(api, named(api, run), texts)["outputs"][1]["data"] == np.ravel(expected).tolist()
    )


def inferred(api, name, texts):
    tensor = {"name": "features", "datatype": "BYTES", "shape": texts.shape, "data": texts.tolist()}
    return ok(api.post(f"/v2/models/{name}/infer", json={"inputs": [tensor]}))


def test_rows_may_leave_them_out_and_get_a_warning(api, run):
    expected = api.predict(run, [[*row, None, None, None] for row in listed(NEW, FEATURES)])
    texts = np.array(listed(NEW, FEATURES), str)
    answers = [
        api.predict(run, listed(NEW, FEATURES)),
        api.predict(run, [{name: row[name] for name in FEATURES} for row in NEW]),
        predicted(api, run, as_csv(NEW, FEATURES)),
        predicted(api, run, as_csv(NEW, FEATURES, header=False)),
        predicted(api, run, saved(texts)),
    ]
    assert answers == [expected] * len(answers)
    assert [one.split('"')[1] for one in expected["warnings"]] == USED
    answer = inferred(api, name := named(api, run), texts)
    assert answer["outputs"][1]["data"] == np.ravel(expected["scores"]).tolist()
    columns = ok(api.get(f"/v2/models/{name}"))["columns"]
    assert [one["name"] for one in columns if one.get("optional")] == USED
    strictly = api.post(f"/v1/runs/{run['id']}/predict?strict=true", content=as_csv(NEW, FEATURES))
    problem(strictly, 422, '"placed"')


def test_a_date_to_predict_is_read_as_the_training_column_was(api):
    content = as_csv(orders(spelling="%m/%d/%Y"), ["amount", "placed", "late"])
    run = api.train(api.upload(content)["id"], use=["placed"], **LOGISTIC)
    seconds = (datetime(2022, 1, 2) - datetime(1970, 1, 1)).total_seconds()
    cells = ["2022-01-02", "01/02/2022", 20220102, seconds, "2022-02-01", "soon"]
    answer = api.predict(run, [[0, cell] for cell in cells])
    first, *same, other, _ = answer["scores"]
    assert same == [first] * 3
    assert other != first
    assert "not clearly a date, in 1 row" in answer["warnings"][0]
    assert predicted(api, run, saved(np.array([[0, seconds]])))["scores"] == [first]
    doubtful = api.upload(b"amount,placed,late\n0,01/02/2022,no\n0,01/03/2022,yes")
    body = {"dataset_id": doubtful["id"]}
    assert ok(api.post(f"/v1/runs/{run['id']}/predict", json=body))["scores"][0] == first


def test_a_file_without_a_header_has_them_too(api):
    names = ["placed", "amount", "late"]
    dataset = api.upload(as_csv(orders(), names, header=False), header="false")
    assert dataset["optional_columns"] == [{"name": "column_0", "kind": "date"}]
    run = api.train(dataset["id"], use=["column_0"], **LOGISTIC)
    expected = api.predict(run, listed(NEW, ["amount", "placed"]))["scores"]
    for sent in (names, names[:2]):
        assert predicted(api, run, as_csv(NEW, sent, header=False))["scores"] == expected


def test_a_dataset_and_a_run_match_by_position_unless_both_have_names(api):
    names, rows = ["placed", "amount", "late"], orders()
    files = [api.upload(as_csv(rows, names, header), header=header) for header in (True, False)]
    runs = [
        api.train(one["id"], use=[one["optional_columns"][0]["name"]], **LOGISTIC) for one in files
    ]
    cells = listed(rows, ["amount", "placed"])
    arrays = api.add({"features": cells, "labels": [row["late"] for row in rows]})
    answers = [
        ok(api.post(f"/v1/runs/{run['id']}/predict", json={"dataset_id": one["id"]}))
        for run in runs
        for one in [*files, arrays]
    ]
    assert answers == [api.predict(runs[0], listed(rows, names[:2]))] * 6
    assert answers[0] == api.predict(runs[0], cells)


def test_sql_shows_which_of_them_a_run_uses(run, sql):
    ((used,),) = sql("SELECT use FROM run_summaries WHERE run_id = :id", id=run["id"])
    assert json.loads(used) == USED


def test_a_small_dataset_that_took_them_otherwise_is_read_as_the_run_reads_them(api, run):
    few = api.upload(as_csv(NEW[:12]), drop="customer_id", text="note")
    assert {"shop_id", "note"} <= {*few["feature_names"], few["detected"].get("id_column")}
    answer = ok(api.post(f"/v1/runs/{run['id']}/predict", json={"dataset_id": few["id"]}))
    assert answer["scores"] == api.predict(run, NEW[:12])["scores"]


def test_evaluating_and_validating_on_another_dataset_use_its_columns(api, dataset, run):
    other, bare = api.upload(as_csv(NEW)), api.upload(as_csv(NEW, [*FEATURES, "late"]))
    right = np.equal(api.predict(run, NEW)["labels"], [row["late"] for row in NEW]).mean()
    assert evaluated(api, run, other)["accuracy"] == right > 0.9
    assert "lacks the run's optional columns" in evaluated(api, run, bare)["warnings"][-1]
    judged = api.train(dataset["id"], use=USED, validation={"dataset_id": other["id"]}, **LOGISTIC)
    assert judged["validation"]["accuracy"] > 0.9
    refusal = api.start(dataset["id"], use=USED, validation={"dataset_id": bare["id"]})
    problem(refusal, 422, "lacks", '"placed"')


def test_a_continued_run_keeps_them(api, dataset):
    first = api.train(dataset["id"], use=USED, max_epochs=2)
    whole = api.train(dataset["id"], use=USED, max_epochs=4)
    later = api.train(dataset["id"], continue_from=first["id"], max_epochs=4)
    assert api.predict(later, NEW) == api.predict(whole, NEW)
    other = api.upload(as_csv(orders(seed=2)))
    moved = api.train(other["id"], continue_from=first["id"], max_epochs=200)
    assert evaluated(api, moved, other)["accuracy"] > 0.95


def test_short_texts_that_repeat_are_learned_as_words_and_take_feedback(api):
    run = api.train(api.upload(tickets())["id"], use=["message"], **LOGISTIC)
    assert api.predict(run, [["lost parcel"], ["new card"]])["labels"] == ["shipping", "billing"]
    name = named(api, run)
    batch = api.teach(name, [["my refund"], ["a box"]] * 3, ["billing", "shipping"] * 3)
    assert batch["outcome"] == "published", batch
    answer = api.post(f"/v1/models/{name}/predict", json={"features": [["refund"], ["box"]]})
    assert ok(answer)["labels"] == ["billing", "shipping"]


def test_feedback_is_learned_with_its_optional_cells(api, run):
    name, rows = named(api, run), [*NEW[:5], NEW[5] | {"shop_id": "S99"}]
    labels = [row["late"] for row in rows]
    batch = api.teach(name, listed(rows, FEATURES + USED), labels)
    assert batch["outcome"] == "published", batch["explanation"]
    assert api.teach(name, listed(rows[:1], FEATURES), labels[:1])["outcome"] == "published"
    learned = api.run({"id": ok(api.get(f"/v1/models/{name}"))["run_id"]}, wait=True)
    assert learned["validation"]["accuracy"] > 0.9
    *_, last, bare = stored_rows(api, {"id": learned["dataset_id"]})
    placed = str(datetime.strptime(rows[-1]["placed"], "%d/%m/%Y %H:%M"))
    assert last["optional"] == {"placed": placed, "note": rows[-1]["note"], "shop_id": "S99"}
    assert bare["optional"] == dict.fromkeys(USED)


def test_feedback_to_a_model_that_uses_none_keeps_them_in_its_dataset(api, dataset):
    name = named(api, api.train(dataset["id"], **LOGISTIC))
    batch = api.teach(name, listed(NEW[:1], FEATURES), [NEW[0]["late"]])
    assert batch["outcome"] == "published", batch["explanation"]
    learned = api.run({"id": ok(api.get(f"/v1/models/{name}"))["run_id"]})
    before, after = (
        stored_rows(api, {"id": one}) for one in (dataset["id"], learned["dataset_id"])
    )
    expected = [row["optional"] for row in before] + [dict.fromkeys(USED)]
    assert [row["optional"] for row in after] == expected


def test_a_switch_may_add_optional_columns_but_not_take_them_away(api, dataset, run):
    plain = api.train(dataset["id"], validation={"folds": 3}, **LOGISTIC)
    name = named(api, plain)
    assert ok(api.put(f"/v1/models/{name}", json={"run_id": run["id"]}))["warnings"] == []
    problem(api.put(f"/v1/models/{name}", json={"run_id": plain["id"]}), 409, "columns")


def test_they_survive_a_revision(api, dataset):
    other_order = api.upload(as_csv(NEW, HEADER[::-1]), label_column="late")
    american = orders(12, seed=1, spelling="%m/%d/%Y %H:%M")
    few = api.upload(as_csv(american), drop="customer_id", text="note")
    revised = api.revise(dataset["id"], drop_rows=[0], append=other_order["id"])
    revised = api.revise(revised["id"], append=few["id"])
    assert revised["optional_columns"] == dataset["optional_columns"]
    run = api.train(revised["id"], use=USED, **LOGISTIC)
    stored = ok(api.post(f"/v1/runs/{run['id']}/predict", json={"dataset_id": revised["id"]}))
    assert stored["scores"] == api.predict(run, orders()[1:] + NEW + NEW[:12])["scores"]


def test_appended_rows_can_settle_the_order_of_the_dates(api, dataset):
    doubtful = api.upload(as_csv(orders(seed=3, spelling="01/%m/%Y")))
    revised = api.revise(doubtful["id"], append=dataset["id"])
    assert api.train(revised["id"], use=["placed"], **LOGISTIC)["status"] == "succeeded"


def test_a_dataset_of_several_blocks_gives_each_row_its_own_cells(api):
    rows = [row | {"note": f"{row['note']} {'x' * 20} " * 400} for row in orders()]
    dataset = api.upload(as_csv(rows))
    run = api.train(dataset["id"], use=["placed", "shop_id"], max_epochs=3)
    stored = ok(api.post(f"/v1/runs/{run['id']}/predict", json={"dataset_id": dataset["id"]}))
    answer = api.predict(run, [row | {"note": ""} for row in rows])
    assert stored["scores"] == answer["scores"]
    right = np.equal(answer["labels"], [row["late"] for row in rows]).mean()
    assert evaluated(api, run, dataset)["accuracy"] == right


def test_the_onnx_export_takes_dates_as_seconds(api, dataset):
    run = api.train(dataset["id"], use=["placed", "shop_id"], standardize=True, **LOGISTIC)
    graph = load_from_string(api.get(f"/v1/runs/{run['id']}/export?format=onnx").content)
    moments = [datetime.strptime(row["placed"], "%d/%m/%Y %H:%M") for row in NEW]
    inputs = {
        "features": np.array(listed(NEW, ["amount"])),
        "categories": np.array(listed(NEW, ["colour", "shop_id"]), object),
        "dates": np.array([[(one - datetime(1970, 1, 1)).total_seconds()] for one in moments]),
    }
    (scores,) = ReferenceEvaluator(graph).run(["scores"], inputs)
    assert scores == pytest.approx(np.array(api.predict(run, NEW)["scores"]))
