"""The job that describes a trained run. It is short, and so has no checkpoints."""

import math
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.datasets import LOADING_PASSES, Dataset
from novikoff.db import blobs
from novikoff.db.tables import find, new_id
from novikoff.jobs.model import Claim, JobKind, submit_unless_in_hand
from novikoff.jobs.queue import TRAINING
from novikoff.jobs.tables import Status
from novikoff.phases import phase
from novikoff.runs import WITH_ENCODING, WITH_PREDICTORS, Run
from novikoff.terms.describing import describe
from novikoff.terms.tables import Description


def request_description(context: Context, session: Session, run_id: str) -> Description:
    """Queue the job, unless it is done or in hand. The caller has locked the run."""
    work = session.scalar(sa.select(Description).filter_by(run_id=run_id))
    work = work or Description(id=new_id(), run_id=run_id)
    if work.status != Status.SUCCEEDED:
        submit_unless_in_hand(context, session, DESCRIBE, work)
        session.add(work)
    return work


def _describe(claim: Claim[Description]) -> None:
    context, work = claim.context, claim.row
    with context.database.read() as session:
        run = find(session, Run, work.run_id, options=[*WITH_ENCODING, *WITH_PREDICTORS])
        dataset = find(session, Dataset, run.dataset_id)
    with phase("describe"):
        work.terms, average = describe(context, run, dataset)
    work.average_blob = blobs.pack(average._asdict(), compress=True)
    with claim.write():
        work.end()


def _cost(session: Session, work: Description) -> float:
    run = session.get_one(Run, work.run_id)
    dataset = session.get_one(Dataset, run.dataset_id)
    if dataset.text_columns or run.params.use or not run.params.kernel.is_linear:
        return math.inf
    return LOADING_PASSES * dataset.n_rows * dataset.n_features * len(run.classifiers)


DESCRIBE = JobKind("describe", Description, TRAINING, _describe, cost=_cost)
JOBS: list[JobKind[Any]] = [DESCRIBE]
