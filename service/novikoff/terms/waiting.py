"""Get a run's description for a request. The first to ask starts its job."""

import sqlalchemy as sa
from sqlalchemy.orm import undefer

from novikoff.context import Context
from novikoff.db import blobs
from novikoff.db.tables import find
from novikoff.errors import ConflictError
from novikoff.jobs.tables import PENDING, Status
from novikoff.learning.encoding import Encoding
from novikoff.runs import Run
from novikoff.terms.breakdown import Average, Breakdown
from novikoff.terms.job import request_description
from novikoff.terms.tables import Description
from novikoff.web.waiting import wait_for

# For a caller who sends no `Prefer`. The job is nearly always quick, and this saves asking twice.
_WAIT_SECONDS = 20


def description_of(context: Context, run_id: str) -> Description:
    """Wait for it a while. It may still be pending. The run must be trained."""
    query = sa.select(Description).filter_by(run_id=run_id).options(undefer("*"))
    with context.database.read_once() as session:
        work = session.scalar(query)
    if work and work.status == Status.SUCCEEDED:
        return work
    if work is None or work.status not in PENDING:
        with context.database.write() as session:
            find(session, Run, run_id, with_for_update={"key_share": True})
            work = request_description(context, session, run_id)
    wait_for(Description, work.id, _WAIT_SECONDS)
    work = context.database.load(Description, work.id, undefer("*"))
    if work.error:
        raise ConflictError(work.error)
    return work


def breakdown_of(context: Context, run_id: str, encoding: Encoding, has_kernel: bool) -> Breakdown:
    breakdown = Breakdown(encoding, has_kernel)
    if breakdown.needs_average:
        work = description_of(context, run_id)
        if work.average_blob is None:
            raise ConflictError(
                "include: these contributions are measured from the run's average row, which a "
                "worker has yet to find. Ask again in a moment."
            )
        breakdown.average = Average(**blobs.unpack(work.average_blob))
    return breakdown
