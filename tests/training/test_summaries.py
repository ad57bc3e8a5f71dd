"""Every run gets a summary, by which far rows are warned of and drift is found."""

import json

import numpy as np
import pytest

from novikoff.predicting.drift import SCORE
from novikoff.runs import Run
from novikoff.server import worker
from novikoff.serving import Models
from tests.db.recording import FOLDER, restore
from tests.support.client import NO_CAP, ok, problem
from tests.support.drift import CHANGES, Trial, as_csv, customers, customers_csv, notes_csv
from tests.support.embedded import embedded
from tests.support.models import named
from tests.support.service import Process, eventually
from tests.support.sql import querying

FAR = (
    'Column "year" has a value far outside what training saw in 1 row. '
    "Training had values from 2007 to 2009."
)


def warnings_of(api, run, *row):
    return api.predict(run, [list(row)])["warnings"]


@pytest.mark.one_database
@pytest.mark.parametrize(
    "params",
    [
        {"max_epochs": 3},
        {"algorithm": "logistic", "curves": True, "validation": {"fraction": 0.2}},
        {"algorithm": "soft_margin", "standardize": True, "validation": {"folds": 3}},
    ],
)
def test_a_row_far_outside_the_training_rows_is_warned_of_or_refused(api, params):
    run = api.train(api.upload(customers_csv())["id"], **params)
    assert warnings_of(api, run, 2011, 150, "pro") == []
    assert warnings_of(api, run, 2020, 50, "pro") == [FAR]
    rows = [[2008, 50, "pro"], [2008, 5000, "pro"]]
    answer = api.post(f"/v1/runs/{run['id']}/predict?strict=true", json={"features": rows})
    refusal = problem(answer, 422, "strict", "far outside")
    assert (refusal["column"], refusal["rows"]) == ("charge", [1])
    tensor = {"name": "features", "shape": [1, 3], "datatype": "BYTES"}
    body = {"inputs": [tensor | {"data": ["2020", "50", "pro"]}]}
    path = f"/v2/models/{named(api, run)}/infer"
    assert ok(api.post(path, json=body))["parameters"]["warnings"] == FAR
    assert FAR in ok(api.post(path, json=body | {"parameters": {"strict": True}}), 400)["error"]


@pytest.mark.one_database
def test_a_few_rows_set_no_limits(api):
    run = api.train({"features": [[3, 3], [4, 3], [1, 1]], "labels": [1, 1, -1]})
    assert warnings_of(api, run, 1e9, -1e9) == []


@pytest.mark.one_database
def test_a_text_with_no_known_word_is_warned_of(api):
    run = api.train(api.upload(notes_csv())["id"], max_epochs=3)
    assert warnings_of(api, run, "völlig unbekannt, aber: ANGRY!") == []
    assert warnings_of(api, run, "völlig unbekannt") == [
        'Column "note" has a text with no known word in 1 row.'
    ]
    assert warnings_of(api, run, "") == ['Column "note" has a missing cell in 1 row.']


@pytest.mark.one_database
def test_texts_that_often_have_no_known_word_or_none_at_all_are_not_odd(api):
    notes = [["", f"first{n} last{n}", "the usual words"][n % 3] for n in range(90)]
    file = as_csv("size,note,label", range(90), notes, [0, 1] * 45)
    run = api.train(api.upload(file, text="note")["id"], max_epochs=3)
    assert api.predict(run, [[5, "another name"], [5, ""]])["warnings"] == []


@pytest.mark.one_database
def test_a_run_that_goes_on_with_other_rows_knows_the_earlier_ones_too(api):
    first = api.train(api.upload(customers_csv(cents=100))["id"], max_epochs=2)
    same = api.train(first["dataset_id"], continue_from=first["id"], max_epochs=4)
    other = api.train(api.upload(customers_csv())["id"], continue_from=same["id"], max_epochs=2)
    for run in (same, other):
        assert api.predict(run, [[2008, 50, "pro"], [2008, 9000, "pro"]])["warnings"] == []
        assert warnings_of(api, run, 2020, 50, "pro") == [FAR]


@pytest.mark.one_database
def test_a_sweep_s_run_a_cancelled_run_and_feedback_s_run_have_whole_summaries(api, sql):
    dataset_id = api.upload(customers_csv(200))["id"]
    swept = api.sweep(dataset_id, grid={"algorithm": ["logistic"]})["best_run_id"]
    endless = ok(api.start(dataset_id, max_epochs=NO_CAP), 202)
    eventually(lambda: api.run(endless)["classifiers"][0]["updates"])
    taught = api.teach(named(api, {"id": swept}), *customers(20, seed=1))["run_id"]
    for run_id in (swept, api.cancel(endless)["id"], taught):
        assert warnings_of(api, {"id": run_id}, 2020, 50, "pro") == [FAR]
        with sql.database.read() as session:
            assert session.get(Run, run_id).summary.is_complete


def noise_csv():
    random = np.random.default_rng(0)
    return as_csv("a,b,c,d,label", *random.normal(size=(4, 900)), random.random(900) < 0.4)


@pytest.mark.one_database
@pytest.mark.parametrize("validation", [None, {"folds": 3}])
@pytest.mark.parametrize(
    ("file", "params"),
    [
        (notes_csv, {}),
        (notes_csv, {"algorithm": "soft_margin"}),
        (noise_csv, {"algorithm": "dual", "kernel": {"type": "rbf", "gamma": 30}}),
        (
            noise_csv,
            {"algorithm": "logistic", "kernel": {"type": "rbf", "gamma": 30}, "landmarks": 50},
        ),
    ],
)
def test_a_model_that_knows_its_rows_by_heart_raises_no_alarm(server, file, params, validation):
    dataset = server.api.upload(file())
    trial = Trial.of(server, dataset, max_epochs=20, validation=validation, **params)
    assert trial.drifted(trial.fresh) == set()


@pytest.mark.one_database
def test_rows_like_the_whole_file_have_not_drifted_though_groups_were_held_out(server):
    random = np.random.default_rng(0)
    shops = [f"shop{n}" for n in random.integers(200, size=3000)]
    file = as_csv("shop,group,size,label", shops, shops, *random.integers(2, size=(2, 3000)))
    dataset = server.api.upload(file, group_column="group", categorical="shop")
    trial = Trial.of(server, dataset, max_epochs=2, validation={"fraction": 0.3})
    assert trial.drifted(trial.fresh) == set()


@pytest.mark.one_database
def test_a_score_drifts_although_no_column_does(server):
    random = np.random.default_rng(0)
    a = random.normal(size=3000)
    b = a + random.normal(0, 0.3, 3000)
    trial = Trial.of(server, server.api.upload(as_csv("a,b,label", a, b, a > b)), max_epochs=20)
    trial.fresh[:, 0] = random.permutation(trial.fresh[:, 0])
    assert trial.drifted(trial.fresh) == {SCORE}


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("name", "options"), [("telco.csv", {}), ("penguins.csv", {"label_column": "species"})]
)
def test_on_real_tables_each_change_is_named_and_no_change_is_not(server, real_file, name, options):
    dataset = server.api.upload(real_file(name), **options)
    trial = Trial.of(server, dataset, algorithm="logistic", standardize=True)
    assert trial.far_share() == 0
    for size, n_batches in ((100, 60), (10_000, 5)):
        assert np.mean([bool(trial.drifted(trial.batch(size))) for _ in range(n_batches)]) < 0.05
        for change in CHANGES:
            named_or_not = [trial.is_named(change, at, size) for at in trial.columns_for(change)]
            assert set(named_or_not) == {True}, (change, size)


def tidy_often():
    worker.TIDY_SECONDS = 0.2


def test_runs_of_an_earlier_release_predict_at_once_and_get_summaries_later(tmp_path, database_url):
    record = json.loads((FOLDER / "0007.json").read_text())
    restore(database_url, "0007", record["tables"])
    with embedded(database_url) as api, querying(database_url) as sql:
        models, runs = api.context.instance(Models), record["predictions"]
        before = {run_id: api.predict({"id": run_id}, rows) for run_id, (rows, _) in runs.items()}
        assert [models.get(run_id).summary for run_id in runs] == [None] * len(before)
        with Process(tmp_path, database_url, "worker", prepare=tidy_often):
            eventually(lambda: all(models.get(run_id).has_whole_summary for run_id in runs))
        assert sql("SELECT * FROM backfills") == []
        for run_id, (rows, _) in runs.items():
            assert api.predict({"id": run_id}, rows)["scores"] == before[run_id]["scores"]
