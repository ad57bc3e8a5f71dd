"""Whatever happens to the processes, each run ends once, as if nothing had happened."""

import hashlib
import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import pytest

from tests.support.client import NO_CAP, Client, slow_and_sparing
from tests.support.metrics import metric
from tests.support.service import Process, Server, eventually, frozen
from tests.support.sql import querying, runs_in_hand

pytestmark = pytest.mark.faults

PATIENCE = 300
KILLS = ["worker", "api", "worker", "worker", "api", "worker", "api", "worker", "api", "worker"]


class Fleet:
    def __init__(self, stack, folder, url):
        self._stack, self._where = stack, (folder, url)
        self.sql = stack.enter_context(querying(url))
        self.workers, self._killed_ids = [self._worker() for _ in range(3)], []
        self.server = stack.enter_context(Server(folder, url, "--no-worker"))
        self.api = stack.enter_context(Client(self.server.url))

    def _worker(self):
        return self._stack.enter_context(Process(*self._where, "worker", takeover_seconds=3))

    def post(self, key, dataset_id, params):
        """Do as a careful client does: repeat a request until it has an answer."""

        def attempt():
            with suppress(httpx.TransportError):
                response = self.api.start(dataset_id, {"Idempotency-Key": key}, name=key, **params)
                assert response.status_code in (200, 202, 503), response.text
                return response.is_success and response.json()

        return eventually(attempt, PATIENCE)

    def await_calm(self):
        """Wait for every takeover: three deaths in a row would rightly fail a run."""
        ids = sorted((worker.worker_id(),) for worker in self.workers)
        eventually(lambda: self.sql("SELECT id FROM workers ORDER BY id") == ids, PATIENCE)
        # A death is counted as the runs are queued again, a moment after the worker's row goes.
        eventually(lambda: not any(runs_in_hand(self.sql, i) for i in self._killed_ids), PATIENCE)
        suspects = (
            "SELECT 1 FROM deaths JOIN runs ON id = subject_id "
            "WHERE progress = train_seconds AND job_id IS NOT NULL AND count > 1"
        )
        eventually(lambda: not self.sql(suspects), PATIENCE)

    def busy_worker(self):
        def look():
            return [one for one in self.workers if runs_in_hand(self.sql, one.worker_id())]

        return eventually(look, PATIENCE)[0]

    def kill_worker(self):
        victim = self.busy_worker()
        self._killed_ids.append(victim.worker_id())
        victim.kill()
        self.workers[self.workers.index(victim)] = self._worker()

    def kill_api(self):
        self.server.kill()
        restarted = Server(*self._where, "--no-worker", port=self.server.port)
        self.server = self._stack.enter_context(restarted)

    def freeze_worker(self):
        victim = self.busy_worker()
        with frozen(victim.family()[0], self.sql.database):
            eventually(lambda: not runs_in_hand(self.sql, victim.worker_id()), PATIENCE)

    def outcome(self, run):
        """Give all that a run found, with a digest of every step and every epoch."""
        eventually(lambda: self.api.run(run, wait=True)["finished_at"], PATIENCE)
        run = self.api.run(run, wait=True)
        digest = hashlib.sha256()
        for part in ("trace", "epochs"):
            stream = self.api.get(f"/v1/runs/{run['id']}/{part}", params={"format": "csv"})
            digest.update(stream.raise_for_status().content)
        in_sql = self.sql("SELECT count(*) FROM trace_steps WHERE run_id = :id", id=run["id"])
        return run["status"], run["error"], run["classifiers"], digest.hexdigest(), in_sql


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_a_hundred_runs_outlive_ten_kills_a_freeze_and_a_restart(tmp_path, kind, request):
    with ExitStack() as stack:
        postgres = kind == "postgres" and stack.enter_context(request.getfixturevalue("cluster")())
        fleet = Fleet(stack, tmp_path, postgres.url if postgres else f"sqlite:///{tmp_path}/n.db")
        api = fleet.api
        dataset_id = api.add(slow_and_sparing())["id"]
        fleet.await_calm()
        # Long enough to span several checkpoints, on a machine of any speed.
        epochs = api.train(dataset_id, max_epochs=NO_CAP, max_seconds=1.2)["progress"]["epoch"]
        variants = [{"max_epochs": epochs, "learning_rate": 0.1}]
        variants += [{"max_epochs": 20 + n, "learning_rate": 0.3} for n in range(7)]
        expected = [fleet.outcome(api.train(dataset_id, **params)) for params in variants]
        assert {outcome[0] for outcome in expected} == {"succeeded"}

        def restart_postgres():
            if postgres:
                fleet.busy_worker()
                postgres.stop("immediate")
                postgres.start()

        faults = [getattr(fleet, f"kill_{victim}") for victim in KILLS]
        faults[4:4], faults[8:8] = [fleet.freeze_worker], [restart_postgres]
        keys, posted = map(str, itertools.count()), []
        pool = stack.enter_context(ThreadPoolExecutor(4))

        def submit(numbers):
            for n in numbers:
                posted.append((n, pool.submit(fleet.post, next(keys), dataset_id, variants[n])))

        submit([0] * 4)
        for fault in faults:
            fleet.await_calm()
            submit(range(8))
            fault()

        assert len(posted) == 100
        for n, future in posted:
            assert fleet.outcome(future.result()) == expected[n]
        names = fleet.sql("SELECT name FROM runs WHERE name IS NOT NULL")
        assert sorted(int(name) for (name,) in names) == list(range(100))
        assert fleet.sql("SELECT id FROM runs WHERE job_id IS NOT NULL") == []
        eventually(lambda: metric(api, "takeovers_total") > 0)
        assert all(worker.process.poll() is None for worker in fleet.workers)
