"""Give a run the summary by which far rows and drift are found.

Its columns are summarized before it trains, and its scores once its weights are final.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np
import sqlalchemy as sa

from novikoff.datasets import Blocks, Selection
from novikoff.learning.arrays import Features, Integers
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.validation.figures import Answers
from novikoff.phases import phase
from novikoff.predicting.drift import TOLERANCE, distances_between
from novikoff.predicting.summarizing import (
    RowsToSummarize,
    going_on_from,
    sample_places,
    summarize,
    watched_width,
    with_scores,
)
from novikoff.predicting.summary import split_counts
from novikoff.runs import Alignment, EncodedRows, Run, StreamedRows, held_out_rows

# A model with more features for each row than this can learn its rows by heart.
_MOST_FEATURES_PER_ROW = 0.1
# How far the scores of fresh rows may lie from held-out ones, and their answers from training's.
_HELD_OUT_TOLERANCE, _ANSWER_TOLERANCE = 0.2, 0.3
# No distance is so large. A narrow kernel knows its own rows, and has one score for all others.
_NOT_JUDGED = 2.0


@phase("summarize")
def summarize_columns(run: Run, rows: EncodedRows) -> None:
    context, selection = rows.context, _with_held_out(run, rows)
    numbers, count, step = selection.rows, selection.count(rows.dataset), rows.dataset.block_rows
    stored = context.instance(Blocks).whole(rows.dataset)
    alignment = Alignment.of(rows.dataset, rows.encoding, rows.labels)

    def take(places: slice | Integers) -> Cells:
        return alignment.apply(stored.take(places if numbers is None else numbers[places])).cells

    parts: Iterable[Features] = (
        parts_of(take(slice(start, start + step)))[0] for start in range(0, count, step)
    )
    if stream := StreamedRows.of(rows, run.params):
        parts = chain(parts, stream.map(lambda part: parts_of(alignment.apply(part).cells)[0]))
    summary = summarize(rows.encoding, RowsToSummarize(count, selection.weights, take, parts))
    if not run.own_encoding:  # It has also learned from the rows of the run that it continues.
        query = sa.select(Run.summary).filter_by(id=run.params.continue_from)
        with context.database.read_once() as session:
            if earlier := session.scalar(query):
                summary = going_on_from(earlier, summary)
    run.summary = summary


def _with_held_out(run: Run, rows: EncodedRows) -> Selection:
    """Traffic that is like the whole file has not drifted, even if some groups were held out."""
    validation = run.params.validation
    held_out = held_out_rows(run, rows) if validation and validation.dataset_id is None else None
    if held_out is None:
        return rows.selection
    both = rows.selection, held_out.selection
    numbers = np.concatenate([one.all_numbers(rows.dataset) for one in both])
    order, weights = np.argsort(numbers, kind="stable"), [one.weights for one in both]
    if weights[0] is None or weights[1] is None:
        return Selection(numbers[order])
    return Selection(numbers[order], np.append(weights[0], weights[1])[order])


@phase("summarize")
def summarize_scores(run: Run, rows: EncodedRows, held_out: Answers | None = None) -> None:
    """`held_out` are the answers behind its validation figures, if it has any."""
    if (summary := run.summary) is None or summary.is_complete:
        return
    predictors = [one.predictor() for one in run.classifiers]
    samples = []
    for places in sample_places(rows.count, rows.selection.weights, watched_width(rows.encoding)):
        features = rows.whole.features[places]
        samples.append(np.array([one.scores(features) for one in predictors]))
    fresh = []
    if held_out and held_out.scored is not None:
        weights = held_out.grouping.weights
        fresh = [held_out.scored[:, places] for places in sample_places(len(weights), weights)]
    tolerance, by_answer = _tolerance(run, rows, bool(fresh))
    summary = with_scores(summary, samples, fresh, tolerance, by_answer)
    validation = run.params.validation
    if validation and not (validation.holds_rows_out or run.params.kernel.is_linear):
        # That one score differs from fold to fold, so theirs say nothing of the run's.
        of_folds, own = (split_counts(summary.references[at])[1] for at in (0, -1))
        if distances_between(of_folds, own)[0] > _ANSWER_TOLERANCE:
            summary = replace(summary, score_tolerance=_NOT_JUDGED)
    run.summary = summary


def _tolerance(run: Run, rows: EncodedRows, has_fresh_scores: bool) -> tuple[float, bool]:
    """Say how far the scores of unchanged rows may lie off, and whether only answers compare."""
    has_kernel = not run.params.kernel.is_linear
    freedom = 1 if has_kernel and run.rule.is_dual else rows.encoding.width / rows.count
    if freedom <= _MOST_FEATURES_PER_ROW:
        # Each feature can bend the score of about one row.
        return math.sqrt(TOLERANCE**2 + freedom / 2), False
    if has_fresh_scores:
        return _HELD_OUT_TOLERANCE, False
    return (_NOT_JUDGED if has_kernel else _ANSWER_TOLERANCE), True
