"""An explanation is true, and names only changes that can help."""

import pytest

from tests.support.client import LI_HANG, WAIT, XOR, ok

pytestmark = pytest.mark.one_database

YEARS = {"features": [[1990], [1995], [2005], [2010]], "labels": [0, 0, 1, 1]}
FAR = {"features": [[100], [-100]], "labels": [1, -1]}
ADALINE = {"algorithm": "adaline"}


@pytest.mark.parametrize(
    ("dataset", "params", "said", "unsaid"),
    [
        (
            FAR,
            ADALINE | {"learning_rate": 0.01, "max_epochs": 10, "initial_weights": [0.1]},
            "has grown",
            "separate",
        ),
        (YEARS, ADALINE, "miss 2 rows. Set standardize", "max_epochs"),
        (LI_HANG, ADALINE | {"max_epochs": 1}, "unfinished: raise max_epochs", "tolerance"),
        (
            {"features": [[1, 0.001], [1, -0.001]], "labels": [1, 0]},
            {"fit_bias": False, "max_epochs": 1},
            "raise max_epochs",
            "standardize",
        ),
        (
            XOR,
            {"algorithm": "dual", "kernel": {"type": "rbf", "gamma": 1e-20}},
            "gamma",
            "learning_rate",
        ),
        (
            YEARS,
            {"algorithm": "dual", "kernel": {"type": "polynomial", "degree": 60}},
            "degree",
            "learning_rate",
        ),
        (LI_HANG, {"initial_weights": [1e308, 1e308]}, "smaller weights", "learning_rate"),
        (LI_HANG, {"initial_weights": [-1e20, -1e20]}, "smaller weights", "max_epochs"),
        (YEARS, {"class_weight": "balanced"}, "would converge, within", "rounding"),
        (
            {"features": [[3, 3], [4, 3], [1, 1], [-5, 9]], "labels": [1, 1, 0, 2]},
            {"predictor": "averaged"},
            "averaged predictor misses",
            "raise",
        ),
    ],
)
def test_the_advice_fits_the_cause(api, dataset, params, said, unsaid):
    explanation = api.train(dataset, **params)["explanation"]
    assert said in explanation
    assert unsaid not in explanation


def test_adaline_keeps_its_default_rate_safe_under_class_weights(api):
    rare = {"features": [[0]] * 19 + [[1]], "labels": [0] * 19 + [1]}
    run = api.train(rare, class_weight="balanced", **ADALINE)
    assert (run["converged"], run["params"]["learning_rate"]) == (True, 0.25 / 10)


def test_a_continued_run_is_not_told_to_change_what_it_inherits(api):
    larger = LI_HANG | {"features": [[30, 30], [40, 30], [10, 10]]}
    body = {"continue_from": api.train(LI_HANG, **ADALINE)["id"], "dataset": larger}
    assert (
        "In a new run, lower learning_rate"
        in ok(api.post("/v1/train", json=body, headers=WAIT))["explanation"]
    )
