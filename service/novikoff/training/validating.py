"""The job that cross-validates a run, once the run itself is trained."""

import time

from novikoff.jobs.loop import Next, work_through
from novikoff.jobs.model import Claim, JobKind
from novikoff.jobs.queue import TRAINING
from novikoff.jobs.tables import PENDING
from novikoff.learning.loop.checkpoint import Stop
from novikoff.runs import WITH_EVERYTHING, EncodedRows, Run
from novikoff.training.conclusions import conclude_quickly
from novikoff.training.preparing import folds_of, load_rows
from novikoff.validation import CrossValidation, Source, Trial


def needs_folds(run: Run) -> bool:
    validation, stops = run.params.validation, {one.stop_reason for one in run.classifiers}
    is_wanted = bool(validation and not validation.holds_rows_out) and run.status in PENDING
    return is_wanted and not stops & {None, Stop.DIVERGED}


def validate(claim: Claim[Run], rows: EncodedRows | None = None) -> None:
    """`rows` are given by a training job that goes straight on."""
    context, run, rows = claim.context, claim.row, rows or load_rows(claim)
    folds = folds_of(context, run, rows.dataset)
    trial = Trial(run.params, folds)
    work = CrossValidation(
        Source(context, rows.dataset, rows.selection, run.positive_codes), [trial]
    )

    def advance(until: float) -> Next:
        start = time.monotonic()
        work.advance(until)
        run.validation_seconds += time.monotonic() - start
        if trial.fault:
            raise trial.fault
        return Next.DONE if folds.is_finished else Next.GO_ON

    def pack() -> None:
        run.folds_blob = folds.pack()

    work_through(claim, advance, pack)
    conclude_quickly(claim, rows, folds)


VALIDATE = JobKind("validate", Run, TRAINING, validate, is_due=needs_folds, loading=WITH_EVERYTHING)
