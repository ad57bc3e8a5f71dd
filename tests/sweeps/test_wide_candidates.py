import numpy as np
import pytest

from novikoff.datasets import Dataset
from novikoff.sweeps.wide_candidates import wide_candidates
from tests.support.models import reviews

pytestmark = pytest.mark.one_database


def texts_alone(count=300):
    random = np.random.default_rng(0)
    lines = ["review,label"]
    for label in random.integers(0, 3, count):
        filler = " ".join(f"w{word}" for word in random.integers(0, 200, 6))
        lines.append(f"{filler} topic{label}x{random.integers(4)},{label}")
    return "\n".join(lines).encode()


def sparse_rows(count=300):
    lines = (f"{row % 2} {1 + row % 2}:1 {10 + 17 * row}:1" for row in range(count))
    return "\n".join(lines).encode()


FILES = {
    "text": (texts_alone(), {"text": "review"}),
    "text and numbers": (reviews(600), {"text": "review"}),
    "sparse": (sparse_rows(), {}),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_candidate_runs_and_the_best_learns_the_labels(api, sql, kind):
    content, options = FILES[kind]
    dataset_id = api.upload(content, **options)["id"]
    candidates = wide_candidates(sql.database.load(Dataset, dataset_id), 1.0)
    runs = [api.train(dataset_id, **one, validation={"folds": 3}) for one in candidates]
    assert {run["status"] for run in runs} == {"succeeded"}
    assert max(run["validation"]["accuracy"] for run in runs) > 0.9
    assert {run["params"]["standardize"] for run in runs} == {kind == "text and numbers"}


def test_rows_that_weigh_more_get_lower_costs(api, sql):
    dataset = sql.database.load(Dataset, api.upload(texts_alone(), text="review")["id"])
    plain, heavy = ([one["cost"] for one in wide_candidates(dataset, w)] for w in (1.0, 100.0))
    assert np.multiply(heavy, 100) == pytest.approx(plain)
