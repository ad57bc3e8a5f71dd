"""That every kind of term gives the service's numbers is checked in `tests/exports`."""

import json
import warnings

import numpy as np
import pytest
from scipy.sparse import csr_array

import novikoff
from novikoff.sdk.loaded import LoadedModel
from tests.sdk.recording import FOLDER
from tests.support.client import ok
from tests.support.curved import curved_run

RECORDED = {
    f"{path.stem}, {name}": case
    for path in sorted(FOLDER.glob("*.json"))
    for name, case in json.loads(path.read_text()).items()
}


def loaded(client, run, folder):
    client.export(run, folder / "model.json")
    return novikoff.load(folder / "model.json")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", RECORDED)
def test_an_export_of_a_release_predicts_what_that_release_did(name):
    export, rows, answer = (RECORDED[name][key] for key in ("export", "rows", "answer"))
    model = LoadedModel(json.dumps(export).encode())
    assert model.predict(rows).tolist() == answer["labels"]
    assert model.decision_function(rows).tolist() == answer["scores"]
    if "probabilities" in answer:
        assert model.predict_proba(rows) == pytest.approx(np.array(answer["probabilities"]), 1e-12)
    else:
        with pytest.raises(ValueError, match="validated or logistic"):
            model.predict_proba(rows)


@pytest.mark.one_database
@pytest.mark.parametrize("curves", [False, True])
def test_a_file_is_read_as_the_training_file_was(client, api, tmp_path, curves):
    lines = [
        f"P{n};{n % 7},5;{'male.' if n == 3 else ['male', 'female'][n % 2]};"
        f"{1 + n % 28}/{1 + n % 12}/2021;{-999 if n % 10 == 0 else n % 4};{n % 3 % 2}"
        for n in range(90)
    ]
    (tmp_path / "a.csv").write_text("\n".join(["id;size;sex;day;kids;label", *lines]))
    dataset = client.upload(tmp_path / "a.csv", missing_values=["-999"])
    assert dataset["detected"]["respelled_categories"] == {"sex": {"male.": "male"}}
    run = client.train(dataset, algorithm="logistic", use=["day"], curves=curves)
    model, new = loaded(client, run, tmp_path), tmp_path / "new.csv"
    for content in (
        "kids;day;sex;size;more\n-999;03/04/2021;male.;1,500;x\n2;04/03/2021;NA;2;y\n",
        "Q1;1,500;FEMALE;05/06/2021;-999.0\n",
    ):
        new.write_text(content)
        served = ok(api.post(f"/v1/runs/{run['id']}/predict", files={"file": content.encode()}))
        with warnings.catch_warnings(record=True, action="always") as raised:
            assert model.predict_proba(new).tolist() == served["probabilities"]
        assert [str(one.message) for one in raised] == served["warnings"] != []
    with pytest.raises(ValueError, match="strict"):
        model.predict(new, strict=True)
    new.write_text("kids;day;sex;size\n1;03/04/2021;male;big\n")
    with pytest.raises(ValueError, match='Line 2, column "size" is "big"'):
        model.predict(new)


@pytest.mark.one_database
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_feature_that_training_never_saw_still_adds_to_a_distance(client, api, tmp_path):
    run = client.train(
        api.upload(b"1 1:1\n-1 2:1\n")["id"], algorithm="dual", kernel={"type": "rbf"}
    )
    served = ok(api.post(f"/v1/runs/{run['id']}/predict", files={"file": b"1 1:1 4:1\n1 1:1\n"}))
    scores = loaded(client, run, tmp_path).decision_function(
        csr_array([[1, 0, 0, 1], [1, 0, 0, 0]])
    )
    assert scores.tolist() == served["scores"]
    assert scores[0] != scores[1]


@pytest.mark.one_database
def test_a_damaged_export_is_refused(api):
    content = api.get(f"/v1/runs/{curved_run(api, 'landmarks')[0]['id']}/export").content
    for damage in (
        lambda one: one["classifiers"][0]["weights"].pop(),
        lambda one: one["tables"][0]["values"][0].append(1),
        lambda one: one["tables"][1]["axes"][0].update(column=99),
        lambda one: one["encoding"]["landmarks"]["rows"][0]["indices"].__setitem__(0, 10**6),
        lambda one: one["encoding"]["landmarks"]["factor"].pop(),
        lambda one: one["encoding"]["means"].pop(),
        lambda one: one.pop("labels"),
    ):
        damage(export := json.loads(content))
        with pytest.raises(ValueError, match="damaged"):
            LoadedModel(json.dumps(export).encode())
    for other in (content[:-9], b"", b"[]", b"\x80\x04K\x01."):
        with pytest.raises(ValueError, match="not a JSON export"):
            LoadedModel(other)
    with pytest.raises(ValueError, match="Upgrade Novikoff"):
        LoadedModel(json.dumps(json.loads(content) | {"format_version": 4}).encode())
