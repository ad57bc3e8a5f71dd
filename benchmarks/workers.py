"""One sweep and one scoring on Postgres, by two workers against one. Each is pinned to a core."""

import hashlib
import io
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack

import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks.boosting.made_up import as_parquet, mixed
from benchmarks.results import Result, agree
from benchmarks.service import WAIT, Service, running
from tests.support import postgres
from tests.support.service import UNFORKED, Process

TARGET = 1.7
GRID = {
    "base": {"algorithm": "logistic", "curves": True},
    "grid": {"pairs": [0, 5, 10, 25], "cost": [0.3, 1, 3, 10]},
    "metric": "log_loss",
}
KERNEL = {
    "algorithm": "logistic",
    "standardize": True,
    "kernel": {"type": "rbf", "gamma": 0.002},
    "landmarks": 300,
    "tolerance": 0.001,
}
# It has each worker load its compiled loops.
WARM_UP = {"base": GRID["base"], "grid": {"pairs": [0, 5]}, "metric": "log_loss"}
# The CSV file has its rows so many times.
FILE_ROWS, FILE_COPIES, DATASET_ROWS, KERNEL_ROWS = 250_000, 10, 1_000_000, 200_000

Work = Callable[[], tuple[float, object]]
"""Gives its seconds, and what must not depend on the workers."""


def measure() -> Iterator[Result]:
    with (
        postgres.Cluster() as cluster,
        running("--no-worker", database_url=cluster.url) as service,
        ExitStack() as stack,
    ):
        found, works, workers = [], dict[str, Work](), []
        for core in sorted(os.sched_getaffinity(0))[:2]:
            pinned = ["taskset", "--cpu-list", str(core), *UNFORKED]
            worker = Process(service.folder, cluster.url, "worker", command=pinned, worker_slots=1)
            workers.append(stack.enter_context(worker))
            worker.worker_id()
            _sweep(service, 12_000, WARM_UP)
            works = works or _works(service)
            found.append([_when_idle(workers, work) for work in works.values()])
    for name, (alone, expected), (together, outcome) in zip(works, *found, strict=True):
        agree(expected, outcome)
        yield Result(f"{name}, by two workers", together, alone, "one worker", "s", TARGET)


def _when_idle(workers: list[Process], work: Work) -> tuple[float, object]:
    """Wait for a compiler, or for the jobs that follow the work before."""

    def busy_seconds() -> float:
        return sum(sum(one.cpu_times()[:4]) for worker in workers for one in worker.family())

    before = -1.0
    while (now := busy_seconds()) - before > 0.05:
        before = now
        time.sleep(0.3)
    return work()


def _works(service: Service) -> dict[str, Work]:
    trained = service.upload(as_parquet(mixed(20_000, 1)))
    run_id, with_kernel = service.sweep(trained)["best_run_id"], service.train(trained, **KERNEL)
    of_file = {"params": {"run_id": run_id}, "content": _csv_file()}
    dataset_id = service.upload(as_parquet(mixed(DATASET_ROWS, 3)))
    of_dataset = {"json": {"run_id": run_id, "dataset_id": dataset_id, "reasons": 3}}
    smaller_id = service.upload(as_parquet(mixed(KERNEL_ROWS, 4)))
    by_kernel = {"json": {"run_id": with_kernel["id"], "dataset_id": smaller_id}}
    # It has the run's terms measured.
    service.finish("POST", "/v1/scorings", json=of_dataset["json"] | {"dataset_id": trained})
    return {
        "A sweep with a grid of 16 × 5 folds on 50,000 × 20": lambda: _sweep(service, 50_000, GRID),
        "The default sweep on 9,000 × 20, with 5 folds": lambda: _sweep(service, 9000, {}),
        "The default sweep on 50,000 × 20, with 1 fold": lambda: _sweep(service, 50_000, {}),
        f"Scoring a CSV file of {FILE_ROWS * FILE_COPIES:,} × 20": lambda: _score(service, of_file),
        f"Scoring a dataset of {DATASET_ROWS:,} × 20, with reasons": lambda: _score(
            service, of_dataset
        ),
        f"Scoring {KERNEL_ROWS:,} × 20 by 300 landmarks": lambda: _score(service, by_kernel),
    }


def _sweep(service: Service, n_rows: int, fields: dict[str, object]) -> tuple[float, object]:
    """The dataset is new to the workers, and the time includes the best run."""
    dataset_id, start = service.upload(as_parquet(mixed(n_rows, 0))), time.perf_counter()
    sweep = service.sweep(dataset_id, **fields)
    return time.perf_counter() - start, [one["params"] for one in sweep["candidates"]]


def _score(service: Service, request: dict[str, object]) -> tuple[float, object]:
    """The time leaves out sending the file and fetching the rows, which are the API's work."""
    if content := request.get("content"):
        request = request | {"content": io.BytesIO(content)}
    scoring, start = service.call("POST", "/v1/scorings", **request), time.perf_counter()
    path = f"/v1/scorings/{scoring['id']}"
    while scoring["status"] in ("queued", "running"):
        scoring = service.call("GET", path, headers=WAIT)
    taken = time.perf_counter() - start
    rows = service.http.get(f"{path}/rows?format=csv").raise_for_status().content
    return taken, (hashlib.sha256(rows).digest(), scoring["drift"], scoring["warnings"])


def _csv_file() -> bytes:
    table = pq.read_table(io.BytesIO(as_parquet(mixed(FILE_ROWS, 2)))).to_pandas().round(4)
    pyarrow.csv.write_csv(pyarrow.table(table), file := io.BytesIO())
    header, rows = file.getvalue().replace(b'"', b"").split(b"\n", 1)
    return header + b"\n" + rows * FILE_COPIES
