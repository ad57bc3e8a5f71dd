"""The limits on text hold for every way in, and leave what is stored as it was."""

import numpy as np
import pytest

from novikoff.learning import interrupting, text_length
from novikoff.training import preparing
from tests.support.client import WAIT, ok, problem
from tests.support.embedded import embedded
from tests.support.models import named, reviews, saved
from tests.support.packed_files import LIGATURE, csv_of, gzipped, letters
from tests.support.service import Process

pytestmark = pytest.mark.one_database

CELL_LIMIT = "NOVIKOFF_MAX_CELL_CHARACTERS"


@pytest.fixture(scope="module")
def run(server):
    return server.api.train(server.api.upload(reviews(), text="review", drop="stars")["id"])


def ways_in(api, run, cells):
    path, name, rows = f"/v1/runs/{run['id']}/predict", named(api, run), [[one] for one in cells]
    tensor = {"name": "features", "datatype": "BYTES", "shape": [len(cells), 1], "data": cells}
    return [
        api.post(path, json={"features": rows}),
        api.post(path, content=csv_of(*cells)),
        api.post(path, content=saved(np.array(rows))),
        api.post(f"/v2/models/{name}/infer", json={"inputs": [tensor]}),
        api.send_feedback(name, rows, ["pos"] * len(cells)),
    ]


@pytest.mark.parametrize("cell", ["a" * 1_000_001, LIGATURE * 55_556], ids=["long", "growing"])
def test_too_long_a_cell_is_refused_however_it_comes(api, run, cell):
    dataset = {"features": [["good"], [cell]], "labels": [0, 1]}
    answers = ways_in(api, run, ["good", cell])
    answers += [
        api.post("/v1/datasets", json=dataset),
        api.post("/v1/train", json={"dataset": dataset}),
    ]
    answers.append(api.post("/v1/datasets", content=gzipped(csv_of("good", cell))))
    assert [(one.status_code, CELL_LIMIT in one.text) for one in answers] == [(413, True)] * 8
    scoring = api.score(gzipped(csv_of("good", cell, "bad")), run_id=run["id"])
    rows = api.scored_rows(scoring)
    assert [(one["id"], one["label"]) for one in rows] == [
        ("r0", "pos"),
        ("r1", None),
        ("r2", "neg"),
    ]
    assert CELL_LIMIT in rows[1]["error"]


def test_all_the_text_of_a_request_has_a_limit_too(server, run):
    with embedded(server.database_url, max_predicted_characters=100) as api:
        answers = ways_in(api, run, [LIGATURE * 2] * 3)
        assert [one.status_code for one in answers] == [413] * 5
        assert all("NOVIKOFF_MAX_PREDICTED_CHARACTERS" in one.text for one in answers)
        assert len(api.predict(run, [["a" * 50]] * 2)["labels"]) == 2


def test_what_was_stored_under_higher_limits_opens_and_predicts(server):
    name, label, long = "n" * 50, "l" * 50, "good " * 50 + "film"
    content = f"{name},label\n{long},{label}\nbad film,other\n".encode()
    dataset = server.api.upload(content, text=name)
    run = server.api.train(dataset["id"])
    before = server.api.predict(run, [["good film"]])
    with embedded(server.database_url, max_cell_characters=60, max_name_characters=20) as api:
        path = f"/v1/runs/{run['id']}/predict"
        assert api.pages(f"/v1/datasets/{dataset['id']}/rows", "rows")[0]["features"] == [long]
        assert api.predict(run, [{name: "good film"}]) == before
        assert ok(api.post(path, content=f"{name}\ngood film\n"))["scores"] == before["scores"]
        assert ok(api.post(path, json={"dataset_id": dataset["id"]}))["labels"] == [label, "other"]
        api.revise(dataset["id"], relabel=[{"row": 1, "label": "third"}])
        problem(api.post(path, json={"features": [[long]]}), 413, CELL_LIMIT)


def test_rows_get_the_same_scores_in_batches_of_little_text(server, run, monkeypatch):
    rows = [["not good " * n + "bad"] for n in range(20)]
    whole = server.api.predict(run, rows)
    monkeypatch.setattr(text_length, "BATCH_CHARACTERS", 50)
    with embedded(server.database_url) as api:
        assert api.predict(run, rows) == whole


def test_contributions_repeat_only_the_start_of_a_long_cell(api):
    long = {"kind": "k" * 5000, "review": "good " * 1000}
    rows = [long, {"kind": "short", "review": "bad"}]
    run = api.train(api.add({"features": rows, "labels": [1, 0], "text": ["review"]})["id"])
    path = f"/v1/runs/{run['id']}/predict?include=contributions"
    (entries,) = ok(api.post(path, json={"features": [long]}))["contributions"]
    assert {one["feature"]: one["cells"] for one in entries} == {
        f"kind={'k' * 1000}…": ["k" * 1000 + "…"],
        "review:good": ["good " * 200 + "…"],
    }


def no_grace():
    preparing.latest_end, interrupting.CHECK_SECONDS = float, 0


def test_long_texts_are_split_within_max_seconds(database_url, tmp_path):
    with (
        embedded(database_url) as api,
        Process(tmp_path, database_url, "worker", prepare=no_grace),
    ):
        for length, status in ((10_000, "succeeded"), (10_001, "failed")):
            content = csv_of(letters(length), letters(length, seed=1))
            dataset = api.upload(content, text="review")
            run = ok(api.start(dataset["id"], WAIT, max_seconds=1e-6))
            assert run["status"] == status
        assert run["error"].endswith("Raise it, or take fewer long texts.")
