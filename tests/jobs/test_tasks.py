"""Sweeps and scorings come out the same however many workers share them, and whichever dies."""

import io
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pyarrow.csv
import pyarrow.parquet as pq
import pytest
import sqlalchemy as sa

from novikoff.db.tables import new_id
from novikoff.jobs.recovery import Recovery
from novikoff.jobs.tables import TaskRow
from novikoff.scorings.tables import Scoring, ScoringBlock
from novikoff.server.folders import ALL_JOBS
from tests.support import sharing
from tests.support.client import LI_HANG, WAIT, ok
from tests.support.embedded import embedded
from tests.support.service import Process, eventually
from tests.support.subscribers import CURVES, as_file, subscribers

SETTINGS = {"worker_slots": 1, "takeover_seconds": 5}
# The rule `dual` takes no cost, so its candidates fail wherever they are tried.
GRID = {"algorithm": ["logistic", "dual"], "standardize": [True, False], "cost": [0.01, 1]}
WORKS = ["grid", "default sweep", "csv", "parquet", "dataset"]


def starters(api):
    trained = api.upload(as_file(subscribers(600)))["id"]
    run_id, lines = api.train(trained, **CURVES)["id"], subscribers(6000, seed=1)
    dataset = api.upload(as_file(lines))["id"]
    # Its ids are read in batches that span the groups, and so depend on where a reading begins.
    table, parquet = pyarrow.csv.read_csv(io.BytesIO(as_file(lines))), io.BytesIO()
    pq.write_table(table, parquet, row_group_size=70, use_dictionary=False)
    for row in range(2000, 6000, 170):
        lines[row] = f'{row},12,"a new\nplan",70,No' if row % 3 else f"{row},lots,monthly,70,No"
    return {
        "grid": lambda: api.start_sweep(trained, grid=GRID, metric="log_loss"),
        "default sweep": lambda: api.start_sweep(trained),
        "csv": lambda: api.start_scoring(as_file(lines), run_id=run_id, reasons=1),
        "parquet": lambda: api.start_scoring(parquet.getvalue(), run_id=run_id),
        "dataset": lambda: api.start_scoring(dataset, run_id=run_id),
    }


def outcome(api, started):
    path = started.headers["Location"]
    while (work := ok(api.get(path, headers=WAIT)))["status"] in ("queued", "running"):
        pass
    assert work["status"] == "succeeded", work
    if "candidates" in work:
        return work["candidates"], api.run({"id": work["best_run_id"]})["validation"]
    rows = api.get(f"{path}/rows?format=csv").text
    return rows, [work[name] for name in ("n_rows", "n_failed", "n_warned", "warnings", "drift")]


@pytest.fixture(scope="module")
def crew(new_database, tmp_path_factory):
    """Two workers, and what the first of them found while it was alone."""
    folder = tmp_path_factory.mktemp("crew")
    with new_database() as url, embedded(url) as api, ExitStack() as stack:
        workers = []

        def hire():
            worker = Process(folder, url, "worker", prepare=sharing.prepare, **SETTINGS)
            workers.append(stack.enter_context(worker))
            worker.worker_id()

        hire()
        start = starters(api)
        alone = {name: outcome(api, one()) for name, one in start.items()}
        crew = SimpleNamespace(
            api=api, folder=folder, workers=workers, hire=hire, start=start, alone=alone
        )
        assert count_done(crew) == 0
        hire()
        yield crew
        assert not any("Traceback" in worker.log for worker in workers)


def count_done(crew):
    return sum("task_id" in line for one in crew.workers for line in one.events("Job done"))


def count_stored(api):
    with api.context.database.read() as session:
        return session.scalar(sa.select(sa.func.count(TaskRow.id)))


def count_set_aside(api):
    aside = sa.select(sa.func.count()).select_from(ScoringBlock).where(ScoringBlock.end_row < 0)
    with api.context.database.read() as session:
        return session.scalar(aside.join(Scoring).filter_by(status="succeeded"))


@contextmanager
def steering(crew, name):
    (crew.folder / name).touch()
    try:
        yield
    finally:
        (crew.folder / name).unlink()


@contextmanager
def held_up(crew, work):
    """Give the work's first answer, the worker that has its job, and the one that has a task."""
    living = [one for one in crew.workers if one.process.poll() is None]
    before = [len(one.events(sharing.HOLDING)) for one in living]

    def holders():
        each = zip(living, before, strict=True)
        return [one for one, count in each if len(one.events(sharing.HOLDING)) > count]

    with steering(crew, sharing.HOLD):
        started, (holder,) = crew.start[work](), eventually(holders)
        living.remove(holder)
        yield started, *living, holder


@pytest.mark.parametrize("work", WORKS)
def test_two_workers_find_what_one_does(crew, work):
    before = count_done(crew)
    assert outcome(crew.api, crew.start[work]()) == crew.alone[work]
    assert eventually(lambda: count_done(crew) > before)
    assert count_stored(crew.api) == count_set_aside(crew.api) == 0


def test_small_work_stays_in_its_job(crew):
    before = count_done(crew)
    dataset = crew.api.upload(as_file(subscribers(60)))["id"]
    sweep = crew.api.sweep(dataset, grid={"seed": [1, 2], "standardize": [True, False]})
    assert (sweep["status"], count_done(crew)) == ("succeeded", before)


@pytest.mark.parametrize("work", ["grid", "csv", "parquet"])
def test_the_job_does_the_tasks_that_fail_elsewhere(crew, work):
    with steering(crew, sharing.FAIL):
        assert outcome(crew.api, crew.start[work]()) == crew.alone[work]


@pytest.mark.parametrize("work", ["grid", "csv"])
@pytest.mark.parametrize("method", ["POST", "DELETE"])
def test_tasks_hold_up_no_run_and_end_with_their_job(crew, work, method):
    api = crew.api
    with held_up(crew, work) as (started, _, holder):
        dropped = len(holder.events("Dropping the job"))
        assert api.train(LI_HANG, max_epochs=10**8)["converged"]
        assert "task" not in {job["kind"] for job in ok(api.get("/v1/jobs"))["jobs"]}
        path = started.headers["Location"] + ("/cancel" if method == "POST" else "")
        assert api.request(method, path).is_success
        eventually(lambda: count_stored(api) == 0)
        eventually(lambda: len(holder.events("Dropping the job")) > dropped)


@pytest.mark.faults
@pytest.mark.parametrize(("work", "kills_job"), [("grid", False), ("csv", False), ("csv", True)])
def test_killing_a_worker_changes_nothing(crew, work, kills_job):
    with held_up(crew, work) as (started, owner, holder):
        (owner if kills_job else holder).kill()
    try:
        assert outcome(crew.api, started) == crew.alone[work]
        assert count_stored(crew.api) == 0
    finally:
        crew.hire()


def test_tasks_whose_job_is_gone_are_swept_up(database_url):
    with embedded(database_url) as api:
        with api.context.database.write() as session:
            session.add(TaskRow(owner_job_id=new_id(), input_blob=b"", status="succeeded"))
        Recovery(api.context, ALL_JOBS).tidy()
        assert count_stored(api) == 0
