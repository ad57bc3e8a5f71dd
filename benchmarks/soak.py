"""Kill workers amid runs, sweeps, audits and feedback, and check that no result changes.

    python -m benchmarks.soak [--kills 200]

The kills are shared between SQLite and, if its server is installed, a Postgres of its own. Each
has two workers with default settings. It exits with 1 at the first fault.
"""

import hashlib
import itertools
import os
import random
import statistics
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from sklearn.datasets import make_classification

from benchmarks.results import agree
from benchmarks.upkeep import DATABASES, new_database
from tests.support.audits import documented_check
from tests.support.client import NO_CAP, WAIT, Client, ok, slow_and_sparing
from tests.support.models import point
from tests.support.service import Process, Server
from tests.support.sql import jobs_table, querying

# Long enough to span a few checkpoints.
WORK_SECONDS = 1.5
PATIENCE_SECONDS = 180


class Kind(NamedTuple):
    start: Callable[[], Any]
    """Asks for the work, and gives the response."""
    outcome: Callable[[Any], object]
    """Gives all of the finished work that a kill must not change."""


def _finished(api: Client, location: str) -> Any:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (work := api.get(location, headers=WAIT).json())["status"] in ("queued", "running"):
        if time.monotonic() > deadline:
            raise RuntimeError(f"{location} never ended")
    agree(("succeeded", None), (work["status"], work["error"]))
    return work


def _run_outcome(api: Client, run_id: str) -> object:
    run, digest = _finished(api, f"/v1/runs/{run_id}"), hashlib.sha256()
    for part in ("trace", "epochs"):
        stream = api.get(f"/v1/runs/{run_id}/{part}", params={"format": "csv"})
        digest.update(stream.raise_for_status().content)
    return run["classifiers"], run["validation"], digest.hexdigest()


def _noisy(rows: int, width: int) -> tuple[Any, Any]:
    return make_classification(rows, width, flip_y=0.2, random_state=0)  # type: ignore[no-any-return]


def _add(api: Client, features: Any, labels: Any) -> str:
    return str(api.add({"features": features.tolist(), "labels": labels.tolist()})["id"])


def runs(api: Client) -> Kind:
    dataset_id = api.add(slow_and_sparing())["id"]
    epochs = api.train(dataset_id, max_epochs=NO_CAP, max_seconds=WORK_SECONDS)["progress"]["epoch"]
    start = partial(api.start, dataset_id, max_epochs=epochs)
    return Kind(start, lambda run: _run_outcome(api, run["id"]))


def sweeps(api: Client) -> Kind:
    # So wide that no verdict is tried, since whether one comes in time would depend on the load.
    dataset_id, grid = _add(api, *_noisy(3000, 65)), {"cost": [0.5, 1, 2, 4]}
    base = {"algorithm": "soft_margin", "tolerance": 0, "max_epochs": 25}
    for _ in range(10):
        if api.sweep(dataset_id, base=base, grid=grid)["progress"]["seconds"] > WORK_SECONDS / 2:
            break
        base["max_epochs"] *= 2  # type: ignore[operator]

    def outcome(sweep: Any) -> object:
        best = _finished(api, f"/v1/runs/{sweep['best_run_id']}")
        return sweep["candidates"], best["classifiers"], best["validation"]

    return Kind(partial(api.start_sweep, dataset_id, base=base, grid=grid), outcome)


def audits(api: Client) -> Kind:
    features, labels = _noisy(300, 5)
    path = f"/v1/datasets/{_add(api, features, labels)}/audit"

    def check(audit: Any) -> None:
        """How far an audit gets depends on time, but what it says must be proved."""
        (found,) = audit["classifiers"]
        signs = np.where(labels == found["positive_label"], 1, -1)
        documented_check(found["fewest_rows"], features, signs)

    return Kind(partial(api.post, path, json={"max_seconds": WORK_SECONDS}), check)


def feedback(api: Client) -> Kind:
    features, labels = _noisy(2200, 10)
    base, numbers = (
        api.train(_add(api, features[:2000], labels[:2000]), max_epochs=5),
        itertools.count(),
    )

    def start() -> Any:
        point(api, name := f"model-{next(numbers)}", base)
        return api.send_feedback(name, features[2000:], labels[2000:])

    def outcome(batch: Any) -> object:
        model = ok(api.get(f"/v1/models/{batch['model']}"))
        facts = [batch[name] for name in ("outcome", "version", "errors_before")]
        return facts, model["version"], _run_outcome(api, model["run_id"])

    return Kind(start, outcome)


class Soak:
    def __init__(self, stack: ExitStack, folder: Path, url: str) -> None:
        self.kills: Counter[str] = Counter()
        self.takeover_seconds: list[float] = []
        self._stack, self._where = stack, (folder, url)
        self._api = stack.enter_context(Server(folder, url, "--no-worker")).api
        self._sql = stack.enter_context(querying(url))
        self._living: dict[str, Process] = {}
        self._killed: dict[str, Process] = {}
        for _ in range(2):
            self._start_worker()

    def run(self, kills: int, has_failed: threading.Event) -> None:
        trials = []
        for make in (runs, sweeps, audits, feedback):
            kind, start = make(self._api), time.monotonic()
            work = _finished(self._api, kind.start().headers["Location"])
            trials.append((make.__name__, kind, time.monotonic() - start, kind.outcome(work)))
        while self.kills.total() < kills and not has_failed.is_set():
            name, kind, seconds, expected = trials[self.kills.total() % len(trials)]
            location = kind.start().headers["Location"]
            time.sleep(random.uniform(0, seconds))
            self.kills[name] += self._kill_a_busy_worker()
            agree(expected, kind.outcome(_finished(self._api, location)))
            self._check_the_living()

    def _start_worker(self) -> None:
        worker = self._stack.enter_context(Process(*self._where, "worker"))
        self._living[worker.worker_id()] = worker

    def _busy(self) -> set[str]:
        query = f"SELECT executor_id FROM {jobs_table(self._sql)} WHERE status = 'PENDING'"
        return {worker_id for (worker_id,) in self._sql(query)}

    def _kill_a_busy_worker(self) -> bool:
        """Say whether one died with a job in hand. Only such a kill counts."""
        if not (busy := sorted(self._busy() & set(self._living))):
            return False
        victim, start = random.choice(busy), time.monotonic()
        self._killed[victim] = self._living.pop(victim)
        self._killed[victim].kill()
        had_a_job = victim in self._busy()
        self._start_worker()
        while self._sql("SELECT 1 FROM workers WHERE id = :id", id=victim):
            if time.monotonic() - start > PATIENCE_SECONDS:
                raise RuntimeError("A killed worker was never missed")
            time.sleep(0.05)
        self.takeover_seconds.append(time.monotonic() - start)
        return had_a_job

    def _check_the_living(self) -> None:
        for worker in [*self._living.values(), *list(self._killed.values())[-1:]]:
            for line in worker.events("Taking over"):
                if line["silent_worker_id"] not in self._killed:
                    raise RuntimeError(f"A living worker was taken over: {line}")
            if "Traceback" in worker.log:
                raise RuntimeError(f"A worker met a fault:\n{worker.log}")
        agree([None, None], [worker.process.poll() for worker in self._living.values()])


def _soak(has_failed: threading.Event, name: str, kills: int) -> None:
    try:
        with new_database(name) as (folder, url), ExitStack() as stack:
            soak = Soak(stack, folder, url)
            soak.run(kills, has_failed)
    except BaseException:
        has_failed.set()
        raise
    if not has_failed.is_set():
        counts, times = (
            ", ".join(f"{n} in {kind}" for kind, n in soak.kills.items()),
            soak.takeover_seconds,
        )
        click.echo(
            f"{name}: {soak.kills.total()} kills ({counts}). No result changed, and no living "
            f"worker was taken over. A death was noticed in {statistics.median(times):.1f} s, "
            f"and at worst in {max(times):.1f} s."
        )


@click.command(help=__doc__)
@click.option("--kills", default=200, show_default=True, type=click.IntRange(2))
def main(kills: int) -> None:
    # Starting each worker from a process that has its imports behind it saves most of the time.
    Process.forks, has_failed = True, threading.Event()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    shares = [len(range(place, kills, len(DATABASES))) for place in range(len(DATABASES))]
    with ThreadPoolExecutor() as pool:
        try:
            list(pool.map(partial(_soak, has_failed), DATABASES, shares))
        finally:
            has_failed.set()


if __name__ == "__main__":
    main()
