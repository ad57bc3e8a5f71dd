"""Small tables on which figures have gone wrong, each with its right answer."""

import numpy as np
import pytest

pytestmark = pytest.mark.one_database


@pytest.fixture
def swept(api, case_file):
    def sweep(name, fields=None, **options):
        found = api.sweep(api.upload(case_file(f"{name}.csv"), **options)["id"], **fields or {})
        assert found["status"] == "succeeded", found["error"]
        return api.run({"id": found["best_run_id"]}) | {"sweep": found}

    return sweep


@pytest.mark.parametrize(
    ("name", "options", "accuracy", "chances"),
    [
        # Platt's targets draw 45 of 50 in to 0.885.
        ("repeated_rows_shops", {}, 0.9, {("A",): 0.885}),
        ("four_patterns", {}, 0.845, {}),
        ("groups_chained_by_equal_rows", {"group_column": "patient"}, 0.9, {}),
        ("counts_as_weights", {"weight_column": "count"}, 0.84, {(20,): 0.015, (68,): 0.98}),
        ("tickets", {}, 1, {}),
        ("zip_codes", {}, 1, {}),
    ],
)
def test_a_sweep_gives_the_right_figures(api, swept, name, options, accuracy, chances):
    run = swept(name, **options)
    assert run["validation"]["accuracy"] == pytest.approx(accuracy, abs=0.015)
    for row, chance in chances.items():
        assert api.predict(run, [row])["probabilities"][0][1] == pytest.approx(chance, abs=0.015)


def test_one_huge_cell_harms_neither_the_probabilities_nor_the_accuracy(api, swept):
    found = api.predict(swept("one_huge_cell"), [(-1, 0), (4, 0)])["probabilities"]
    assert np.array(found)[:, 1] == pytest.approx([0.01, 0.99], abs=0.015)
    by_accuracy = swept("one_huge_cell", {"metric": "accuracy"})
    assert by_accuracy["validation"]["accuracy"] == pytest.approx(0.96, abs=0.015)


def test_a_rare_label_is_ranked_as_logistic_regression_ranks_it(swept):
    assert swept("rare_label_ranking")["validation"]["roc_auc"] == pytest.approx(0.739, abs=0.015)


def test_short_texts_that_repeat_are_used_as_words(swept):
    assert swept("tickets")["params"]["use"] == ["message"]


def test_four_groups_take_four_folds(swept):
    assert swept("four_groups", group_column="site")["sweep"]["folds"] == 4


def test_coin_tosses_of_patients_are_no_better_than_the_baseline(swept):
    run = swept("repeated_patients")
    low, high = run["validation"]["accuracy_interval"]
    assert low < 0.5 < high
    assert "for new values of patient_id" in run["explanation"]
    assert "no better than the baseline" in run["explanation"]


def test_the_label_is_the_most_probable_one(api, swept):
    answer = api.predict(run := swept("label_vs_probability"), [[-0.6, 1.9]])
    assert answer["labels"] == [run["labels"][np.argmax(answer["probabilities"])]]


def test_the_figures_are_about_fraud(swept):
    run = swept("fraud")
    assert run["validation"]["positive_label"] == "fraud"
    assert run["validation"]["f1"] < 0.6
    assert 'of the rows with "fraud"' in run["explanation"]


def test_a_lone_label_is_trained_on_and_not_suspected(api, swept, case_file):
    assert 'No row labelled "c"' in swept("lone_label_sweep")["warnings"][0]
    audit = api.audit(api.upload(case_file("lone_label_audit.csv"))["id"])
    (row,) = api.pages(f"/v1/audits/{audit['id']}/rows", "rows")
    assert (row["suspicion"] < 0.01, "too few rows" in row["reasons"][0]) == (True, True)
