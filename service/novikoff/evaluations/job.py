"""The job of an evaluation, which has a time cap."""

import time
from dataclasses import replace
from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session, undefer

from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset
from novikoff.db import blobs
from novikoff.db.tables import find, new_id, now
from novikoff.errors import InvalidError
from novikoff.evaluations.held_out import HeldOutMeasurement, has_held_out_answers
from novikoff.evaluations.large import LargeMeasurement
from novikoff.evaluations.measuring import Counts, Measurement
from novikoff.evaluations.tables import Evaluation
from novikoff.jobs.loop import Next, work_through
from novikoff.jobs.model import Claim, JobKind, submit_unless_in_hand
from novikoff.jobs.queue import TRAINING
from novikoff.jobs.tables import PENDING, Status
from novikoff.learning.interrupting import checking
from novikoff.runs import Run


def request_evaluation(
    context: Context, run_id: str, dataset_id: str, by: str | None, max_seconds: float
) -> str:
    """Give the evaluation's id. One that was cut short goes on from where it stopped."""
    measurement = _measurement_of(context, run_id, dataset_id, by)
    deadline = now() + timedelta(seconds=max_seconds)
    key = {"run_id": run_id, "dataset_id": dataset_id, "by_column": measurement.by_name}
    same = sa.select(Evaluation).filter_by(**key)
    with context.database.read() as session:
        if done := session.scalar(same.filter_by(status=Status.SUCCEEDED)):
            return done.id
    with context.database.write() as session:
        # Neither can be deleted meanwhile, and requests on one run take turns.
        find(session, Dataset, dataset_id, with_for_update={"read": True, "key_share": True})
        find(session, Run, run_id, with_for_update={"key_share": True})
        evaluation = session.scalar(same.with_for_update()) or Evaluation(
            id=new_id(), n_rows=measurement.n_rows, **key
        )
        evaluation.deadline = max(deadline, evaluation.deadline) if evaluation.job_id else deadline
        if evaluation.status != Status.SUCCEEDED:
            evaluation.error_facts = None
            kind = replace(EVALUATE, cost=lambda _session, _row: measurement.cost)
            submit_unless_in_hand(context, session, kind, evaluation)
        session.add(evaluation)
    return evaluation.id


def out_of_time(evaluated_rows: int, n_rows: int) -> InvalidError:
    when = f"after {evaluated_rows:,} of {n_rows:,} rows"
    if evaluated_rows == n_rows:
        when += ", while it worked out the figures and looked for rows that the run has seen"
    return InvalidError(
        f"max_seconds: the time ran out {when}. Ask again with a higher max_seconds, and with "
        "`Prefer: respond-async` so as not to wait for it."
    )


def _measurement_of(context: Context, run_id: str, dataset_id: str, by: str | None) -> Measurement:
    dataset = context.database.load(Dataset, dataset_id)
    if by and has_held_out_answers(context, run_id, dataset):
        return HeldOutMeasurement(context, run_id, dataset, by)
    kind = Measurement if context.instance(Blocks).can_hold(dataset) else LargeMeasurement
    return kind(context, run_id, dataset, by=by)


def _evaluate(claim: Claim[Evaluation]) -> None:
    evaluation, blob = claim.row, claim.row.counts_blob
    measurement = _measurement_of(
        claim.context, evaluation.run_id, evaluation.dataset_id, evaluation.by_column
    )
    counts = Counts(**blobs.unpack(blob)) if blob else measurement.start()

    def advance(until: float) -> Next:
        left = (evaluation.deadline - now()).total_seconds()
        until = min(until, time.monotonic() + left)
        while counts.n_rows < measurement.n_rows and time.monotonic() < until:
            measurement.add_batch(counts)
        if counts.n_rows == measurement.n_rows:
            return Next.DONE
        return Next.CHECKPOINT if now() > evaluation.deadline else Next.GO_ON

    def pack() -> None:
        evaluation.evaluated_rows, evaluation.counts_blob = counts.n_rows, blobs.pack(vars(counts))

    def end_if_late(session: Session) -> bool:
        session.refresh(evaluation, ["deadline"])  # Asking again may have put it off.
        if is_late := now() > evaluation.deadline:
            _refuse(evaluation, out_of_time(counts.n_rows, measurement.n_rows))
        return is_late

    def check_time() -> None:
        """The search for seen rows may go through a large table, and cannot pause."""
        deadline = sa.select(Evaluation.deadline).filter_by(id=evaluation.id)
        with claim.context.database.read_once() as session:
            if now() > (session.scalar(deadline) or evaluation.deadline):
                raise out_of_time(counts.n_rows, measurement.n_rows)

    try:
        work_through(claim, advance, pack, end_if_late)
        if evaluation.status in PENDING:
            with checking(check_time):
                evaluation.figures = measurement.figures(counts)
    except InvalidError as refusal:
        pack()
        with claim.write():
            _refuse(evaluation, refusal)
    if evaluation.status in PENDING:
        evaluation.evaluated_rows, evaluation.counts_blob = counts.n_rows, None
        with claim.write():
            evaluation.end()


def _refuse(evaluation: Evaluation, refusal: InvalidError) -> None:
    evaluation.end(Status.FAILED, refusal.detail)
    evaluation.error_facts = refusal.facts


EVALUATE = JobKind(
    "evaluate", Evaluation, TRAINING, _evaluate, loading=[undefer(Evaluation.counts_blob)]
)
JOBS = [EVALUATE]
