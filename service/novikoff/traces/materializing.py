"""Write a range of a run's steps into `trace_steps`, as a job that can stop after any batch."""

import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.db.tables import find, new_id
from novikoff.errors import ConflictError, InvalidError
from novikoff.jobs.loop import Next, work_through
from novikoff.jobs.model import Claim, JobKind, submit_unless_in_hand
from novikoff.jobs.queue import VERDICTS
from novikoff.jobs.tables import Status
from novikoff.runs import Run, pick_classifier
from novikoff.traces.corrections import COUNT
from novikoff.traces.tables import Materialization, TraceStep
from novikoff.traces.trace import USUAL, Record, Trace, open_trace
from novikoff.web import idempotency
from novikoff.web.idempotency import Ticket

BATCH_STEPS = 1000
BATCH_WEIGHTS = 50_000
# What a row of `trace_steps` and its entry in the index take, beside its weights.
_ROW_BYTES = 120


def request_steps(
    context: Context,
    run_id: str,
    classifier: str | None,
    from_step: int,
    to_step: int | None,
    every: int,
    ticket: Ticket | None,
) -> str:
    """Give the id of the materialization of these steps, which may be there already."""
    run = context.database.load(Run, run_id)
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
        if work.status != Status.SUCCEEDED:
            submit_unless_in_hand(context, session, MATERIALIZE, work)
            session.add(work)
    return work.id


def insert_steps(context: Context, session: Session, steps: list[Record]) -> None:
    """Some may be there already, from another materialization or from the run's end."""
    if steps:
        insert = context.database.upsert(TraceStep).on_conflict_do_nothing()
        keys = TraceStep.classifier_index, TraceStep.step
        added = set(session.connection().execute(insert.returning(*keys), steps))
        size = sum(
            _ROW_BYTES + len(msgspec.json.encode(one["weights"]))
            for one in steps
            if (one["classifier_index"], one["step"]) in added
        )
        counted = sa.update(Run).filter_by(id=steps[0]["run_id"])
        session.connection().execute(counted.values(steps_bytes=Run.steps_bytes + size))


def _materialize(claim: Claim[Materialization]) -> None:
    context, work = claim.context, claim.row
    batches = _batches(context, context.database.load(Run, work.run_id), work)
    steps: list[Record] = []
    write_began = time.monotonic()

    def advance(until: float) -> Next:
        nonlocal steps, write_began
        if context.database.is_sqlite:
            # Other processes poll for the one write lock, and would seldom find it free.
            time.sleep(min(time.monotonic() - write_began, 0.1))
        steps, write_began = next(batches, []), time.monotonic()
        return Next.CHECKPOINT

    def store(session: Session) -> bool:
        insert_steps(context, session, steps)
        work.written_steps += len(steps)
        if not steps:
            work.end()
        return not steps

    work_through(claim, advance, store=store)


MATERIALIZE = JobKind("materialize", Materialization, VERDICTS, _materialize)
JOBS: list[JobKind[Any]] = [MATERIALIZE, COUNT]


def _batches(context: Context, run: Run, work: Materialization) -> Iterator[list[Record]]:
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
