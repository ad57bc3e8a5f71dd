"""Figures by a column of a run's own dataset are those of its held-out rows."""

import numpy as np
import pandas as pd
import pytest

from tests.evaluations.test_groups import READ, loans, post, upload
from tests.support.approving import LOGISTIC
from tests.support.client import ok
from tests.support.known_models import COSTS
from tests.support.models import SPECIES

pytestmark = pytest.mark.one_database


def mostly_noise(seed, count):
    """A line can fit 600 of these rows. One column tells the label, but only in the north."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(count, 300)).round(1)).add_prefix("noise")
    label, is_north = random.integers(2, size=(2, count))
    sign = np.where(is_north, 6 * label - 3, 0)
    return frame.assign(sign=sign, region=np.where(is_north, "north", "south"), label=label)


def by_value(evaluation, name):
    return {one["value"]: one[name] for one in evaluation["groups"]}


@pytest.mark.parametrize(
    "validation",
    [
        {"folds": 5},
        {"folds": 2, "split": "last"},
        {"fraction": 0.4},
        {"fraction": 0.4, "refit": True},
        {"fraction": 0.4, "split": "last"},
    ],
    ids=str,
)
def test_a_model_that_overfits_has_the_figures_of_fresh_rows(api, validation):
    """One table's figure is off by some points by chance, so it takes the mean of three."""
    fresh, errors = upload(api, mostly_noise(9, 1500)), []
    for seed in range(3):
        own = upload(api, mostly_noise(seed, 600))
        run = api.train(own, algorithm="logistic", validation=validation)
        found, true = (ok(post(api, run, one, "region")) for one in (own, fresh))
        errors.append(
            pd.Series(by_value(found, "accuracy")) - pd.Series(by_value(true, "accuracy"))
        )

        assert run["training_accuracy"] > 0.95
        assert by_value(found, "accuracy_interval")["south"][1] < 0.75
        assert (found["is_held_out"], true["is_held_out"]) == (True, False)
        assert (found["seen_rows"], found["warnings"]) == (0, [])
        assert sum(by_value(found, "n_rows").values()) == found["n_rows"]
        for name in ("n_rows", "accuracy", "accuracy_interval", "confusion", "calibration"):
            assert found[name] == run["validation"][name]
    assert np.mean(errors, axis=0) == pytest.approx([0, 0], abs=0.05)


@pytest.mark.parametrize("validation", [{"folds": 3}, {"fraction": 0.3}], ids=str)
def test_a_group_of_all_rows_has_the_interval_of_the_validation(api, validation):
    own = upload(api, loans(0).assign(year=2024), label_column="late", id_column="loan")
    run = api.train(own, **LOGISTIC, validation=validation)
    (group,) = ok(post(api, run, own, "year"))["groups"]
    assert group["accuracy_interval"] == pytest.approx(run["validation"]["accuracy_interval"])


def test_in_order_of_time_a_group_s_interval_reaches_its_latest_rows(api):
    x = np.random.default_rng(0).normal(size=900)
    frame = pd.DataFrame({"x": x, "odd": np.arange(900) % 2, "label": (x > 0).astype(int)})
    frame.loc[800:, "label"] = 1 - frame.label
    own = upload(api, frame)
    run = api.train(own, **LOGISTIC, validation={"fraction": 1 / 3, "split": "last"})
    groups = ok(post(api, run, own, "odd"))["groups"]
    assert [one["accuracy"] for one in groups] == pytest.approx([2 / 3] * 2, abs=0.03)
    assert max(one["accuracy_interval"][0] for one in groups) < 0.05


def test_without_a_column_or_held_out_scores_the_run_answers_all_rows_itself(api):
    own, other = (upload(api, loans(seed), **READ) for seed in (0, 1))
    for validation, by in [({"folds": 3}, None), (None, "sex"), ({"dataset_id": other}, "sex")]:
        run = api.train(own, **LOGISTIC, validation=validation)
        found = ok(post(api, run, own, by))
        assert (found.get("is_held_out", False), found["seen_rows"]) == (False, 600)
        assert found["accuracy"] == pytest.approx(run["training_accuracy"])


def test_the_file_uploaded_again_with_a_dropped_column_has_the_held_out_answers(api):
    frame, fields = loans(0), {"validation": {"folds": 3}, "threshold": {"costs": COSTS}}
    own = upload(api, frame, **READ, drop="sex")
    run = api.train(own, **LOGISTIC, **fields)
    found = ok(post(api, run, upload(api, frame, like=own, keep="sex"), "sex"))

    assert (found["is_held_out"], found["seen_rows"]) == (True, 0)
    shares = (frame.late == "yes").groupby(frame.sex).mean()
    assert by_value(found, "share_positive") == pytest.approx(shares.to_dict())
    cost = sum(one["cost"] * one["n_rows"] for one in found["groups"]) / 600
    assert (
        found["threshold"]["cost"] == run["validation"]["threshold"]["cost"] == pytest.approx(cost)
    )
    assert found["wrong_ids"] == frame.loan[found["wrong_rows"]].tolist()
    weighted = upload(api, frame.assign(w=2), **READ, weight_column="w")
    assert not ok(post(api, run, weighted, "sex"))["is_held_out"]


@pytest.mark.parametrize("validation", [{"folds": 5}, {"fraction": 0.5}], ids=str)
def test_the_pieces_of_a_tally_come_together_in_their_rows(api, validation):
    rows = [[f"shop{n // 2}", 900 if n % 4 in (0, 3) else 100, n % 2] for n in range(20)]
    own = upload(api, pd.DataFrame(rows, columns=["shop", "cases", "label"]), weight_column="cases")
    run = api.train(own, **LOGISTIC, validation=validation)
    found = ok(post(api, run, own, "shop"))

    assert (found["n_rows"], found["seen_rows"]) == (20, 0)
    assert list(by_value(found, "n_rows").values()) == [2] * 10
    assert list(by_value(found, "accuracy").values()) == pytest.approx([0.9] * 10, abs=0.03)
    assert found["wrong_rows"] == [n for n in range(20) if n % 4 in (1, 2)]
    by_cases = ok(post(api, run, own, "cases"))
    assert by_value(by_cases, "n_rows") == {100: 10, 900: 10}


@pytest.mark.parametrize("positive", [None, max(SPECIES["labels"])])
def test_with_several_labels_the_losses_are_those_of_the_held_out_rows(api, positive):
    def species(rows):
        picked = {name: [SPECIES[name][row] for row in rows] for name in ("features", "labels")}
        return api.add(SPECIES | picked)["id"]

    order = np.random.default_rng(0).permutation(len(SPECIES["labels"]))
    validation = {"fraction": 0.5, "split": "last", "copies": "apart"}
    run = api.train(species(order), **LOGISTIC, validation=validation, positive_label=positive)
    first = len(order) - run["validation"]["n_rows"]
    found = ok(post(api, run, run["dataset_id"], "label"))
    true = ok(post(api, run, species(order[first:]), "label"))

    assert by_value(found, "accuracy") == by_value(true, "accuracy")
    assert found["loss"] == pytest.approx(true["loss"])
    assert found["wrong_rows"] == [first + row for row in true["wrong_rows"]]


def test_held_out_rows_that_an_earlier_run_trained_on_are_counted_as_seen(api):
    first, second = (upload(api, loans(0, 300)[: 200 + more], **READ) for more in (0, 100))
    earlier = api.train(first, max_epochs=2)
    run = api.train(second, continue_from=earlier["id"], validation={"fraction": 0.3})
    found = ok(post(api, run, second, "sex"))

    assert (found["is_held_out"], found["seen_rows"]) == (True, found["n_rows"])
    assert "flatters" in found["warnings"][0]
