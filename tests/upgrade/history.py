"""Use a release, and stop it with work of every kind unfinished."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

import sqlalchemy as sa

from tests.support.client import ok
from tests.support.service import Process, Server, eventually
from tests.support.sql import copy_database, querying
from tests.upgrade import datasets, questions, team_jobs, team_work, work
from tests.upgrade.answers import answer
from tests.upgrade.questions import Recording
from tests.upgrade.team_work import Team

# All long jobs work at once, and later workers leave the jobs of a killed one alone.
SETTINGS = {"worker_slots": 20, "takeover_seconds": 3600}
TAKEOVER_SECONDS = 2
EPOCHS_LEFT = 60
AUDIT_SECONDS_LEFT = 3
HALTING_WORKER = Path(__file__).with_name("halting_worker.py")


@dataclass
class Pending:
    path: str
    stopped: dict | None = None
    """The run or the audit as the release left it, if it had begun."""
    twin: dict | None = None
    """The outcome of the same work, which the release finished in a copy of the database."""


@dataclass
class History:
    dataset_ids: dict[str, str]
    headers: dict[str, str]
    """What a request needs to be let in."""
    lasting: Recording
    at_the_stop: Recording
    runs: dict[str, str] = field(default_factory=dict)
    bound_ids: dict[str, str] = field(default_factory=dict)
    keyed: dict[str, tuple[dict, dict]] = field(default_factory=dict)
    """By Idempotency-Key, a request and its answer."""
    pending: dict[tuple[str, str], Pending] = field(default_factory=dict)
    """Runs, bounds and materializations, by how they were left and their name."""

    team: Team | None = None
    """This and the rest are there from 0.2.0 on."""
    predictions: dict[str, dict] = field(default_factory=dict)
    pending_jobs: dict[tuple[str, str], Pending] = field(default_factory=dict)


def make_history(release, folder, database_url, spare_url):
    """The second database is overwritten with a copy of the first."""
    with _server(release, folder, database_url) as server:
        api, headers = server.api, {}
        if release.is_at_least("0.2.0"):
            headers = work.bearer(team_work.new_key(api, "operator", "admin")["key"])
            api.headers.update(headers)
        history = History(datasets.add_all(api), headers, Recording(server), Recording(server))
        with _worker(release, folder, database_url) as worker:
            _finish_work(release, server, history)
            killed = _train_for_a_while(release, api, history)
            worker.kill()
        jobs = history.team and _halt_jobs_midway(release, folder, server, history.team)
        with _worker(release, folder, database_url) as worker:
            audit = history.team and _audit_for_a_while(server, history.team)
            terminated = _train_for_a_while(release, api, history)
            assert worker.stop() == 0

        queued = work.queue_jobs(api, history.dataset_ids, history.runs)
        queued["steps"] = work.queue_materialization(api, killed["perceptron"])
        history.pending = {("queued", name): Pending(path) for name, path in queued.items()}
        for how, stopped in {"killed": killed, "terminated": terminated}.items():
            for name, path in stopped.items():
                history.pending[how, name] = Pending(path, _capped(server, path))
        if history.team:
            _note_pending_jobs(server, history, jobs, audit)

        pending = [*history.pending.values(), *history.pending_jobs.values()]
        questions.about_everything(history.at_the_stop, [one.path for one in pending])
        server.stop()

    copy_database(database_url, spare_url)
    with _server(release, folder, spare_url) as server:
        server.api.headers.update(headers)
        twinned = [*history.pending.values()]
        for (_, name), one in history.pending_jobs.items():
            if name in team_jobs.WITHOUT_TWIN:
                ok(server.api.post(f"{one.path}/cancel"))
            else:
                twinned.append(one)
        with _worker(release, folder, spare_url, takeover_seconds=TAKEOVER_SECONDS):
            for one in twinned:
                work.ended(server.api, one.path)
            for one in twinned:
                one.twin = team_jobs.outcome(server, one.path, one.stopped)
    return history


@contextlib.contextmanager
def _server(release, folder, url):
    with Server(folder, url, "--no-worker", command=release.command(), **SETTINGS) as server:
        assert release.is_what_runs(server)
        # The client would hold the release to the current openapi.yaml.
        server.api.event_hooks = {}
        yield server


@contextlib.contextmanager
def _worker(release, folder, url, command=None, **settings):
    with Process(
        folder, url, "worker", command=command or release.command(), **SETTINGS | settings
    ) as worker:
        worker.worker_id()
        assert release.is_what_runs(worker)
        yield worker


def _finish_work(release, server, history):
    api, dataset_ids = server.api, history.dataset_ids
    history.runs = runs = work.finish_runs(api, dataset_ids)
    work.name_models(api, dataset_ids, runs)
    history.keyed = _use_keys(api, dataset_ids, runs)
    _record_lasting(history.lasting, dataset_ids, runs)
    history.bound_ids = {name: work.bound(api, runs[name])["id"] for name in work.FINISHED}
    if release.is_at_least("0.2.0"):
        history.team = team = team_work.finish_all(api)
        team_jobs.name_slow_model(api, team)
        team_work.record_lasting(history.lasting, team)
        history.predictions = team_work.predictions(api, team)


def _use_keys(api, dataset_ids, runs):
    keyed = {}
    for key, request in work.keyed_requests(dataset_ids, runs).items():
        response = work.post_with_key(api, key, request)
        assert response.status_code in (200, 201), response.text
        keyed[key] = request, answer(response)
    return keyed


def _record_lasting(recording, dataset_ids, runs):
    for dataset_id in dataset_ids.values():
        questions.about_dataset(recording, dataset_id)
    for run in runs.values():
        questions.about_run(recording, run)
    questions.about_models(recording, runs)
    questions.about_references(recording, dataset_ids, runs)
    questions.about_refusals(recording, dataset_ids, runs)


def _train_for_a_while(release, api, history):
    runs = work.start_long_runs(api, history.dataset_ids, work.long_runs(release))
    for run in runs.values():
        eventually(lambda run=run: work.updates(api, run), 300)
    return runs


def _audit_for_a_while(server, team):
    audit = team_jobs.start_audit(server.api, team, "noisy and mislabelled")
    eventually(lambda: team_jobs.is_part_way(server.database_url, "audit", audit), 300)
    return audit


def _halt_jobs_midway(release, folder, server, team):
    url, command = server.database_url, [*release.command("python"), "-P", HALTING_WORKER]
    with _worker(release, folder, url, command):
        jobs = team_jobs.start_slow_jobs(server.api, team)
        for job in jobs.items():
            eventually(lambda job=job: team_jobs.is_part_way(url, *job), 300)
    return jobs


def _note_pending_jobs(server, history, jobs, audit):
    api, url = server.api, server.database_url
    assert all(team_jobs.is_part_way(url, *job) for job in (jobs | {"audit": audit}).items())
    for name, path in jobs.items():
        stopped = ok(api.get(path)) if path.startswith("/v1/runs/") else None
        history.pending_jobs["killed", name] = Pending(path, stopped)
    for name, path in team_jobs.queue_jobs(api, history.team).items():
        history.pending_jobs["queued", name] = Pending(path)

    cap = f"max_seconds = seconds + {AUDIT_SECONDS_LEFT}"
    with querying(url) as query, query.database.write() as session:
        session.execute(sa.text(f"UPDATE audits SET {cap} WHERE id = '{work.id_in(audit)}'"))
    history.pending_jobs["terminated", "audit"] = Pending(audit, ok(api.get(audit)))
    team_work.about_everything(history.at_the_stop)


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
