"""The soak of one database."""

import itertools
import random
import threading
import time
import uuid
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx

from benchmarks.results import agree
from benchmarks.soak import kinds
from benchmarks.soak.kinds import PATIENCE_SECONDS, Kind, finished
from tests.support.client import Client
from tests.support.service import Process, Server
from tests.support.sql import jobs_table, querying

KINDS = (
    kinds.runs,
    kinds.solver_runs,
    kinds.sweeps,
    kinds.solver_sweeps,
    kinds.scorings,
    kinds.audits,
    kinds.feedback,
)
_SHARE_OF_API_KILLS, _REQUEST_SECONDS = 0.15, 0.03
_LATEST_KILL_SECONDS = 3


class Soak:
    def __init__(self, stack: ExitStack, folder: Path, url: str) -> None:
        self.kills: Counter[str] = Counter()
        self.takeover_seconds: list[float] = []
        self._stack, self._where = stack, (folder, url)
        self._servers = [self._new_server() for _ in range(2)]
        self._api = stack.enter_context(Client(self._servers[0].url))
        self._sql = stack.enter_context(querying(url))
        self._living: dict[str, Process] = {}
        self._killed: dict[str, Process] = {}
        for _ in range(2):
            self._start_worker()

    def run(self, kills: int, has_failed: threading.Event) -> None:
        trials = []
        for make in KINDS:
            kind, start = make(self._api), time.monotonic()
            work = finished(self._api, self._start(kind))
            trials.append((make.__name__, kind, time.monotonic() - start, kind.outcome(work)))
        for name, kind, seconds, expected in itertools.cycle(trials):
            if self.kills.total() >= kills or has_failed.is_set():
                return
            location = self._start(kind, kills_the_api=random.random() < _SHARE_OF_API_KILLS)
            time.sleep(random.uniform(0, min(seconds, _LATEST_KILL_SECONDS)))
            self.kills[name] += self._kill_a_busy_worker()
            agree(expected, kind.outcome(finished(self._api, location)))
            self._check_the_living()

    def _start(self, kind: Kind, kills_the_api: bool = False) -> str:
        """Ask one API process, and then with the same key the other. The work is stored once."""
        count = f"SELECT count(*) FROM {kind.table}"
        count += " WHERE hidden_since IS NULL" if kind.table in ("runs", "scorings") else ""
        headers, ((before,),) = {"Idempotency-Key": uuid.uuid4().hex}, self._sql(count)
        first, second = random.sample(self._servers, 2)
        self._api.base_url = first.url
        if kills_the_api:
            killer = threading.Timer(random.expovariate(1 / _REQUEST_SECONDS), first.kill)
            killer.start()
            with suppress(httpx.TransportError):
                kind.start(headers=headers)
            killer.join()
            self.kills["an API process"] += 1
            self._servers = [second, self._new_server()]
        else:
            kind.start(headers=headers).raise_for_status()
        self._api.base_url = second.url
        location: str = kind.start(headers=headers).raise_for_status().headers["Location"]
        agree(before + 1, self._sql(count)[0][0])
        return location

    def _new_server(self) -> Server:
        return self._stack.enter_context(Server(*self._where, "--no-worker"))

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
