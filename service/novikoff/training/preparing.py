"""What a job does for a run before it can train or conclude it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from sqlalchemy.orm import Session

from novikoff.bounds import is_small
from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset, Selection, sample_of
from novikoff.db.tables import find
from novikoff.errors import InvalidError
from novikoff.jobs.loop import Next, work_through
from novikoff.jobs.model import Claim
from novikoff.learning.cells import parts_of
from novikoff.learning.encoding import Encoding
from novikoff.learning.interrupting import checking
from novikoff.learning.loop.checkpoint import Checkpoint
from novikoff.learning.loop.training import predictor_of
from novikoff.learning.rules import with_rate_for
from novikoff.phases import phase
from novikoff.runs import (
    EncodedRows,
    Run,
    fit_encoding,
    pack_encoding,
    purge_if_deleted,
    starting_vectors,
)
from novikoff.traces import copy_chunks
from novikoff.training.summaries import summarize_columns
from novikoff.validation import (
    Folds,
    calibration_of_logits,
    classes_of,
    latest_end,
    pieces_of,
    select_rows,
    split_rows,
)

_FEW_HELD_OUT = 0.05
_LONG_TEXT = 10_000


def copy_inherited_trace(claim: Claim[Run]) -> None:
    """Copy the trace of the run that this one continues."""
    run, source_id = claim.row, claim.row.trace_source_id
    if source_id is None:
        return

    def copy_some(session: Session) -> bool:
        if not copy_chunks(session, source_id, run.id):
            run.trace_source_id = None
        return run.trace_source_id is None

    work_through(claim, lambda until: Next.CHECKPOINT, store=copy_some)
    purge_if_deleted(claim.context, source_id)


@phase("encode")
def load_rows(claim: Claim[Run]) -> EncodedRows:
    """Give the run's rows. The first time, select them, fit its encoding and store its start.

    A run that is streamed gets those of the sample.
    """
    context, run = claim.context, claim.row
    with context.database.read_once() as session:
        dataset = find(session, Dataset, run.dataset_id)
    if run.params.is_streamed:
        dataset = sample_of(context, dataset)
    if run.classifiers[0].checkpoint_blob is not None:
        return _rows_of(context, run, dataset)
    select_rows(context, run, dataset)
    encoding = None
    with _timing_features(context, run, dataset):
        if run.encoding_blob is None:
            shaped_on = _shaped_on(context, run, dataset)
            encoding = fit_encoding(context, dataset, shaped_on, run.params)
            run.encoding_blob = pack_encoding(encoding)
        rows = _rows_of(context, run, dataset)
    _record_start(run, rows, encoding or rows.encoding)
    will_train = not any(one.stop_reason for one in run.classifiers)
    if will_train and is_small(rows.count, rows.encoding.width):
        return rows  # Its start is quickly found again, so the first checkpoint is soon enough.
    with claim.write():
        return rows


@contextmanager
def _timing_features(context: Context, run: Run, dataset: Dataset) -> Iterator[None]:
    """Count the making of slow features as training, unless a sweep has allowed for it."""
    if run.folds_blob or run.encoding_blob or not (slow := _slow_features(context, run, dataset)):
        yield
        return
    start = time.monotonic()

    def check() -> None:
        if time.monotonic() - start > latest_end(run.params.max_seconds):
            raise InvalidError(
                f"max_seconds: the time ran out while the features of the {slow} were being "
                f"made. Raise it, or take fewer {slow}."
            )

    with checking(check):
        yield
    run.train_seconds += time.monotonic() - start


def _slow_features(context: Context, run: Run, dataset: Dataset) -> str | None:
    """Name what they are made of, if the run has any."""
    if run.params.landmarks:
        return "landmarks"
    if (view := dataset.using(run.params.use)).text_columns:
        texts = parts_of(context.instance(Blocks).whole(view).cells)[1]
        if any(max(map(len, column)) > _LONG_TEXT for column in texts.values()):
            return "long texts"
    return None


def folds_of(context: Context, run: Run, dataset: Dataset) -> Folds:
    """Give the run's cross-validation, as far as it has come."""
    if run.folds_blob:
        return Folds.unpack(run.folds_blob)
    classes, validation = classes_of(run.labels, run.positive_codes), run.params.validation
    assert validation is not None
    selection, seed = run.selection.within(dataset), run.params.seed
    split = split_rows(context, dataset, selection, run.labels, classes, validation, seed)
    return Folds.start(split, len(run.classifiers))


def _shaped_on(context: Context, run: Run, dataset: Dataset) -> Selection:
    """A refit keeps the curves of the fit that is measured, if that lacks only a few rows."""
    validation, selection = run.params.validation, run.selection.within(dataset)
    if not (run.params.curves and validation and validation.refit):
        return selection
    if validation.split == "last" or (validation.fraction or 1) > _FEW_HELD_OUT:
        return selection
    folds = folds_of(context, run, dataset)
    run.folds_blob = run.folds_blob or folds.pack()
    return pieces_of(folds.split, selection).at(np.flatnonzero(folds.split.trains(0)))


def _rows_of(context: Context, run: Run, dataset: Dataset) -> EncodedRows:
    """A run whose scores are logits also gets its probabilities, unless a validation sets them."""
    rows = EncodedRows.of_run(context, run, dataset)
    if run.summary is None:
        # While this is held, rows that are too many for the cache are loaded only once.
        _stored = context.instance(Blocks).whole(rows.dataset)
        summarize_columns(run, rows)
        rows.whole  # noqa: B018
    if run.rule.gives_probabilities and not (run.params.validation or run.calibration):
        run.calibration = calibration_of_logits(run, rows)
    return rows


def _record_start(run: Run, rows: EncodedRows, encoding: Encoding) -> None:
    first, width = run.classifiers[0], encoding.width
    run.params = with_rate_for(rows.signed(first.label_code), run.params)
    if first.predictor_blob is None:
        starts = starting_vectors(run.params, len(run.classifiers), encoding)
    else:  # From the run that this one continues, which may have had fewer features.
        vectors = [one.predictor().coefficients for one in run.classifiers]
        starts = [(np.pad(v[:-1], (0, width + 1 - len(v))), float(v[-1])) for v in vectors]
    for classifier, (weights, bias) in zip(run.classifiers, starts, strict=True):
        signed = rows.signed(classifier.label_code)
        checkpoint = Checkpoint.start(signed, run.params, weights, bias)
        classifier.record(checkpoint, predictor_of(checkpoint, signed, run.params))
