import pytest
from sklearn.datasets import make_classification


@pytest.mark.one_database
def test_a_logistic_run_waits_for_no_slow_verdict_and_its_bound_has_it(api):
    features, labels = make_classification(400, 80, flip_y=0.9, random_state=0)
    run = api.train(
        {"features": features.tolist(), "labels": labels.tolist()}, algorithm="logistic"
    )
    assert (run["status"], run["separable"]) == ("succeeded", None)
    assert "does not wait" in run["explanation"]
    assert api.bound(run)["separable"] is False
