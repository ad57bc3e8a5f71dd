import csv
import io

import numpy as np
import pytest
from sklearn.datasets import load_iris

from tests.support.audits import documented_check
from tests.support.client import LI_HANG, WAIT, XOR, ok, problem
from tests.support.embedded import embedded
from tests.support.models import SPECIES
from tests.support.service import eventually

one_database = pytest.mark.one_database


def noise(count=200):
    features = np.random.default_rng(0).normal(size=(count, 4))
    return {"features": features.tolist(), "labels": [0, 1] * (count // 2)}


def suspects(api, audit, **query):
    return api.pages(f"/v1/audits/{audit['id']}/rows", "rows", **query)


def ends(audit):
    found = [one["fewest_rows"] for one in audit["classifiers"]]
    return [(one["at_least"], one["at_most"]) for one in found]


def is_separable_without(api, dataset_id, rows):
    revised = api.revise(dataset_id, drop_rows=rows)
    return ok(api.post(f"/v1/datasets/{revised['id']}/bound", headers=WAIT))["separable"]


def test_one_iris_stands_between_two_species(api):
    features, labels = load_iris(return_X_y=True)
    dataset_id = api.add(SPECIES)["id"]
    audit = api.audit(dataset_id, positive_label="virginica")
    (found,) = audit["classifiers"]
    assert (audit["status"], ends(audit)) == ("succeeded", [(1, 1)])
    documented_check(found["fewest_rows"], features, np.where(labels == 2, 1, -1))
    revised = api.revise(dataset_id, drop_rows=found["fewest_rows"]["rows"])
    assert api.train(revised["id"], positive_label="virginica", max_epochs=1)["separable"] is True
    listed = {one["row"]: one for one in suspects(api, audit, limit=2)}
    assert "among `rows`" in listed[found["fewest_rows"]["rows"][0]]["reasons"][0]
    assert {one["suggested_label"] for one in listed.values()} == {None, "virginica"}
    bound = found["mistake_bound"]
    root = (bound["radius"] + bound["deviation"]) / bound["margin"]
    assert bound["per_epoch"] == pytest.approx(root**2)


@one_database
def test_separable_data_gives_0_and_0_and_the_bias_is_part_of_the_question(api):
    dataset_id = api.add(LI_HANG)["id"]
    audit = api.audit(dataset_id)
    assert (ends(audit), "separable" in audit["explanation"]) == ([(0, 0)], True)
    assert ends(api.audit(dataset_id, fit_bias=False)) == [(1, 1)]


@one_database
def test_suspects_are_named_as_in_the_file_and_stay_text_in_a_spreadsheet(api):
    lines = [f"=A{row},{row % 3 * 10 + row / 100},1,{'abc'[row % 3]}" for row in range(90)]
    content = "\n".join(["Title", "id,x,w,label", "none,0.5,0,c", *lines, "twin,0.03,1,c"]).encode()
    audit = api.audit(api.upload(content, weight_column="w")["id"], max_seconds=4)
    first = suspects(api, audit)[0]
    assert [first[name] for name in ("row", "line", "id", "label")] == [91, 94, "twin", "c"]
    assert (first["suggested_label"], first["suspicion"] > 0.5) == ("a", True)
    assert 'contradicts the identical row 4 (line 7, id "=A3")' in first["reasons"][0]
    assert "far on the wrong side" in first["reasons"][-1]
    assert audit["classifiers"][2]["fewest_rows"]["ids"] == ["twin"]
    assert audit["suspects"]["likely_mislabelled"] == 1
    file = api.get(f"/v1/audits/{audit['id']}/rows", params={"format": "csv", "limit": 1})
    written = list(csv.DictReader(io.StringIO(file.text)))
    assert len(written) == audit["suspects"]["n_rows"]
    assert "'=A3" in [one["id"] for one in written]


def test_a_cancelled_audit_keeps_what_it_found_and_can_be_listed_and_deleted(api):
    dataset, key = noise(), {"Idempotency-Key": "an audit to cancel"}
    dataset_id = api.add(dataset)["id"]
    start = f"/v1/datasets/{dataset_id}/audit"
    audit = ok(api.post(start, json={"max_seconds": 3600}, headers=key), 202)
    assert api.post(start, json={"max_seconds": 3600}, headers=key).json()["id"] == audit["id"]
    path = f"/v1/audits/{audit['id']}"

    def has_found():
        found = ok(api.get(path))
        return found["suspects"] and ends(found)[0][0] > 5

    eventually(has_found, 120)
    audit = ok(api.post(f"{path}/cancel"))
    assert audit["status"] == "cancelled"
    assert "The classes overlap" in audit["explanation"]
    assert audit["suspects"]["likely_mislabelled"] == 0
    features, signs = np.array(dataset["features"]), np.array(dataset["labels"]) * 2 - 1
    documented_check(audit["classifiers"][0]["fewest_rows"], features, signs)
    (listed,) = api.pages("/v1/audits", "audits", dataset_id=dataset_id)
    assert listed == {name: value for name, value in audit.items() if name != "classifiers"}
    assert api.delete(path).status_code == 204
    problem(api.get(f"{path}/rows"), 404)


@one_database
def test_dropping_the_rows_gives_separable_data_though_it_moves_the_means_of_gaps(api):
    # With row 6, the gap is filled with 95. Without it the mean is 2.8, among the other label.
    features = [[0], [1], [2], [3], [4], [8], [1109], [None], [9], [-1], [-2], [-3], [10]]
    dataset_id = api.add({"features": features, "labels": [0, 0, 0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 1]})[
        "id"
    ]
    audit = api.audit(dataset_id, max_seconds=2)
    assert audit["classifiers"][0]["fewest_rows"]["rows"] == [6, 7]
    assert "exactly that many. `rows` has 1 more" in audit["explanation"]
    assert is_separable_without(api, dataset_id, [6]) is False
    assert is_separable_without(api, dataset_id, [6, 7]) is True


@one_database
def test_a_bad_request_names_its_cause_and_a_deleted_dataset_takes_its_audits(server, api):
    dataset_id = api.add(XOR)["id"]
    start = f"/v1/datasets/{dataset_id}/audit"
    problem(api.post(start, json={"positive_label": 7}), 422, "positive_label", "-1 (2)")
    problem(api.post(start, json={"max_seconds": 0}), 422, "max_seconds")
    with embedded(server.database_url, max_validated_scores=3) as small:
        problem(small.post(start), 422, "NOVIKOFF_MAX_VALIDATED_SCORES")
    audit = api.post(start).json()
    assert api.delete(f"/v1/datasets/{dataset_id}").status_code == 204
    problem(api.get(f"/v1/audits/{audit['id']}"), 404)


@one_database
@pytest.mark.parametrize(
    ("name", "least", "most"),
    [("banknote_authentication.csv", 7, 7), ("ionosphere.csv", 2, 6), ("diabetes.arff", 57, 149)],
)
def test_real_files_get_tight_intervals(api, real_file, name, least, most):
    dataset_id = api.upload(real_file(name))["id"]
    path = api.post(f"/v1/datasets/{dataset_id}/audit", json={"max_seconds": 600}).headers[
        "Location"
    ]

    def is_tight():
        found = [one["fewest_rows"] for one in ok(api.get(path))["classifiers"]]
        return any(one and one["at_least"] >= least and one["at_most"] <= most for one in found)

    eventually(is_tight, 300)
    (found,) = ok(api.post(f"{path}/cancel"))["classifiers"]
    rows = api.pages(f"/v1/datasets/{dataset_id}/rows", "rows")
    signs = np.array([1 if row["label"] == found["positive_label"] else -1 for row in rows])
    documented_check(found["fewest_rows"], np.array([row["features"] for row in rows]), signs)
    assert is_separable_without(api, dataset_id, found["fewest_rows"]["rows"]) is True


@one_database
def test_the_audit_and_the_verdict_both_leave_out_rows_of_weight_0(api):
    line = {"features": [[1], [2], [3], [4], [5]], "labels": [0, 0, 1, 1, 0]}
    dataset_id = api.add(line | {"row_weights": [1, 1, 1, 1, 0]})["id"]
    assert ends(api.audit(dataset_id)) == [(0, 0)]
    assert ok(api.post(f"/v1/datasets/{dataset_id}/bound", headers=WAIT))["separable"] is True


@one_database
def test_it_does_not_advise_dropping_a_whole_label(api):
    dataset = api.add({"features": [[1], [2], [3], [4], [5]], "labels": [0, 0, 1, 0, 0]})
    assert "every row of one side" in api.audit(dataset["id"])["explanation"]
