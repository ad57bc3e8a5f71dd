"""Cancel a run. It keeps its last checkpoint, and still gets its verdict."""

import contextlib

from novikoff.bounds import is_small
from novikoff.context import Context
from novikoff.datasets import Dataset
from novikoff.db.tables import find
from novikoff.jobs.model import Claim, ClaimLostError, GaveWayError, submit
from novikoff.jobs.tables import PENDING, Status
from novikoff.learning.loop.checkpoint import Stop
from novikoff.runs import Run
from novikoff.training.conclusions import CONCLUDE, conclude_quickly, end_run
from novikoff.training.preparing import copy_inherited_trace, load_rows

_QUICKLY_COPIED_BYTES = 1_000_000


def cancel_run(context: Context, run_id: str) -> None:
    """A run that has ended stays as it is."""
    with context.database.write() as session:
        run = find(session, Run, run_id, with_for_update=True)
        if run.status not in PENDING:
            return
        for classifier in run.classifiers:
            classifier.stop_reason = classifier.stop_reason or Stop.CANCELLED
        end_run(run, Status.CANCELLED)
        job_id = submit(context, session, CONCLUDE, run)
        dataset = session.get_one(Dataset, run.dataset_id)
    # Where that is quick, do the job's work in its place, so that the answer has the verdict.
    has_much_to_copy = run.trace_source_id and run.trace_bytes > _QUICKLY_COPIED_BYTES
    is_plain = not (dataset.text_columns or run.params.has_own_features or run.params.validation)
    if is_small(dataset.n_rows, dataset.n_features) and is_plain and not has_much_to_copy:
        with contextlib.suppress(ClaimLostError, GaveWayError):
            claim = Claim(context, CONCLUDE, run_id, job_id)
            copy_inherited_trace(claim)
            conclude_quickly(claim, load_rows(claim))
