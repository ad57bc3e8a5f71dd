"""Count how often each row was corrected, over a whole trace. For a long one that is a job."""

import time
from datetime import timedelta
from typing import Annotated, NotRequired, TypedDict

import numpy as np
import sqlalchemy as sa
from flask import Response, jsonify
from sqlalchemy.orm import Session, undefer

from novikoff.context import Context
from novikoff.datasets import RowId, row_names
from novikoff.db import blobs
from novikoff.db.tables import find, new_id, now
from novikoff.errors import ConflictError, InvalidError
from novikoff.jobs.loop import Next, work_through
from novikoff.jobs.model import Claim, JobKind, submit_unless_in_hand
from novikoff.jobs.queue import TRAINING
from novikoff.jobs.tables import PENDING, Status
from novikoff.learning.arrays import Integers
from novikoff.learning.trace.oscillation import corrected_rows
from novikoff.runs import ClassifierQuery, Run, pick_classifier
from novikoff.traces.schemas import UpdatesQuery
from novikoff.traces.tables import UpdateCount
from novikoff.traces.trace import Trace, open_trace
from novikoff.web import waiting
from novikoff.web.current import context
from novikoff.web.paging import number_cursor, paged
from novikoff.web.records import Cursor
from novikoff.web.routing import Routes

routes = Routes("traces", "", name="corrections")

MAX_SECONDS = 600
# For a reader who sends no `Prefer`. Counting is nearly always quick, and this saves asking twice.
_WAIT_SECONDS = 5


class RowUpdates(TypedDict):
    row: int
    line: int | None
    id: NotRequired[RowId]
    updates: Annotated[int, "The steps that learned from it while it was wrong."]


class UpdatesPage(TypedDict):
    rows: list[RowUpdates]
    next: Cursor


class UpdatesProgress(TypedDict):
    status: Status
    counted_steps: int
    total_steps: int


@routes.operation("GET", "/v1/runs/<run_id>/updates", problems=(404, 409), waits=True)
@routes.response(202, UpdatesProgress, description="They are still being counted. Ask again.")
@routes.query(UpdatesQuery)
@routes.response(200, UpdatesPage)
def get_updates(
    run_id: str, limit: int, classifier: str | None = None, cursor: str | None = None
) -> Response:
    """Page through the rows that a run corrected, the most corrected first

    A job counts them once, for up to 10 minutes at a time. Asking again takes it up.
    """
    first, (run, trace) = number_cursor(cursor, 0), open_trace(context(), run_id, classifier)
    if run.params.is_streamed:
        raise InvalidError("The run streamed its rows, and each of its steps took all of them.")
    if trace is None or not run.is_trained:
        raise ConflictError(f"The run is {run.status}, and only a run that is trained is counted.")
    count_id = _request(context(), trace)
    waiting.wait_for(UpdateCount, count_id, _WAIT_SECONDS)
    work = context().database.load(UpdateCount, count_id, undefer(UpdateCount.counts_blob))
    if work.error:
        raise ConflictError(f"{work.error} Ask again to go on.")
    if work.status in PENDING:
        steps = {"counted_steps": work.counted_steps, "total_steps": trace.classifier.updates}
        response = jsonify({"status": work.status, **steps})
        response.status_code, response.headers["Retry-After"] = 202, "1"
        return response
    page = paged(enumerate(_ranked(trace, _counts(work, trace), first, limit + 1), first), limit)
    return page.answer("rows")


@routes.operation("DELETE", "/v1/runs/<run_id>/updates", problems=(404,))
@routes.query(ClassifierQuery)
@routes.response(204)
def forget_updates(run_id: str, classifier: str | None = None) -> Response:
    """Stop counting a run's corrections, and forget the count"""
    with context().database.write() as session:
        index = pick_classifier(find(session, Run, run_id), classifier).classifier_index
        session.execute(sa.delete(UpdateCount).filter_by(run_id=run_id, classifier_index=index))
    return Response(status=204)


def _request(context: Context, trace: Trace) -> str:
    key = {"run_id": trace.run.id, "classifier_index": trace.classifier.classifier_index}
    with context.database.read() as session:
        work = session.scalar(sa.select(UpdateCount).filter_by(**key))
    if work is None or work.status == Status.FAILED:
        with context.database.write() as session:
            find(session, Run, trace.run.id, with_for_update={"key_share": True})
            work = session.scalar(sa.select(UpdateCount).filter_by(**key)) or UpdateCount(
                id=new_id(), **key
            )
            if work.status != Status.SUCCEEDED:
                work.deadline = now() + timedelta(seconds=MAX_SECONDS)
                submit_unless_in_hand(context, session, COUNT, work)
                session.add(work)
    return work.id


def _count(claim: Claim[UpdateCount]) -> None:
    work, run = claim.row, claim.context.database.load(Run, claim.row.run_id)
    _, trace = open_trace(claim.context, run.id, run.classifiers[work.classifier_index].classifier)
    assert trace is not None
    counts, total = _counts(work, trace), trace.classifier.updates

    def advance(until: float) -> Next:
        while work.counted_steps < total and time.monotonic() < until:
            chunk = trace.chunks.with_step(work.counted_steps + 1)
            steps = np.arange(work.counted_steps, min(total, chunk.last_step)) + 1
            for rows in corrected_rows(chunk, steps, run.params, trace.source):
                np.add.at(counts, rows, 1)
            work.counted_steps = int(steps[-1])
        return Next.CHECKPOINT if work.counted_steps == total else Next.GO_ON

    def pack() -> None:
        work.counts_blob = blobs.pack({"counts": counts}, compress=True)

    def end_if_over(session: Session) -> bool:
        if work.counted_steps == total:
            work.end()
        elif now() > work.deadline:
            counted = f"{work.counted_steps:,} of {total:,} steps"
            work.end(Status.FAILED, f"The time ran out after {counted}.")
        return work.status not in PENDING

    work_through(claim, advance, pack, end_if_over)


def _counts(work: UpdateCount, trace: Trace) -> Integers:
    blob = work.counts_blob
    counts: Integers = (
        blobs.unpack(blob)["counts"] if blob else np.zeros(trace.rows.count, np.int64)
    )
    return counts


def _ranked(trace: Trace, counts: Integers, first: int, count: int) -> list[RowUpdates]:
    places = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)][first : first + count]
    numbers, dataset = trace.rows.selection.numbers(places.tolist()), trace.rows.dataset
    named = zip(
        numbers,
        row_names(trace.rows.context, dataset, numbers),
        counts[places].tolist(),
        strict=True,
    )
    ranked = []
    for row, name, updates in named:
        ranked.append(RowUpdates(row=row, line=name.line, updates=updates))
        if dataset.has_ids:
            ranked[-1]["id"] = name.id
    return ranked


COUNT = JobKind("count", UpdateCount, TRAINING, _count, loading=[undefer(UpdateCount.counts_blob)])
