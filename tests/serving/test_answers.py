"""What predict says beside labels and scores: ids, the likeliest labels, and CSV."""

import json

import numpy as np
import pytest

from tests.support.client import ok, problem
from tests.support.models import SPECIES, numeric_run
from tests.support.subscribers import as_file, csv_rows, subscribers

pytestmark = pytest.mark.one_database

CSV = {"Accept": "text/csv"}
ROW = {"months": 3, "plan": "monthly", "charge": 90}


@pytest.fixture(scope="module")
def path(server):
    dataset = server.api.upload(as_file(subscribers(300)))
    return f"/v1/runs/{server.api.train(dataset['id'], algorithm='logistic')['id']}/predict"


def as_csv(rows):
    return as_file([",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)])


@pytest.mark.parametrize(
    ("more", "query", "ids"),
    [
        ({"customerID": "007"}, {}, ["007"]),
        ({"note": "hello", "CUSTOMERID": 2**60 + 1}, {}, [str(2**60 + 1)]),
        ({"note": "hello", "account_id": "a"}, {}, ["a"]),
        ({"customerID": "a", "note": "01"}, {"id_column": "note"}, ["01"]),
        ({"customerID": ""}, {}, [None]),
        ({"customerID": "a"}, {"id_column": ""}, None),
        ({"note": "hello"}, {}, None),
    ],
)
def test_ids_and_extra_columns_are_treated_alike_in_a_file_and_in_json(api, path, more, query, ids):
    rows = [more | ROW]
    answer = ok(api.post(path, json={"features": rows}, params=query))
    assert answer.pop("ids", None) == ids
    assert answer == ok(api.post(path, json={"features": [ROW]}))
    for content in (as_csv(rows), json.dumps(rows)):
        assert ok(api.post(path, content=content, params=query)).get("ids") == ids


def test_an_id_column_that_the_rows_lack_is_refused(api, path):
    for body in ({"json": {"features": [ROW]}}, {"content": as_csv([ROW])}):
        problem(api.post(path, **body, params={"id_column": "who"}), 422, "id_column", "who")


def test_a_stored_dataset_gives_its_ids(api, path):
    dataset = api.upload(as_file(subscribers(50)))
    answer = ok(api.post(path, json={"dataset_id": dataset["id"]}))
    assert answer["ids"] == [f"{row:07}-K" for row in range(50)]


def test_csv_has_a_line_for_each_row_with_its_id_and_named_probabilities(api, path):
    content = as_file([*subscribers(60_000), "=evil(),3,weekly,90,No"])
    answer, response = (
        ok(api.post(path, content=content)),
        api.post(path, content=content, headers=CSV),
    )
    rows = csv_rows(response)
    assert answer["probability_labels"] == ["No", "Yes"]
    assert list(rows[0]) == ["customerID", "label", "probability_No", "probability_Yes"]
    assert [row["customerID"] for row in rows] == [*answer["ids"][:-1], "'=evil()"]
    assert [row["label"] for row in rows] == answer["labels"]
    assert [float(row["probability_No"]) for row in rows] == [p for p, _ in answer["probabilities"]]
    assert json.loads(response.headers["Novikoff-Warnings"]) == answer["warnings"] != []


def test_csv_of_a_run_without_probabilities_has_its_scores(api):
    run, features = numeric_run(api, "against the rest")
    body = {"features": [features[0], features[-1]]}
    answer = api.predict(run, body["features"])
    rows = csv_rows(api.post(f"/v1/runs/{run['id']}/predict", json=body, headers=CSV))
    assert [(row["label"], float(row["score_2"])) for row in rows] == [
        ("", answer["scores"][0][0]),
        ("2", answer["scores"][1][0]),
    ]


@pytest.mark.parametrize("kind", ["multinomial", "threshold", "logistic, against the rest"])
def test_top_and_unsure_follow_from_the_probabilities(api, kind):
    run, features = numeric_run(api, kind)
    path, body = f"/v1/runs/{run['id']}/predict", {"features": features}
    whole = ok(api.post(path, json=body))
    answer = ok(api.post(path, json=body, params={"top": 2, "min_probability": 0.6}))
    assert list(answer) == ["labels", "top", "unsure", "warnings"]
    assert answer["labels"] == whole["labels"]
    own = []
    for label, row, top in zip(whole["labels"], whole["probabilities"], answer["top"], strict=True):
        chances = dict(zip(whole["probability_labels"], row, strict=True))
        assert [one["probability"] for one in top] == sorted(row, reverse=True)[:2]
        assert all(chances[one["label"]] == one["probability"] for one in top)
        own.append(1 - chances[1] if label is None else chances[label])
    assert answer["unsure"] == (np.array(own) < 0.6).tolist()
    assert set(answer["unsure"]) == {True, False}


def test_top_needs_probabilities_and_takes_more_than_there_are_labels(api):
    body = {"features": SPECIES["features"][:1]}
    plain, logistic = (numeric_run(api, kind)[0] for kind in ("several labels", "multinomial"))
    for query in ({"top": 1}, {"min_probability": 0.5}):
        refused = api.post(f"/v1/runs/{plain['id']}/predict", json=body, params=query)
        problem(refused, 422, next(iter(query)), "probabilities")
    answer = ok(api.post(f"/v1/runs/{logistic['id']}/predict?top=99", json=body))
    assert [one["label"] for one in answer["top"][0]] == ["setosa", "vérsicolor", "virginica"]
