"""Write a range of a run's steps into `trace_steps`, as a job that can stop after any batch."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.errors import ConflictError, InvalidError, NotFoundError
from novikoff.jobs.queue import Job
from novikoff.operations import idempotency
from novikoff.operations.claims import ClaimLostError
from novikoff.operations.context import Context
from novikoff.operations.finding import find
from novikoff.operations.labels import pick_classifier
from novikoff.operations.trace_reads import open_trace
from novikoff.operations.traces import USUAL, Trace
from novikoff.operations.waiting import wait_until
from novikoff.storage.ids import is_id, new_id
from novikoff.storage.models import PENDING, Materialization, Run, Status, TraceStep

View = dict[str, Any]

BATCH_STEPS = 1000
BATCH_WEIGHTS = 50_000
# Then the job goes to the back of the queue, which it shares with verdicts.
TURN_SECONDS = 2


def request(
    context: Context,
    run_id: str,
    classifier: str | None,
    from_step: int,
    to_step: int | None,
    every: int,
    ticket: idempotency.Ticket | None,
) -> str:
    """Give the id of the materialization of these steps, which may be there already."""
    with context.database.read() as session:
        run = find(session, Run, run_id)
    counts = _counts(run, classifier, from_step, to_step, every)
    _check_size(context, sum(counts), _weights_per_step(_trace(context, run, 0)))
    with context.database.write() as session:
        find(session, Run, run_id, with_for_update=True)
        alike = sa.select(Materialization).filter_by(
            run_id=run_id, from_step=from_step, every=every
        )
        work = next((one for one in session.scalars(alike) if one.counts == counts), None)
        if work is None:
            work = Materialization(
                id=new_id(), run_id=run_id, from_step=from_step, every=every, counts=counts
            )
        idempotency.remember(context, session, ticket, work.id)
        if work.status != Status.SUCCEEDED and work.job_id is None:
            work.job_id = context.queue.enqueue(session, Job.MATERIALIZE, work.id)
            work.status, work.error = Status.QUEUED, None
            session.add(work)
    return work.id


def get_materialization(context: Context, work_id: str, wait: float) -> View:
    def has_ended() -> bool:
        with context.database.read() as session:
            status = session.scalar(sa.select(Materialization.status).filter_by(id=work_id))
        return status not in PENDING

    if is_id(work_id):
        wait_until(has_ended, wait)
    with context.database.read() as session:
        work = find(session, Materialization, work_id)
        run = find(session, Run, work.run_id)
    wanted = [one for one, count in zip(run.classifiers, work.counts, strict=True) if count]
    return {
        "id": work.id,
        "run_id": work.run_id,
        "status": work.status,
        "error": work.error,
        "classifiers": [run.labels[one.label_code] for one in wanted],
        "from_step": work.from_step,
        "to_step": work.from_step + (max(work.counts) - 1) * work.every if wanted else None,
        "every": work.every,
        "total_steps": sum(work.counts),
        "written_steps": work.written_steps,
        "created_at": work.created_at,
    }


def write_steps(context: Context, work_id: str, job_id: str) -> None:
    """Run the job."""
    with context.database.read() as session:
        work = find(session, Materialization, work_id)
    try:
        _take_turn(context, work, job_id)
    except NotFoundError:
        # The run is being deleted. Left in place, the work would be queued again until it is gone.
        with context.database.write() as session:
            session.execute(sa.delete(Materialization).filter_by(id=work_id))
        raise


def _take_turn(context: Context, work: Materialization, job_id: str) -> None:
    with _holding(context, work, job_id) as (session, held):
        held.status, run = Status.RUNNING, session.get_one(Run, work.run_id)
    insert = context.database.upsert(TraceStep).on_conflict_do_nothing()
    deadline = time.monotonic() + TURN_SECONDS
    for rows in _batches(context, run, held):
        began = time.monotonic()
        with _holding(context, work, job_id) as (session, held):
            session.connection().execute(insert, rows)
            held.written_steps += len(rows)
        if context.database.is_sqlite:
            # Other processes poll for the one write lock, and would seldom find it free.
            time.sleep(min(time.monotonic() - began, 0.1))
        if time.monotonic() > deadline or context.stopping.is_set():
            break
    with _holding(context, work, job_id) as (session, held):
        if held.written_steps == sum(held.counts):
            held.status, held.job_id = Status.SUCCEEDED, None
        else:
            held.job_id = context.queue.enqueue(session, Job.MATERIALIZE, held.id, resumed=True)


@contextmanager
def _holding(
    context: Context, work: Materialization, job_id: str
) -> Iterator[tuple[Session, Materialization]]:
    with context.database.write() as session:
        # The run first, as deleting it locks in this order too.
        find(session, Run, work.run_id, with_for_update={"read": True, "key_share": True})
        mine = sa.select(Materialization).filter_by(id=work.id, job_id=job_id).with_for_update()
        if (held := session.scalar(mine)) is None:
            raise ClaimLostError
        yield session, held


def _batches(context: Context, run: Run, work: Materialization) -> Iterator[list[View]]:
    to_skip = work.written_steps
    for index, count in enumerate(work.counts):
        done, to_skip = min(to_skip, count), max(to_skip - count, 0)
        if done == count:
            continue
        trace = _trace(context, run, index)
        size = max(1, min(BATCH_STEPS, BATCH_WEIGHTS // max(_weights_per_step(trace), 1)))
        first, last = (work.from_step + n * work.every for n in (done, count - 1))
        rows = trace.table_rows(first, last, work.every)
        while batch := list(islice(rows, size)):
            yield batch


def _trace(context: Context, run: Run, index: int) -> Trace:
    _, trace = open_trace(context, run.id, run.classifiers[index].classifier)
    if trace is None:
        raise ConflictError(f"The run is {run.status}, and no worker has begun its trace.")
    return trace


def _weights_per_step(trace: Trace) -> int:
    shown = trace.shown_features(USUAL)
    return 0 if shown is None else len(shown)


def _counts(run: Run, wanted: str | None, first: int, last: int | None, every: int) -> list[int]:
    if last is not None and last < first:
        raise InvalidError(
            f"to_step: {last} is before from_step, {first}. Both ends are inclusive."
        )
    picked = run.classifiers if wanted is None else [pick_classifier(run, wanted)]
    newest = max(one.updates for one in picked)
    if first > max(newest, 1):
        raise InvalidError(f"from_step: the trace has steps 0 to {newest}, but no step {first}.")
    counts = [0] * len(run.classifiers)
    for one in picked:
        end = one.updates if last is None else min(last, one.updates)
        counts[one.classifier_index] = len(range(first, end + 1, every))
    return counts


def _check_size(context: Context, steps: int, width: int) -> None:
    limits = context.limits
    most, setting = min(
        (limits.materialized_steps, "STEPS"),
        (limits.materialized_weights // width if width else steps, "WEIGHTS"),
    )
    if steps > most:
        raise InvalidError(
            f"That is {steps:,} steps, and one request may write {most:,} of this run's "
            f"(NOVIKOFF_MAX_MATERIALIZED_{setting}). Narrow from_step and to_step, or multiply "
            f"`every` by {steps // max(most, 1) + 1:,} or more.",
            limit=most,
        )
