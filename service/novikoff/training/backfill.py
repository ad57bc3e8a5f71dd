"""The job that gives a summary to a run that was trained without one.

A migration lists those runs. They take turns, so that they hold up little else.
"""

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, Session, mapped_column

from novikoff.context import Context
from novikoff.datasets import Dataset
from novikoff.db.tables import find, owner_key
from novikoff.jobs.model import Claim, JobKind, submit
from novikoff.jobs.queue import TRAINING
from novikoff.jobs.tables import PENDING, JobRow
from novikoff.runs import WITH_EVERYTHING, EncodedRows, Run
from novikoff.training.summaries import summarize_columns, summarize_scores
from novikoff.validation import held_out_answers


class Backfill(JobRow):
    """It goes once its run has a summary."""

    __tablename__ = "backfills"

    id: Mapped[str] = owner_key("runs.id")
    is_named: Mapped[bool] = mapped_column(default=False)
    """Whether a model's name pointed at the run. Those come first."""

    def lock_owner(self, session: Session) -> None:
        find(session, Run, self.id, with_for_update=True)


def start_backfill(context: Context) -> None:
    with context.database.read_once() as session:
        if session.scalar(_next()) is None:
            return
    with context.database.write() as session:
        _start_next(context, session)


def _next() -> sa.Select[Backfill]:
    """One that is in hand comes first, and then no other starts."""
    order = Backfill.job_id.is_(None), ~Backfill.is_named, Backfill.id.desc()
    return sa.select(Backfill).where(Backfill.status.in_(PENDING)).order_by(*order).limit(1)


def _start_next(context: Context, session: Session) -> None:
    work = session.scalar(_next().with_for_update())
    if work and work.job_id is None:
        submit(context, session, BACKFILL, work)


def _backfill(claim: Claim[Backfill]) -> None:
    context = claim.context
    run = context.database.load(Run, claim.row.id, *WITH_EVERYTHING)
    if run.is_trained:
        dataset = context.database.load(Dataset, run.dataset_id)
        rows = EncodedRows.of_run(context, run, dataset).kept_for_scoring()
        held_out = held_out_answers(context, run.id)
        summarize_columns(run, rows)
        summarize_scores(run, rows, held_out.answers if held_out else None)
    with claim.write() as session:
        session.execute(sa.update(Run).filter_by(id=run.id).values(summary=run.summary))
        session.delete(claim.row)
        _start_next(context, session)


BACKFILL = JobKind("backfill", Backfill, TRAINING, _backfill)
