"""Predicting over HTTP, against MLflow's server and MLServer with the same model."""

import io
import json
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from benchmarks import peers, workloads
from benchmarks.load import Request
from benchmarks.results import Result, agree
from benchmarks.service import Service, running
from novikoff.learning.arrays import Floats

CONNECTIONS = 8
EPOCHS = 100
FOLDS = 5
NPY = "application/x-npy"


def measure() -> Iterator[Result]:
    with _served() as (service, rows, url):
        with peers.mlflow(service.folder) as mlflow, peers.mlserver(service.folder) as mlserver:
            yield from _one_row(rows, url, mlflow, mlserver)
        yield _while_training(service, _json(url, {"features": rows[:1].tolist()}))


@contextmanager
def _served(**params: Any) -> Iterator[tuple[Service, Floats, str]]:
    """Train a run, and the same model for the peers. Give rows, and the address to send them to."""
    features, signs, _ = workloads.separable(2000, 60)
    with running() as service:
        run = service.train(service.add(features, signs), max_epochs=EPOCHS, **params)
        np.savez(service.folder / "data.npz", X=features, y=signs, epochs=EPOCHS, folds=FOLDS)
        peers.save_model(service.folder)
        yield service, features, f"{service.url}/v1/runs/{run['id']}/predict"


def probabilities() -> Iterator[Result]:
    with (
        _served(validation={"folds": FOLDS}) as (service, rows, url),
        peers.mlflow(service.folder, "calibrated") as mlflow,
    ):
        for row in rows[:100, None].tolist():
            ours, peer = _json(url, {"features": row}), _json(mlflow, {"inputs": row})
            answer, chances = ours.send().json(), peer.send().json()["predictions"]
            agree(answer["labels"], _likeliest(answer["probabilities"]), _likeliest(chances))
        rates = _rates(ours, peer)
    yield _result("Predict one row, with probabilities", rates[0], rates[1], "MLflow", 10)


def _likeliest(probabilities: list[list[float]]) -> list[int]:
    return [1 if positive > negative else -1 for negative, positive in probabilities]


def _one_row(rows: Floats, url: str, mlflow: str, mlserver: str) -> Iterator[Result]:
    for row in rows[:100, None]:  # One label alone would agree by chance half the time.
        ours = _json(url, {"features": row.tolist()})
        first, second = _json(mlflow, {"inputs": row.tolist()}), _tensor(mlserver, row)
        agree(ours.send().json()["labels"], first.send().json()["predictions"], _labels(second))
    rates = _rates(ours, first, second)
    yield _result("Predict one row", rates[0], rates[1], "MLflow", 4)
    yield _result("Predict one row", rates[0], rates[2], "MLServer", 2)


def many_rows() -> Iterator[Result]:
    with _served() as (service, features, url), peers.mlserver(service.folder) as mlserver:
        rows, file = features[:1000], io.BytesIO()
        np.save(file, rows)
        text, peer = _json(url, {"features": rows.tolist()}), _tensor(mlserver, rows)
        binary = Request(url, file.getvalue(), {"Content-Type": NPY, "Accept": NPY})
        from_binary = np.load(io.BytesIO(binary.send().content)).tolist()
        agree(text.send().json()["labels"], from_binary, _labels(peer))
        rates = _rates(text, binary, peer)
    yield _result("Predict 1,000 × 60 as JSON", rates[0], rates[2], "MLServer", 2)
    yield _result("Predict 1,000 × 60 as `.npy`", rates[1], rates[2], "MLServer, JSON", 12)


def _while_training(service: Service, request: Request) -> Result:
    _, idle = request.load(connections=1, seconds=5)
    features, signs, _ = workloads.noisy(20_000)
    body = {"dataset_id": service.add(features, signs), "max_epochs": 10**9, "max_seconds": 60}
    runs = [service.call("POST", "/v1/train", json=body) for _ in range(2)]
    time.sleep(1)
    _, busy = request.load(connections=1, seconds=5)
    for run in runs:
        agree(service.call("GET", f"/v1/runs/{run['id']}")["status"], "running")
        service.http.delete(f"/v1/runs/{run['id']}")
    return Result("Predict's p99 while both slots train", busy, idle, "idle", "ms", None)


def _json(url: str, body: Any) -> Request:
    return Request(url, json.dumps(body).encode())


def _tensor(url: str, rows: Floats) -> Request:
    tensor = {
        "name": "rows",
        "shape": rows.shape,
        "datatype": "FP64",
        "data": rows.ravel().tolist(),
    }
    return _json(url, {"inputs": [tensor]})


def _labels(request: Request) -> Any:
    return request.send().json()["outputs"][0]["data"]


def _rates(*requests: Request) -> list[float]:
    rounds = [[request.load(CONNECTIONS)[0] for request in requests] for _ in range(9)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def _result(work: str, ours: float, peer: float, name: str, target: float) -> Result:
    return Result(work, ours, peer, name, "requests/s", target, higher_is_better=True)
