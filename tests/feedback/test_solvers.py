import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from tests.feedback.tables import MARGIN, as_dataset, table
from tests.learning.solvers.solutions import drawn
from tests.support.client import ok
from tests.support.models import named

pytestmark = pytest.mark.one_database


@pytest.mark.parametrize("n_labels", [2, 3])
@pytest.mark.parametrize("validation", [None, {"folds": 3}])
def test_a_logistic_model_learns_the_probabilities_of_all_its_rows(api, n_labels, validation):
    features, labels, *_ = drawn(n_labels=n_labels)
    first = as_dataset((features[:90], labels[:90]))
    name = named(
        api, api.train(first, algorithm="logistic", tolerance=1e-11, validation=validation)
    )
    ok(api.put(f"/v1/models/{name}/guard", json={"max_drop": 1}))
    assert api.teach(name, features[90:], labels[90:])["outcome"] == "published"
    answer = ok(api.post(f"/v1/models/{name}/predict", json={"features": features.tolist()}))
    peer = LogisticRegression(solver="newton-cg", tol=1e-11).fit(features, labels)
    assert np.array(answer["probabilities"]) == pytest.approx(
        peer.predict_proba(features), abs=1e-4
    )


@pytest.mark.parametrize(
    ("params", "solver"),
    [
        ({"solver": "coordinate"}, "newton"),
        ({"order": "cyclic"}, "newton"),
        ({"predictor": "averaged"}, "coordinate"),
    ],
)
def test_a_row_by_row_soft_margin_learns_by_the_solver_if_that_gives_the_same(api, params, solver):
    base, more = table(300, 0), table(30, 1)
    name = named(api, api.train(as_dataset(base), **MARGIN, **params))
    batch = api.teach(name, *more)
    run = api.run({"id": batch["run_id"]})
    assert (batch["outcome"], run["params"]["solver"]) == ("published", solver)
    again = api.train(as_dataset(base, more), **MARGIN, **params)
    ours, theirs = (one["classifiers"][0]["objective"] for one in (run, again))
    assert max(ours["dual"], theirs["dual"]) <= min(ours["primal"], theirs["primal"])
