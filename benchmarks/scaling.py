"""How cost grows with the job. The peer is our own smaller job, scaled up in proportion."""

import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from benchmarks import workloads
from benchmarks.results import Result, agree, in_turn, seconds
from benchmarks.service import Service, added_memory, running
from tests.support import postgres
from tests.support.service import Process, eventually

TINY = {"features": [[3, 3], [4, 3], [1, 1]], "labels": [1, 1, -1]}


def measure() -> Iterator[Result]:
    base = _training(50_000, 50)
    for grown, figures in (("rows", _training(500_000, 50)), ("epochs", _training(50_000, 500))):
        work = f"A first run, verdict included, at ten times the {grown}"
        yield Result(work, figures[0], 10 * base[0], "10 × the smaller", "s", None)
        yield Result("Its added memory", figures[1], 10 * base[1], "10 × the smaller", "MiB", None)
    yield _cold_read()
    yield from _stored_runs()
    yield _workers()


def _training(rows: int, epochs: int) -> tuple[float, float]:
    features, signs, _ = workloads.noisy(rows)
    with running() as service:
        service.finish("POST", "/v1/train", json={"dataset": TINY})
        dataset_id = service.add(features, signs)
        with added_memory(service) as rise:
            taken = seconds(lambda: service.train(dataset_id, max_epochs=epochs))
    return taken, rise[0]


def _cold_read() -> Result:
    features, signs, _ = workloads.noisy(500_000)
    with running() as service:
        run = service.train(service.add(features, signs), max_epochs=5)
        path = f"/v1/runs/{run['id']}/trace?from_step={run['progress']['updates'] // 2}&limit=1"
        cold, *warm = (1000 * seconds(lambda: service.call("GET", path)) for _ in range(6))
    return Result("A cold trace read on 500,000 × 100", cold, min(warm), "warm", "ms", None)


def _stored_runs() -> Iterator[Result]:
    figures = []
    with running() as service:
        dataset_id = service.call("POST", "/v1/datasets", json=TINY)["id"]
        for count in (200, 1800):
            _runs_per_second(service, dataset_id, count)
            listing = in_turn(lambda: seconds(lambda: service.call("GET", "/v1/runs")), rounds=10)
            times = [seconds(lambda: service.train(dataset_id)) for _ in range(21)]
            figures.append((1000 * listing[0], 1000 * statistics.median(times)))
    for work, few, many in zip(("A page of runs", "A tiny run"), *figures, strict=True):
        yield Result(f"{work} with 2,000 runs stored", many, few, "with 200", "ms", None)


def _workers() -> Result:
    rates = []
    with (
        postgres.Cluster() as cluster,
        running("--no-worker", database_url=cluster.url) as service,
        ExitStack() as workers,
    ):
        dataset_id = service.call("POST", "/v1/datasets", json=TINY)["id"]
        for _ in range(2):
            worker = workers.enter_context(Process(service.folder, cluster.url, "worker"))
            eventually(lambda worker=worker: "is ready" in worker.log)
            rates.append(_runs_per_second(service, dataset_id, 300))
    work = "Tiny runs on Postgres, with two workers"
    return Result(work, rates[1], rates[0], "one worker", "runs/s", None, higher_is_better=True)


def _runs_per_second(service: Service, dataset_id: str, count: int) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(16) as clients:
        runs = list(clients.map(lambda _: service.train(dataset_id), range(count)))
    agree({run["progress"]["updates"] for run in runs}, {7})
    return count / (time.perf_counter() - start)
