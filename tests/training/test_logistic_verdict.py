import pytest
from sklearn.datasets import make_classification

from novikoff.training import verdicts
from tests.support.client import XOR
from tests.support.embedded import embedded
from tests.support.service import Process


@pytest.mark.one_database
def test_a_logistic_run_waits_for_no_slow_verdict_and_its_bound_has_it(api):
    features, labels = make_classification(400, 80, flip_y=0.9, random_state=0)
    run = api.train(
        {"features": features.tolist(), "labels": labels.tolist()}, algorithm="logistic"
    )
    assert (run["status"], run["separable"]) == ("succeeded", None)
    assert "does not wait" in run["explanation"]
    assert api.bound(run)["separable"] is False


def leave_no_share_for_verdicts():
    verdicts._SHARE_OF_TRAINING = verdicts._LEAST_SECONDS = -1


@pytest.mark.one_database
def test_only_a_run_that_awaits_no_verdict_is_held_to_a_share_of_its_time(tmp_path, database_url):
    with (
        embedded(database_url) as api,
        Process(tmp_path, database_url, "worker", prepare=leave_no_share_for_verdicts),
    ):
        assert api.train(XOR, algorithm="logistic")["separable"] is None
        assert api.train(XOR)["separable"] is False
