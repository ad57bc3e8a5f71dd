"""scikit-learn's own checks. `benchmarks/python.py` runs them on the default sweep too."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

from novikoff import Classifier


@pytest.mark.one_database
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_classifier_of_one_candidate_passes_them_all(server):
    classifier = Classifier(url=server.url, grid={"algorithm": ["logistic"]}, folds=2)
    results = check_estimator(classifier, on_skip=None)
    assert sum(one["status"] == "passed" for one in results) > 55
