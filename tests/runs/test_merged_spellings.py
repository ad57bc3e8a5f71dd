"""One upload may merge spellings of a category that another keeps apart."""

import pytest

from tests.support.client import ok, problem

pytestmark = [
    pytest.mark.one_database,
    pytest.mark.parametrize(
        ("usual", "other", "rest"),
        [("True", "1", ["False", "maybe"]), ("male", "MALE", ["female"]), ("red", "red.", ["tan"])],
    ),
]


def file_of(usual, other, rest):
    rows = [f"{usual},a"] * 20 + [f"{other},b"] * 2 + [f"{cell},b" for cell in rest] * 10
    return "\n".join(["kind,label", *rows]).encode()


def evaluate(api, run, dataset):
    return api.post(f"/v1/runs/{run['id']}/evaluate", json={"dataset_id": dataset["id"]})


def test_a_run_that_tells_spellings_apart_refuses_an_upload_that_merged_them(
    api, usual, other, rest
):
    file = file_of(usual, other, rest)
    run, merged = api.train(api.upload(file, categorical="kind")["id"]), api.upload(file)
    assert merged["detected"]["respelled_categories"] == {"kind": {other: usual}}
    problem(evaluate(api, run, merged), 422, "`categorical` or `keep`")
    for option in ("categorical", "keep"):
        assert ok(evaluate(api, run, api.upload(file, **{option: "kind"})))["accuracy"] == 1


def test_a_run_reads_a_spelling_in_new_rows_as_its_own_upload_did(api, usual, other, rest):
    file = file_of(usual, other, rest)
    run = api.train(api.upload(file)["id"], max_epochs=5)
    answer = api.predict(run, [[usual], [other]])
    assert (answer["scores"][0], answer["warnings"]) == (answer["scores"][1], [])
    for dataset in (api.upload(file), api.upload(file, categorical="kind")):
        assert ok(evaluate(api, run, dataset))["accuracy"] == run["training_accuracy"]


def test_merged_spellings_are_not_appended_to_rows_that_keep_them_apart(api, usual, other, rest):
    file = file_of(usual, other, rest)
    parent, merged = api.upload(file, categorical="kind"), api.upload(file)
    response = api.post(f"/v1/datasets/{parent['id']}/revisions", json={"append": merged["id"]})
    problem(response, 422, "`categorical`")
