"""What an upload keeps apart, or together, stays so in whatever is made of the dataset."""

import pytest

from tests.support.client import ok, problem

pytestmark = pytest.mark.one_database


def upload(api, labels, **options):
    """A row's one feature that is not 0 tells its label."""
    names = ["Aa", "aa", "1.1", "1.10", "NA", "EU"]
    rows = (",".join([*(str(int(label == name)) for name in names), label]) for label in labels)
    return api.upload("\n".join(["a,b,c,d,e,f,label", *rows]).encode(), **options)


def append(api, parent, other):
    return api.post(f"/v1/datasets/{parent['id']}/revisions", json={"append": other["id"]})


def evaluate(api, run, dataset):
    return api.post(f"/v1/runs/{run['id']}/evaluate", json={"dataset_id": dataset["id"]})


def counts(dataset):
    return {entry["label"]: entry["count"] for entry in dataset["labels"]}


@pytest.mark.parametrize("labels", [["Aa", "aa", "EU"], ["1.1", "1.10", "2"], ["NA", "EU", "AS"]])
def test_labels_stay_apart_in_runs_and_evaluations(api, labels):
    dataset = upload(api, labels * 4, merge_labels="false")
    run = api.train(dataset["id"])
    other = upload(api, labels[1::-1] * 2, merge_labels="false")
    assert ok(evaluate(api, run, other))["accuracy"] == 1
    for label in labels:
        run = api.train(dataset["id"], positive_label=label)
        assert run["classifiers"][0]["positive_label"] == label


def test_appended_labels_stay_apart_if_either_side_keeps_them_so(api):
    twins, single = upload(api, ["Aa", "aa"] * 4), upload(api, ["AA", "EU"])
    for parent, other in ((twins, single), (single, twins)):
        assert counts(ok(append(api, parent, other), 201)) == {"AA": 1, "Aa": 4, "EU": 1, "aa": 4}
    assert counts(ok(append(api, upload(api, ["Aa", "EU"]), single), 201)) == {"Aa": 2, "EU": 2}


@pytest.mark.parametrize(
    ("ours", "theirs", "words"),
    [
        (["1.1", "1.10"], ["1.10", "2"], '"1.10" were read as 1.1'),
        (["Aa", "aa"], ["aa", "EU"] * 9 + ["Aa"], '"Aa" were read as "aa"'),
        (["NA", "EU"], ["EU", "AS"] * 9 + ["NA"], '"NA" were dropped'),
    ],
)
def test_a_file_that_could_not_tell_two_labels_apart_is_not_taken_for_them(
    api, ours, theirs, words
):
    parent = upload(api, ours * 4, merge_labels="false")
    problem(append(api, parent, upload(api, theirs)), 422, words)
    run = api.train(parent["id"])
    problem(evaluate(api, run, upload(api, theirs)), 422, words)
    exact = upload(api, theirs, merge_labels="false", missing_values="")
    assert set(counts(ok(append(api, parent, exact), 201))) == {*ours, *theirs}


def test_a_spelling_that_an_upload_dropped_can_become_a_label_later(api):
    parent = upload(api, ["EU", "Aa"] * 9 + ["NA"])
    with_na = upload(api, ["NA", "EU"] * 4)
    assert ok(evaluate(api, api.train(parent["id"]), with_na))["accuracy"] == 0.5
    relabel = {"relabel": [{"row": 0, "label": "NA"}]}
    revision = ok(api.post(f"/v1/datasets/{parent['id']}/revisions", json=relabel), 201)
    assert len(api.train(revision["id"])["classifiers"]) == 3


def test_true_and_1_are_one_label_across_datasets(api):
    joined = append(api, upload(api, ["False", "True"]), upload(api, ["1", "1", "0"]))
    assert counts(ok(joined, 201)) == {"False": 2, "True": 3}


def visits(api, patients, **options):
    rows = (f"{patient},{row % 3},{row % 2}" for row, patient in enumerate(patients))
    return api.upload("\n".join(["patient_id,dose,label", *rows]).encode(), **options)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([*range(30)] * 2, [1, 1, 2, 2]),
        ([*range(30)] * 2, [1, 2, 99]),
        ([1, 2, 99], [*range(30)] * 2),
        ([*range(30)], [*range(20, 50)]),
    ],
)
def test_a_patient_s_appended_rows_join_their_group(api, first, second):
    joined = ok(append(api, visits(api, first), visits(api, second)), 201)
    groups = [row["group"] for row in api.pages(f"/v1/datasets/{joined['id']}/rows", "rows")]
    assert [groups.index(one) for one in groups] == [
        (first + second).index(p) for p in first + second
    ]
    assert (joined["feature_names"], joined["detected"]["group_column"]) == (["dose"], "patient_id")


def test_a_run_on_many_patients_is_evaluated_on_a_few(api):
    run = api.train(visits(api, [*range(30)] * 2)["id"])
    few = [41, 41, 42, 42]
    expected = ok(evaluate(api, run, visits(api, few, drop="patient_id")))["confusion"]
    assert ok(evaluate(api, run, visits(api, few)))["confusion"] == expected


def test_a_run_that_took_ids_for_numbers_says_how_to_upload_them(api):
    few = [41, 41, 42, 42]
    run = api.train(visits(api, few, keep="patient_id")["id"])
    problem(evaluate(api, run, visits(api, few)), 422, "`keep`")
    ok(evaluate(api, run, visits(api, few, keep="patient_id")))


def test_an_empty_group_column_means_no_groups(api):
    assert visits(api, [*range(30)] * 2)["has_groups"]
    assert not visits(api, [*range(30)] * 2, group_column="")["has_groups"]


@pytest.mark.parametrize("options", [{}, {"id_column": "patient_id"}])
def test_grouped_rows_as_csv_upload_with_the_same_features_and_groups(api, options):
    dataset = visits(api, [*range(30)] * 2, **options)
    again = api.upload(api.get(f"/v1/datasets/{dataset['id']}/rows?format=csv").content)
    assert (again["feature_names"], again["detected"]["group_column"]) == (["dose"], "patient_id")
