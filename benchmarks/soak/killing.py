"""The soak of one database."""

import random
import threading
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from benchmarks.results import agree
from benchmarks.soak.kinds import PATIENCE_SECONDS, audits, feedback, finished, runs, sweeps
from tests.support.service import Process, Server
from tests.support.sql import jobs_table, querying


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
            work = finished(self._api, kind.start().headers["Location"])
            trials.append((make.__name__, kind, time.monotonic() - start, kind.outcome(work)))
        while self.kills.total() < kills and not has_failed.is_set():
            name, kind, seconds, expected = trials[self.kills.total() % len(trials)]
            location = kind.start().headers["Location"]
            time.sleep(random.uniform(0, seconds))
            self.kills[name] += self._kill_a_busy_worker()
            agree(expected, kind.outcome(finished(self._api, location)))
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
