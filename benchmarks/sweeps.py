"""Sweeps from POST to their stored best run, against GridSearchCV on all cores.

Both sides refit their best model, and ours also stores its trace and figures. Each is timed once.
"""

from collections.abc import Iterator
from typing import Any

from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV

from benchmarks import workloads
from benchmarks.results import Result, agree, seconds
from benchmarks.service import MIB, Service, added_memory, running
from novikoff.settings import usable_cores

AVERAGED = {"algorithm": "perceptron", "predictor": "averaged", "max_epochs": 20}
GRID = {"learning_rate": [1, 0.1], "fit_bias": [True, False], "class_weight": [None, "balanced"]}
PEER_GRID = {"eta0": [1, 0.1], "fit_intercept": [True, False], "class_weight": [None, "balanced"]}
SEEDS = list(range(8))


def measure() -> Iterator[Result]:
    with running() as service:
        yield _perceptrons(service, "in order", "cyclic", GRID, PEER_GRID)
        yield _perceptrons(service, "shuffled", "shuffle", GRID, PEER_GRID)
        seeds = {"seed": SEEDS}, {"random_state": SEEDS}
        yield _perceptrons(service, "each in an order of its own", "shuffle", *seeds)
    yield from _growth("A sweep of 8 × 5", {})
    yield from _growth("A sweep of 8 × 5, standardized", {"standardize": True})


def _perceptrons(
    service: Service, name: str, order: str, grid: dict[str, Any], peer_grid: dict[str, Any]
) -> Result:
    model = SGDClassifier(
        "perceptron",
        penalty=None,
        learning_rate="constant",
        eta0=1,
        average=True,
        max_iter=AVERAGED["max_epochs"],
        tol=None,
        shuffle=order == "shuffle",
        random_state=0,
    )
    fields = {"base": AVERAGED | {"order": order}, "grid": grid}
    times = race(service, workloads.separable(), fields, model, peer_grid)
    work = f"A sweep of 8 averaged perceptrons × 5 folds, {name}: 100,000 × 100"
    return Result(work, *times, "GridSearchCV", "s", 10)


def race(
    service: Service, workload: workloads.Workload, fields: dict[str, Any], model: Any, grid: Any
) -> tuple[float, float]:
    """Our dataset is new to the worker, so loading it counts. The peer's processes are warm."""
    features, signs, _ = workload
    peer, found = GridSearchCV(model, grid, cv=5, n_jobs=usable_cores()), {}
    peer.fit(features[:100], signs[:100])
    dataset_id = service.add(features, signs)
    ours = seconds(lambda: found.update(service.sweep(dataset_id, **fields)))
    theirs = seconds(lambda: peer.fit(features, signs))
    # The folds are not the same ones.
    agree(abs(found["candidates"][0]["mean"] - peer.best_score_) < 0.003, True)
    return ours, theirs


def _growth(work: str, base: dict[str, Any]) -> Iterator[Result]:
    times = []
    for rows in (100_000, 1_000_000):
        features, signs, _ = workloads.noisy(rows)
        with running(max_body_bytes=1024 * MIB) as service:
            service.sweep(service.add(features[:20_000], signs[:20_000]), base=AVERAGED, grid=GRID)
            dataset_id = service.add(features, signs)
            with added_memory(service) as rise:
                fields = {"base": AVERAGED | base, "grid": GRID}
                times.append(seconds(lambda: service.sweep(dataset_id, **fields)))  # noqa: B023
        name, data = f"{work}: added memory on {rows:,} × 100", features.nbytes / MIB
        yield Result(name, rise[0], data, "the data", "MiB", 1 / 3)
    yield Result("Its time on the larger", times[1], 10 * times[0], "10 × the smaller", "s", None)
