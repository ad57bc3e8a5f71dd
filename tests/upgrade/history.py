"""Use a release, and stop it with work of every kind unfinished."""

import contextlib
import threading
import time
from dataclasses import dataclass

import psutil

from tests.support.client import ok
from tests.support.service import Process, Server, eventually
from tests.upgrade import datasets, questions, work
from tests.upgrade.answers import answer
from tests.upgrade.questions import Recording

# All long runs train at once, and the second worker leaves the killed one's jobs alone.
SETTINGS = {"worker_slots": len(work.HALF_WAY), "takeover_seconds": 600}
# As long as the time between two checkpoints.
PAUSE_SECONDS = 0.5


class StoppedTooLateError(Exception):
    """The release was not caught half-way. That says nothing about the current code."""


@dataclass
class Pending:
    path: str
    twin: dict
    """The outcome of the same work, which the release finished undisturbed."""
    stopped: dict | None = None
    """The run as the release left it, if it had begun."""


@dataclass
class History:
    dataset_ids: dict[str, str]
    runs: dict[str, str]
    bound_ids: dict[str, str]
    keyed: dict[str, tuple[dict, dict]]
    """By Idempotency-Key, a request and its answer."""
    lasting: Recording
    at_the_stop: Recording
    pending: dict[str, Pending]


def make_history(release, folder, database_url, burst_seconds):
    """While it trains the runs that are to be stopped, a worker runs in bursts of that length."""
    options = SETTINGS | {"command": release.command()}

    @contextlib.contextmanager
    def new_worker():
        with Process(folder, database_url, "worker", **options) as worker:
            worker.worker_id()
            assert release.is_what_runs(worker)
            yield worker

    with Server(folder, database_url, "--no-worker", **options) as server:
        assert release.is_what_runs(server)
        api = server.api
        # The client would hold the release to the current openapi.yaml.
        api.event_hooks = {}
        dataset_ids = datasets.add_all(api)

        with new_worker() as worker:
            runs = work.finish_runs(api, dataset_ids)
            work.name_models(api, dataset_ids, runs)
            keyed = _use_keys(api, dataset_ids, runs)
            lasting = _record_lasting(server, dataset_ids, runs)
            bound_ids = {name: work.bound(api, runs[name])["id"] for name in work.FINISHED}
            long_twins = work.start_long_runs(api, dataset_ids)
            for twin in long_twins.values():
                work.ended(api, twin)
            with _slowed(worker, burst_seconds):
                killed = _train_half_way(api, dataset_ids)
                worker.kill()

        queued_twins = work.queue_jobs(api, dataset_ids, runs)
        queued_twins["steps"] = work.queue_materialization(api, long_twins["perceptron"])
        with new_worker() as worker:
            twins = {name: questions.outcome(server, path) for name, path in queued_twins.items()}
            with _slowed(worker, burst_seconds):
                terminated = _train_half_way(api, dataset_ids)
                worker.process.terminate()
                # At full speed a run could end before it has noticed the signal.
                time.sleep(3 * PAUSE_SECONDS)
            assert worker.process.wait(30) == 0
            if not worker.events("Worker has handed over"):
                raise StoppedTooLateError(f"The worker had no time to hand over:\n{worker.log}")

        queued = work.queue_jobs(api, dataset_ids, runs)
        queued["steps"] = work.queue_materialization(api, killed["perceptron"])
        pending = {f"queued {name}": Pending(path, twins[name]) for name, path in queued.items()}
        for how, stopped in {"killed": killed, "terminated": terminated}.items():
            for name, path in stopped.items():
                pending[f"{how} {name}"] = _half_way(server, path, long_twins[name])

        at_the_stop = Recording(server)
        questions.about_everything(at_the_stop, [one.path for one in pending.values()])
        server.stop()
    return History(dataset_ids, runs, bound_ids, keyed, lasting, at_the_stop, pending)


def _use_keys(api, dataset_ids, runs):
    keyed = {}
    for key, request in work.keyed_requests(dataset_ids, runs).items():
        response = work.post_with_key(api, key, request)
        assert response.status_code in (200, 201), response.text
        keyed[key] = request, answer(response)
    return keyed


def _record_lasting(server, dataset_ids, runs):
    recording = Recording(server)
    for dataset_id in dataset_ids.values():
        questions.about_dataset(recording, dataset_id)
    for run in runs.values():
        questions.about_run(recording, run)
    questions.about_models(recording, runs)
    questions.about_references(recording, dataset_ids, runs)
    questions.about_refusals(recording, dataset_ids, runs)
    return recording


def _train_half_way(api, dataset_ids):
    runs = work.start_long_runs(api, dataset_ids)
    for run in runs.values():
        eventually(lambda run=run: work.updates(api, run))
    return runs


def _half_way(server, path, twin_path):
    run = ok(server.api.get(path))
    twin = questions.outcome(server, twin_path, run)
    if run["progress"]["updates"] == twin["progress"]["updates"]:
        raise StoppedTooLateError(f"The run {run['name']!r} had ended.")
    return Pending(path, twin, run)


@contextlib.contextmanager
def _slowed(worker, burst_seconds):
    """Freeze a worker, but for short bursts.

    Checkpoints go by the clock, so even a short run then passes several, on a fast machine too.
    """
    process, done = worker.family()[0], threading.Event()

    def stutter():
        with contextlib.suppress(psutil.NoSuchProcess):
            while not done.wait(burst_seconds):
                process.suspend()
                time.sleep(PAUSE_SECONDS)
                process.resume()

    thread = threading.Thread(target=stutter)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
