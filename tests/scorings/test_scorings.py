import io

import numpy as np
import pyarrow.parquet as pq
import pytest

from tests.support.client import WAIT, ok, problem
from tests.support.embedded import embedded
from tests.support.models import NUMERIC_RUNS, named, numeric_run, point, reviews
from tests.support.service import Process, eventually
from tests.support.subscribers import CURVES, as_file, csv_rows, subscribers

LINES = subscribers(1500, seed=1)
FILE = as_file(LINES)
IDS = [line.partition(",")[0] for line in LINES[1:]]


@pytest.fixture(scope="module")
def run(server):
    return server.api.train(server.api.upload(as_file(subscribers(2000)))["id"], **CURVES)


def predicted(api, run, content=FILE, **query):
    return ok(api.post(f"/v1/runs/{run['id']}/predict", content=content, params=query))


def download(api, scoring, form):
    return api.get(f"/v1/scorings/{scoring['id']}/rows", params={"format": form})


def test_a_file_is_scored_with_ids_and_named_probabilities_as_predict_has_them(api, run):
    scoring, expected = api.score(FILE, run_id=run["id"]), predicted(api, run)
    assert (scoring["status"], scoring["progress"]) == ("succeeded", 1)
    assert (scoring["n_rows"], scoring["n_failed"], scoring["warnings"]) == (1500, 0, [])
    rows = api.scored_rows(scoring, limit=700)
    assert rows == [
        {"row": row, "customerID": id_, "label": label}
        | {"probability_No": no, "probability_Yes": yes, "warning": None, "error": None}
        for row, (id_, label, (no, yes)) in enumerate(
            zip(IDS, expected["labels"], expected["probabilities"], strict=True)
        )
    ]
    assert pq.read_table(io.BytesIO(download(api, scoring, "parquet").content)).to_pylist() == rows
    written = csv_rows(download(api, scoring, "csv"))
    assert [list(one) for one in written] == [list(one) for one in rows]
    assert [one["customerID"] for one in written] == IDS
    assert [float(one["probability_Yes"]) for one in written] == [
        one["probability_Yes"] for one in rows
    ]


def test_a_bad_row_gets_its_error_and_the_others_are_scored(api, run):
    bad = {0: "a,12,monthly,lots,No", 700: "b,12", 1499: "c,12,monthly,1e999,No"}
    content = as_file([LINES[0], *(bad.get(row, line) for row, line in enumerate(LINES[1:]))])
    scoring = api.score(content, run_id=run["id"], reasons=1)
    assert (scoring["status"], scoring["n_rows"], scoring["n_failed"]) == ("succeeded", 1500, 3)
    assert scoring["warnings"][0].startswith(
        "3 rows could not be scored. The first is row 0: Line 2"
    )
    rows, labels = api.scored_rows(scoring), predicted(api, run)["labels"]
    assert [one["label"] for one in rows] == [
        None if row in bad else label for row, label in enumerate(labels)
    ]
    assert [one["customerID"] for one in rows if one["error"]] == ["a", "b", "c"]
    assert 'Line 2, column "charge" is "lots"' in rows[0]["error"]
    assert (rows[700]["probability_No"], rows[700]["reason_1"]) == (None, None)


@pytest.mark.one_database
def test_a_row_whose_score_overflows_is_one_bad_row(api):
    run = api.train({"features": [[3, 3], [4, 3], [1, 1]], "labels": [1, 1, -1]})
    rows = api.scored_rows(api.score(b"4,4\n1e308,1e308\n0,1\n", run_id=run["id"]))
    assert [(one["label"], one["score_1"]) for one in rows] == [(1, 5), (None, None), (-1, -2)]
    assert "overflows" in rows[1]["error"]


@pytest.mark.one_database
def test_an_odd_row_gets_a_warning_which_strict_makes_its_error(api, run):
    content = as_file([*LINES[:3], "x,12,weekly,60,No"])
    scoring = api.score(content, run_id=run["id"])
    *_, odd = api.scored_rows(scoring)
    assert (scoring["n_warned"], odd["warning"]) == (1, 'Column "plan" has an unknown category.')
    assert odd["label"]
    first, _, refused = api.scored_rows(api.score(content, run_id=run["id"], strict=True))
    assert (refused["label"], refused["error"], first["error"]) == (None, odd["warning"], None)
    only = api.score(as_file([LINES[0], "x,12,weekly,60,No"]), run_id=run["id"], strict=True)
    assert (only["n_rows"], only["n_failed"]) == (1, 1)


def test_the_reasons_are_the_largest_contributions_that_speak_for_the_label(api, run):
    rows = api.scored_rows(api.score(FILE, run_id=run["id"], reasons=3))
    expected = predicted(api, run, include="contributions")
    assert {one["label"] for one in rows} == {"Yes", "No"}
    seen = set()
    for row, entries, speaks_for in zip(
        rows, expected["contributions"], expected["explained_labels"], strict=True
    ):
        sign = 1 if row["label"] == speaks_for else -1
        entries = sorted(entries, key=lambda one: -sign * one["contribution"])
        entries = [one for one in entries if one["columns"] and sign * one["contribution"] > 0]
        for rank in range(3):
            text, amount = row[f"reason_{rank + 1}"], row[f"reason_{rank + 1}_contribution"]
            if rank >= len(entries):
                assert (text, amount) == (None, None)
                continue
            cells = zip(entries[rank]["columns"], entries[rank]["cells"], strict=True)
            assert text == " and ".join(f"{n} = {str(c).removesuffix('.0')}" for n, c in cells)
            assert amount == pytest.approx(sign * entries[rank]["contribution"])
            seen.add(len(entries[rank]["columns"]))
    assert seen == {1, 2}


@pytest.mark.one_database
def test_a_word_is_a_reason_too(api):
    run = api.train(api.upload(reviews(), text="review")["id"], algorithm="logistic", cost=100)
    content = b"stars,review\n3,the plot was not good\n"
    (row,) = api.scored_rows(api.score(content, run_id=run["id"], reasons=1))
    assert (row["label"], row["reason_1"]) == ("neg", "review has 'not good'")


@pytest.mark.one_database
@pytest.mark.parametrize("kind", NUMERIC_RUNS)
def test_every_kind_of_run_scores_as_it_predicts(api, kind):
    run, features = numeric_run(api, kind)
    content = as_file(",".join(map(repr, row)) for row in features)
    rows, expected = (
        api.scored_rows(api.score(content, run_id=run["id"], reasons=2)),
        predicted(api, run, content),
    )
    assert [one["label"] for one in rows] == expected["labels"]
    figures = [[v for name, v in one.items() if name.startswith(("prob", "score"))] for one in rows]
    np.testing.assert_allclose(figures, expected.get("probabilities", expected["scores"]), 1e-9)


def test_a_dataset_is_scored_as_its_file_is_and_by_the_version_that_was_asked(api, run):
    name, dataset = named(api, run), api.upload(FILE)
    point(api, name, api.train(dataset["id"], algorithm="logistic"), force=True)
    scoring = api.score(dataset["id"], model=name, version=1, top=1, min_probability=0.8)
    assert (scoring["model"], scoring["version"], scoring["run_id"]) == (name, 1, run["id"])
    rows = api.scored_rows(scoring)
    assert rows == api.scored_rows(api.score(FILE, run_id=run["id"], top=1, min_probability=0.8))
    assert [one["unsure"] for one in rows] == [one["top_1_probability"] < 0.8 for one in rows]
    assert api.score(FILE, model=name)["version"] == 2
    assert len(api.pages("/v1/scorings", "scorings", model=name, limit=1)) == 2


@pytest.mark.one_database
def test_a_scoring_says_which_columns_have_moved(api, run):
    def in_cents(line):
        *start, charge, label = line.split(",")
        return ",".join([*start, str(round(float(charge) * 100)), label])

    assert not api.score(FILE, run_id=run["id"])["drift"]["drifted"]
    moved = api.score(as_file([LINES[0], *map(in_cents, LINES[1:])]), run_id=run["id"])
    drifted = {one["column"] for one in moved["drift"]["columns"] if one["drifted"]}
    assert (drifted, moved["drift"]["n_rows"]) == ({"charge", "(score)"}, 1500)
    assert moved["n_warned"] > 1400


@pytest.mark.one_database
def test_users_text_stays_text_in_a_spreadsheet_and_is_exact_in_parquet(api):
    trained = b'label,=x,class\n"=1+1",1,@a\n"x;=2",5,"b,c"\n'
    run = api.train(api.upload(trained, id_column="label", label_column="class")["id"])
    scoring = api.score(trained, run_id=run["id"], reasons=1)
    first, second = csv_rows(download(api, scoring, "csv"))
    (id_name,) = (name for name in first if name.startswith("label_"))
    assert (first[id_name], first["label"], second[id_name]) == ("'=1+1", "'@a", "x;'=2")
    assert (second["label"], second["reason_1"]) == ("b,c", "'=x = 5")
    table = pq.read_table(io.BytesIO(download(api, scoring, "parquet").content))
    assert table[id_name].to_pylist() == ["=1+1", "x;=2"]


@pytest.mark.one_database
def test_what_cannot_be_scored_at_all_is_refused_or_fails_with_its_cause(api, run):
    problem(api.start_scoring(FILE), 422, "model", "run_id")
    problem(api.start_scoring(FILE, model="none-such"), 404)
    problem(api.start_scoring(FILE, run_id=run["id"], version=1), 422, "version")
    plain = api.train(api.upload(FILE)["id"], max_epochs=1)
    problem(api.start_scoring(FILE, run_id=plain["id"], top=1), 422, "top", "probabilities")
    other = api.upload(b"a,b\n1,x\n2,y\n")["id"]
    problem(api.start_scoring(other, run_id=run["id"]), 422, "lacks")
    failed = api.score(FILE.replace(b"charge", b"fee"), run_id=run["id"])
    assert (failed["status"], 'lacks "charge"' in failed["error"]) == ("failed", True)
    problem(download(api, failed, "csv"), 409, 'lacks "charge"')
    late = api.score(FILE, run_id=run["id"], max_seconds=1e-9)
    assert (late["status"], late["error"][:12]) == ("failed", "max_seconds:")


def test_a_retry_makes_no_second_scoring_and_a_form_may_hold_the_fields(api, run):
    def send():
        form = {"data": {"run_id": run["id"]}, "files": {"file": ("march.csv", FILE)}}
        return ok(api.post("/v1/scorings", **form, headers=WAIT | {"Idempotency-Key": run["id"]}))

    assert send() == send()
    assert send()["name"] == "march.csv"


def test_the_rows_outlive_the_run_and_the_file_is_not_kept(api, sql):
    run = api.train(api.upload(FILE)["id"], max_epochs=1)
    scoring = api.score(FILE, run_id=run["id"])
    assert api.delete(f"/v1/runs/{run['id']}").status_code == 204
    assert len(api.scored_rows(scoring)) == 1500

    def stored(table):
        return sql(f"SELECT 1 FROM {table} WHERE scoring_id = '{scoring['id']}'")

    eventually(lambda: not stored("scoring_chunks"))
    assert stored("scoring_blocks")
    assert api.delete(f"/v1/scorings/{scoring['id']}").status_code == 204
    assert not stored("scoring_blocks")
    problem(api.get(f"/v1/scorings/{scoring['id']}"), 404)


def test_a_pending_scoring_can_be_cancelled_or_deleted_and_fails_without_its_run(
    tmp_path, database_url
):
    with embedded(database_url) as api:
        with Process(tmp_path, database_url, "worker"):
            kept, gone = (api.train(api.upload(FILE)["id"], max_epochs=1) for _ in range(2))
        cancelled, deleted, orphan, last = (
            f"/v1/scorings/{ok(api.start_scoring(FILE, run_id=run['id']), 202)['id']}"
            for run in (kept, kept, gone, kept)
        )
        problem(api.get(f"{last}/rows"), 409, "queued")
        assert ok(api.post(f"{cancelled}/cancel"))["status"] == "cancelled"
        assert api.delete(deleted).status_code == 204
        assert api.delete(f"/v1/runs/{gone['id']}").status_code == 204
        with Process(tmp_path, database_url, "worker"):
            assert "was deleted" in ok(api.get(orphan, headers=WAIT))["error"]
            assert ok(api.get(last, headers=WAIT))["n_rows"] == 1500
        assert ok(api.get(cancelled))["n_rows"] == 0
