"""Runs from POST to `succeeded`, and their stored traces, against scikit-learn and MLflow.

Except in a first run, the worker has the rows in its cache, and the dataset's verdict is stored.
"""

import json
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import Perceptron

from benchmarks import peers, workloads
from benchmarks.results import Result, agree, in_turn, seconds
from benchmarks.service import Service, running, sqlite_bytes

MLFLOW_STEPS = 300

_LOG_STEPS = """
import json, mlflow
from mlflow.entities import Metric
client = mlflow.MlflowClient("sqlite:///mlflow.db")
run = client.create_run(client.create_experiment("{name}")).info.run_id
for step in json.load(open("steps.json"))[:{count}]:
    values = enumerate([*step["weights"], step["bias"]])
    client.log_batch(run, [Metric(f"w{{j}}", value, 0, step["step"]) for j, value in values])
"""


def measure() -> Iterator[Result]:
    yield from first_and_later()
    with running() as service:
        yield _tiny_run(service)
    yield from on_sonar()


def on_sonar() -> Iterator[Result]:
    with running() as service:
        yield from _whole_run(service, "Sonar", workloads.sonar(), 1.5)
        yield from _sonar_trace(service)


def first_and_later() -> Iterator[Result]:
    with running() as service:
        service.train(service.add(np.eye(2), np.arange(2.0)))
        noisy = partial(workloads.noisy, flips=0.04)
        yield from _whole_run(service, "60,000 × 80, separable", _longer(workloads.separable), 6)
        yield from _whole_run(service, "60,000 × 80, 4% flipped", _longer(noisy), 3)


def _longer(make: Callable[[int, int], workloads.Workload]) -> workloads.Workload:
    return *make(60_000, 80)[:2], 250


def _tiny_run(service: Service) -> Result:
    body = {"dataset": {"features": [[3, 3], [4, 3], [1, 1]], "labels": [1, 1, -1]}}
    times = [seconds(lambda: service.finish("POST", "/v1/train", json=body)) for _ in range(41)]
    return Result(
        "A tiny run, POST to answer", 1000 * statistics.median(times), 100, "the aim", "ms", 1
    )


def _whole_run(
    service: Service, name: str, workload: workloads.Workload, target: float
) -> Iterator[Result]:
    features, signs, epochs = workload
    dataset_id = service.add(features, signs)
    verdict = service.finish("POST", f"/v1/datasets/{dataset_id}/bound")["separable"]
    train = partial(service.train, max_epochs=epochs)
    (ours,) = train(dataset_id)["classifiers"]
    peer = Perceptron(shuffle=False, tol=None, max_iter=ours["epochs"])

    def run_on(dataset_id: str) -> float:
        return seconds(lambda: agree(train(dataset_id)["separable"], verdict))

    first, *times = in_turn(
        lambda: run_on(service.add(features, signs)),
        lambda: run_on(dataset_id),
        lambda: seconds(lambda: peer.fit(features, signs)),
    )
    (last,) = service.call("GET", "/v1/runs?limit=1")["runs"]
    (timed,) = service.call("GET", f"/v1/runs/{last['id']}")["classifiers"]
    agree([*timed["weights"], timed["bias"]], [*peer.coef_[0].tolist(), peer.intercept_[0]])
    yield Result(f"A perceptron: {name}", *times, "scikit-learn", "s", target)
    work = "Its first run, with the verdict"
    yield Result(work, first, times[1], "scikit-learn", "s", min(target, 2))


def _sonar_trace(service: Service) -> Iterator[Result]:
    features, signs, epochs = workloads.sonar()
    dataset_id, before = service.add(features, signs), service.stored_bytes()
    run = service.train(dataset_id, max_epochs=epochs)
    path, steps = f"/v1/runs/{run['id']}", run["progress"]["updates"]
    ours = (service.stored_bytes() - before) / steps
    first = service.call("GET", f"{path}/trace", params={"limit": MLFLOW_STEPS})["steps"]
    peer = _mlflow_bytes_per_step(service, first)
    work = "Database growth for Sonar's trace"
    yield Result(work, ours, peer, f"MLflow, first {MLFLOW_STEPS} steps", "bytes/step", peer / 2)

    pairs = [
        (
            seconds(
                lambda step=step: service.call(
                    "GET", f"{path}/trace?from_step={step}&to_step={step}"
                )
            ),
            seconds(lambda: service.call("GET", path)),
        )
        for step in np.random.default_rng(0).integers(1, steps, 300)
    ]
    (final,) = service.call("GET", f"{path}/trace?from_step={steps}")["steps"]
    agree(final["weights"], run["classifiers"][0]["weights"])
    at_step, whole = 1000 * np.median(pairs, axis=0)
    yield Result(
        "Weights at a random step of it", at_step, whole, "our `GET /v1/runs/{id}`", "ms", 0.5
    )


def _mlflow_bytes_per_step(service: Service, steps: list[Any]) -> float:
    (service.folder / "steps.json").write_text(json.dumps(steps))
    sizes = []
    for name, count in (("empty", 0), ("full", len(steps))):
        peers.run_python(service.folder, _LOG_STEPS.format(name=name, count=count))
        sizes.append(sqlite_bytes(service.folder / "mlflow.db"))
    return (sizes[1] - sizes[0]) / len(steps)
