import numpy as np
import pytest
from sklearn import metrics

from novikoff.datasets import Dataset
from novikoff.evaluations import measuring
from tests.support.client import LI_HANG, ok, problem
from tests.support.embedded import embedded
from tests.support.models import IRIS, SHIRTS, SPECIES


def post(api, run, dataset):
    dataset_id = dataset if isinstance(dataset, str) else api.add(dataset)["id"]
    return api.post(f"/v1/runs/{run['id']}/evaluate", json={"dataset_id": dataset_id})


def test_the_figures_are_scikit_learns_on_held_out_rows(server, api, monkeypatch):
    train, test = ({key: rows[start::2] for key, rows in SPECIES.items()} for start in (0, 1))
    run = api.train(train, standardize=True, max_epochs=20)
    predicted, actual = api.predict(run, test["features"]), test["labels"]
    found = ok(post(api, run, test))
    assert found["accuracy"] == metrics.accuracy_score(actual, predicted["labels"]) < 1
    assert found["confusion"] == metrics.confusion_matrix(actual, predicted["labels"]).tolist()
    rates = [[one[k] for one in found["per_label"]] for k in ("precision", "recall", "f1", "count")]
    expected = metrics.precision_recall_fscore_support(actual, predicted["labels"])
    np.testing.assert_allclose(rates, expected)
    assert found["wrong_rows"] == np.flatnonzero(np.array(actual) != predicted["labels"]).tolist()
    signs = np.where(np.array(actual)[:, None] == run["labels"], 1, -1)
    for loss, figures in (("loss", "scores"), ("distance_loss", "distances")):
        each = np.maximum(-signs * predicted[figures], 0).sum(axis=0)
        assert [one[loss] for one in found["classifiers"]] == pytest.approx(each)
        assert found[loss] == pytest.approx(each.sum())

    monkeypatch.setattr(measuring, "_BATCH_CELLS", 28)
    with embedded(server.database_url) as other:
        dataset = other.context.database.load(Dataset, found["dataset_id"])
        measurement = measuring.Measurement(other.context, run["id"], dataset)
        counts = measurement.start()
        while counts.n_rows < measurement.n_rows:
            measurement.add_batch(counts)
        batched = measurement.figures(counts)
    assert len(counts.batches) == 11
    assert (batched["confusion"], batched["wrong_rows"]) == (
        found["confusion"],
        found["wrong_rows"],
    )
    assert batched["distance_loss"] == pytest.approx(found["distance_loss"])


@pytest.mark.one_database
def test_with_a_positive_label_the_rest_is_one_and_takes_in_unseen_labels(api):
    run = api.train(IRIS, positive_label=0)
    found = ok(post(api, run, IRIS | {"labels": [*IRIS["labels"][:-1], 7]}))
    assert (found["labels"], found["confusion"]) == ([None, 0], [[100, 0], [0, 50]])
    assert (found["accuracy"], found["loss"], found["unseen_labels"]) == (1, 0, [7])


@pytest.mark.one_database
@pytest.mark.parametrize("positive_label", [None, -1, 1])
def test_two_labels_keep_their_names(api, positive_label):
    run = api.train(LI_HANG, positive_label=positive_label)
    found = ok(post(api, run, run["dataset_id"]))
    assert (found["labels"], found["confusion"]) == ([-1, 1], [[1, 0], [0, 2]])


@pytest.mark.one_database
@pytest.mark.parametrize("positive_label", [None, 1])
def test_a_label_that_a_run_of_two_never_saw_is_mispredicted(api, positive_label):
    found = ok(
        post(
            api, api.train(LI_HANG, positive_label=positive_label), LI_HANG | {"labels": [1, 1, 0]}
        )
    )
    assert (found["labels"], found["unseen_labels"]) == ([-1, 0, 1], [0])
    assert found["confusion"] == [[0, 0, 0], [1, 0, 0], [0, 0, 2]]
    assert [(one["precision"], one["recall"], one["f1"]) for one in found["per_label"]] == [
        (0, None, 0),
        (None, 0, 0),
        (1, 1, 1),
    ]


def test_another_file_is_encoded_as_the_training_file_was(api):
    run = api.train(api.upload(SHIRTS)["id"], standardize=True)
    other = api.upload(b"colour,size,label\nmauve,9,no\nred,?,no\nblue,0,yes\n")
    scores = np.ravel(api.predict(run, [[9, "mauve"], [None, "red"], [0, "blue"]])["scores"])
    expected = np.maximum(scores * [1, 1, -1], 0).sum()
    assert ok(post(api, run, other["id"]))["loss"] == expected > 0


@pytest.mark.one_database
def test_a_sparse_file_may_be_wider_than_the_training_file(api):
    run = api.train(api.upload(b"1 1:3 2:3\n1 1:4 2:3\n-1 1:1 2:1\n")["id"])
    assert ok(post(api, run, api.upload(b"1 1:9 7:1\n-1 2:1\n")["id"]))["accuracy"] == 1


@pytest.mark.one_database
def test_a_dataset_that_does_not_fit_is_refused(api):
    run = api.train(LI_HANG, positive_label=1)
    problem(post(api, run, LI_HANG | {"labels": ["1", "1", "-1"]}), 422, '"-1", "1"', "-1, 1")
    problem(post(api, run, LI_HANG | {"labels": [True, True, False]}), 422, "none of")
    problem(post(api, run, IRIS), 422, "4 features")
    problem(post(api, run, "0" * 28), 404, "no dataset")


@pytest.mark.one_database
def test_a_small_split_is_evaluated_however_its_types_were_detected(api):
    run = api.train(api.upload(b"a,b,label\n1,0,1\n1,9,2\n9,0,3+\n")["id"])
    numbers = api.upload(b"a,b,label\n1,0,1\n1,9,2\n1,9,4\n")
    found = ok(api.post(f"/v1/runs/{run['id']}/evaluate", json={"dataset_id": numbers["id"]}))
    assert (found["accuracy"], found["labels"]) == (2 / 3, ["1", "2", "3+", "4"])

    lonely = b"a,b,label\n20,,3+\n"
    problem(api.post("/v1/datasets", content=lonely), 422, "one_label=true")
    body = {"dataset_id": api.upload(lonely, one_label=True, keep="b")["id"]}
    assert ok(api.post(f"/v1/runs/{run['id']}/evaluate", json=body))["accuracy"] == 1


@pytest.mark.one_database
@pytest.mark.parametrize("ours", [("True", "False"), (True, False)])
@pytest.mark.parametrize("theirs", [("TRUE", "FALSE"), ("true", "false"), (True, False)])
def test_labels_match_in_any_case(api, ours, theirs):
    run = api.train(LI_HANG | {"labels": [ours[0], *ours]})
    found = ok(post(api, run, LI_HANG | {"labels": [theirs[0], *theirs]}))
    assert (found["accuracy"], found["labels"]) == (1, [ours[1], ours[0]])


@pytest.mark.one_database
def test_labels_that_the_dataset_tells_apart_by_case_stay_apart(api):
    run = api.train(LI_HANG | {"labels": [True, True, False]})
    found = ok(post(api, run, LI_HANG | {"labels": ["True", "TRUE", "false"]}))
    assert (found["accuracy"], found["unseen_labels"]) == (1 / 3, ["TRUE", "True"])
