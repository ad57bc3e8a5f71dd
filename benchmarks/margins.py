"""One run of the soft margin, from POST to a stored trace, against LinearSVC."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from benchmarks import workloads
from benchmarks.results import Result, in_turn, seconds
from benchmarks.service import Service, running
from novikoff.learning.arrays import Features, Floats

_TOLERANCES = (1.0, 0.3, 0.1, 0.01, 1e-4)


def measure() -> Iterator[Result]:
    with running() as service:
        yield from _runs(service, "100,000 × 100, 5% flipped", workloads.noisy(), [0.01, 0.1, 1])
        yield from _runs(service, "TF-IDF of 50,000 texts", workloads.documents(), [1])


def as_good_as(primal: float, cost: float, features: Features, signs: Floats) -> LinearSVC:
    """Give the peer the loosest tolerance at which it reaches this objective."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    for tolerance in _TOLERANCES:
        peer = LinearSVC(loss="hinge", C=cost, tol=tolerance, max_iter=10_000, random_state=0)
        hinge = np.maximum(0, 1 - signs * peer.fit(features, signs).decision_function(features))
        if ((peer.coef_**2).sum() + peer.intercept_[0] ** 2) / 2 + cost * hinge.sum() <= primal:
            return peer
    raise RuntimeError(f"LinearSVC does not reach our objective at a cost of {cost}.")


def primal_of(service: Service, dataset_id: str, cost: float) -> float:
    run = service.train(dataset_id, algorithm="soft_margin", cost=cost)
    return float(run["classifiers"][0]["objective"]["primal"])


def _runs(
    service: Service, name: str, workload: workloads.SparseWorkload, costs: list[float]
) -> Iterator[Result]:
    features, signs, _ = workload
    dataset_id = service.add(features, signs)
    service.finish("POST", f"/v1/datasets/{dataset_id}/bound")
    for cost in costs:
        peer = as_good_as(primal_of(service, dataset_id, cost), cost, features, signs)
        times = in_turn(
            lambda cost=cost: seconds(lambda: primal_of(service, dataset_id, cost)),
            lambda peer=peer: seconds(lambda: peer.fit(features, signs)),
            rounds=1 if cost >= 1 and isinstance(features, np.ndarray) else 3,
        )
        yield Result(f"A soft margin at a cost of {cost}: {name}", *times, "LinearSVC", "s", 1.5)
