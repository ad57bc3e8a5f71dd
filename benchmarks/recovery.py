"""Time takeover, handover, fairness and cancelling, on real processes with default settings.

    python -m benchmarks.recovery [--repeats 3]

It runs on SQLite and, if its server is installed, on a Postgres of its own.

Takeover and handover count from the signal to the run's next checkpoint on another worker.
"""

import os
import platform
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click
import numpy as np

from tests.support import postgres
from tests.support.client import LI_HANG, NO_CAP, ok
from tests.support.service import Process, Server, eventually, frozen
from tests.support.sql import querying, runs_in_hand

SLOTS = 2
# With a pass over all rows after each update, one epoch takes minutes.
HUGE_EPOCH = {"predictor": "pocket", "max_epochs": NO_CAP}

Run = dict[str, Any]


class Bench:
    def __init__(self, stack: ExitStack, folder: Path, url: str) -> None:
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)
        self._stack, self._where = stack, (folder, url)
        self._api = stack.enter_context(Server(folder, url, "--no-worker")).api
        self._sql = stack.enter_context(querying(url))
        noise = np.random.default_rng(0).normal(size=(200_000, 20)).round(3)
        self._noise = self._api.add({"features": noise.tolist(), "labels": [0, 1] * 100_000})["id"]

    def takeovers(self) -> None:
        workers = [self._worker(), self._worker()]
        run = self._api.start_endless()

        def holder() -> Process:
            for worker in workers:
                worker.worker_id()
            self._await_checkpoint(run)
            (found,) = (one for one in workers if runs_in_hand(self._sql, one.worker_id()))
            return found

        victim = holder()
        with frozen(victim.family()[0], self._sql.database), self._timing("Takeover, frozen"):
            self._await_checkpoint(run)

        # The frozen one has lost its connections, and judges no one who has not beaten since.
        time.sleep(3)
        victim = holder()
        with self._timing("Takeover, killed"):
            victim.kill()
            self._await_checkpoint(run)

        workers.remove(victim)
        victim = holder()
        with self._timing("Takeover, the only worker killed and started again"):
            victim.kill()
            workers[0] = self._worker()
            self._await_checkpoint(run)

        workers.append(self._worker())
        victim = holder()
        with self._timing("Handover on SIGTERM"):
            victim.stop()
            self._await_checkpoint(run)

        self._api.delete(f"/v1/runs/{run['id']}")
        for worker in workers:
            worker.stop()

    def turns(self) -> None:
        worker = self._worker()
        runs = [ok(self._api.start(self._noise, **HUGE_EPOCH), 202) for _ in range(SLOTS)]
        for run in runs:
            self._await_checkpoint(run)
        with self._timing("A tiny run while long runs hold every slot"):
            assert self._api.train(LI_HANG)["converged"]

        for run in runs:
            self._await_checkpoint(run)
        dropped = len(worker.events("Dropping the job"))
        with self._timing("Cancel within one huge epoch, until the slot is free"):
            cancelled = ok(self._api.post(f"/v1/runs/{runs[0]['id']}/cancel"))
            eventually(lambda: len(worker.events("Dropping the job")) > dropped)
        assert (cancelled["status"], cancelled["progress"]["epoch"]) == ("cancelled", 1)
        for run in runs:
            self._api.delete(f"/v1/runs/{run['id']}")
        worker.stop()

    def _worker(self) -> Process:
        return self._stack.enter_context(Process(*self._where, "worker", worker_slots=SLOTS))

    def _await_checkpoint(self, run: Run) -> None:
        before = self._api.run(run)["progress"]["updates"]
        eventually(lambda: self._api.run(run)["progress"]["updates"] > before)

    @contextmanager
    def _timing(self, what: str) -> Iterator[None]:
        start = time.monotonic()
        yield
        self.seconds[what].append(time.monotonic() - start)


@click.command(help=__doc__)
@click.option("--repeats", default=3, show_default=True)
def main(repeats: int) -> None:
    click.echo(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for name in ["SQLite", "Postgres"] if postgres.binaries() else ["SQLite"]:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            url = f"sqlite:///{folder}/novikoff.db"
            if name == "Postgres":
                url = stack.enter_context(postgres.Cluster()).url
            bench = Bench(stack, folder, url)
            for _ in range(repeats):
                bench.takeovers()
                bench.turns()
        click.echo(f"{name}, load average {os.getloadavg()[1]:.1f}: median and worst of {repeats}")
        for what, times in bench.seconds.items():
            click.echo(f"{statistics.median(times):6.1f} s {max(times):6.1f} s  {what}")


if __name__ == "__main__":
    main()
