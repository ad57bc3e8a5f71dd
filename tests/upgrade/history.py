"""Use a release, and stop it with work of every kind unfinished."""

import contextlib
from dataclasses import dataclass

import sqlalchemy as sa

from tests.support.client import ok
from tests.support.service import Process, Server, eventually
from tests.support.sql import copy_database, querying
from tests.upgrade import datasets, questions, work
from tests.upgrade.answers import answer
from tests.upgrade.questions import Recording

# All long runs train at once, and the second worker leaves the killed one's jobs alone.
SETTINGS = {"worker_slots": len(work.HALF_WAY), "takeover_seconds": 600}
TAKEOVER_SECONDS = 5
EPOCHS_LEFT = 200


@dataclass
class Pending:
    path: str
    stopped: dict | None = None
    """The run as the release left it, if it had begun."""
    twin: dict | None = None
    """The outcome of the same work, which the release finished in a copy of the database."""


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


def make_history(release, folder, database_url, spare_url):
    """The second database is overwritten with a copy of the first."""
    with _server(release, folder, database_url) as server:
        api = server.api
        dataset_ids = datasets.add_all(api)
        with _worker(release, folder, database_url) as worker:
            runs = work.finish_runs(api, dataset_ids)
            work.name_models(api, dataset_ids, runs)
            keyed = _use_keys(api, dataset_ids, runs)
            lasting = _record_lasting(server, dataset_ids, runs)
            bound_ids = {name: work.bound(api, runs[name])["id"] for name in work.FINISHED}
            killed = _train_for_a_while(api, dataset_ids)
            worker.kill()
        with _worker(release, folder, database_url) as worker:
            terminated = _train_for_a_while(api, dataset_ids)
            assert worker.stop() == 0

        queued = work.queue_jobs(api, dataset_ids, runs)
        queued["steps"] = work.queue_materialization(api, killed["perceptron"])
        pending = {f"queued {name}": Pending(path) for name, path in queued.items()}
        for how, stopped in {"killed": killed, "terminated": terminated}.items():
            for name, path in stopped.items():
                pending[f"{how} {name}"] = Pending(path, _capped(server, path))

        at_the_stop = Recording(server)
        questions.about_everything(at_the_stop, [one.path for one in pending.values()])
        server.stop()

    copy_database(database_url, spare_url)
    with (
        _server(release, folder, spare_url) as server,
        _worker(release, folder, spare_url, takeover_seconds=TAKEOVER_SECONDS),
    ):
        for one in pending.values():
            work.ended(server.api, one.path)
        for one in pending.values():
            one.twin = questions.outcome(server, one.path, one.stopped)
    return History(dataset_ids, runs, bound_ids, keyed, lasting, at_the_stop, pending)


@contextlib.contextmanager
def _server(release, folder, url):
    with Server(folder, url, "--no-worker", command=release.command(), **SETTINGS) as server:
        assert release.is_what_runs(server)
        # The client would hold the release to the current openapi.yaml.
        server.api.event_hooks = {}
        yield server


@contextlib.contextmanager
def _worker(release, folder, url, **settings):
    with Process(folder, url, "worker", command=release.command(), **SETTINGS | settings) as worker:
        worker.worker_id()
        assert release.is_what_runs(worker)
        yield worker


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


def _train_for_a_while(api, dataset_ids):
    runs = work.start_long_runs(api, dataset_ids)
    for run in runs.values():
        eventually(lambda run=run: work.updates(api, run), 300)
    return runs


def _capped(server, path):
    """Put a stopped run's cap a little past where it stands, and give the run.

    With a cap from the start it could have ended before the stop, on a machine that is fast or
    busy. The cap is kept in `params` alone, and no step depends on it.
    """
    run = ok(server.api.get(path))
    params = run["params"] | {"max_epochs": run["progress"]["epoch"] + EPOCHS_LEFT}
    with querying(server.database_url) as query, query.database.write() as session:
        runs = sa.table("runs", sa.column("id"), sa.column("params", sa.JSON))
        session.execute(sa.update(runs).where(runs.c.id == run["id"]).values(params=params))
    return ok(server.api.get(path))
