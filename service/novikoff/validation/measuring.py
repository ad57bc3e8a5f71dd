"""Judge a trained run: its figures, its calibration, and what a reader should know of them."""

from dataclasses import dataclass

import numpy as np

from novikoff.learning.arrays import Floats
from novikoff.learning.validation.calibration import Calibration, moments
from novikoff.learning.validation.figures import Answers
from novikoff.learning.validation.judging import HeldOutScores, judge
from novikoff.learning.validation.leaks import telling_column
from novikoff.learning.validation.splits import row_digests
from novikoff.runs import Alignment, ChosenThreshold, EncodedRows, Run, ValidationFigures
from novikoff.validation.checks import classes_of, unfitted_encoding
from novikoff.validation.explanations import Doubts, explain_validation
from novikoff.validation.folds import Folds, OverflowedError


@dataclass(frozen=True)
class Assessment:
    figures: ValidationFigures
    calibration: Calibration
    explanation: str


def assess_held_out(run: Run, rows: EncodedRows, held_out: EncodedRows) -> Assessment:
    scored = _scores(run, held_out)
    is_other = held_out.dataset.id != rows.dataset.id
    doubts = Doubts(_telling_column(run, rows), _seen_rows(rows, held_out) if is_other else 0)
    return _assess(run, HeldOutScores(held_out.whole.label_codes, scored, scored), doubts)


def assess_by_folds(run: Run, rows: EncodedRows, folds: Folds) -> Assessment:
    held_out = folds.held_out(rows.whole.label_codes, np.array(moments(_scores(run, rows))))
    return _assess(run, held_out, Doubts(_telling_column(run, rows), rivals=folds.rivals))


def _scores(run: Run, rows: EncodedRows) -> Floats:
    scored = np.array([one.predictor().scores(rows.whole.features) for one in run.classifiers])
    if not np.isfinite(scored).all():
        raise OverflowedError
    return scored


def _assess(run: Run, held_out: HeldOutScores, doubts: Doubts) -> Assessment:
    classes = classes_of(run.labels, run.positive_codes)
    calibration, answers = judge(held_out, classes, run.positive_codes, run.params.threshold)
    figures: ValidationFigures = {
        "n_rows": len(answers.predicted),
        **answers.quality(),
        "labels": classes.names,
        "confusion": answers.confusion.tolist(),
        "threshold": _threshold(calibration, answers) if run.params.threshold else None,
    }
    return Assessment(figures, calibration, explain_validation(run.params, figures, doubts))


def _threshold(calibration: Calibration, answers: Answers) -> ChosenThreshold:
    (at,), confusion = answers.ranking.positives, answers.confusion
    hits, said, actual = (
        int(n.sum()) for n in (confusion[at, at], confusion[:, at], confusion[at])
    )
    return {
        "probability": calibration.threshold,
        "score": calibration.cut,
        "precision": hits / said if said else None,
        "recall": hits / actual if actual else None,
    }


def _telling_column(run: Run, rows: EncodedRows) -> str | None:
    cells = rows.selection.load(rows.context, rows.dataset).cells
    classes = classes_of(run.labels, run.positive_codes).of_label[rows.whole.label_codes]
    column = telling_column(cells, classes)
    return None if column is None else rows.dataset.column_name(column)


def _seen_rows(rows: EncodedRows, other: EncodedRows) -> int:
    """Count the other dataset's rows that are identical to a training row."""
    context = rows.context
    trained = set(row_digests(rows.selection.load(context, rows.dataset).cells))
    alignment = Alignment.of(other.dataset, unfitted_encoding(rows.dataset), rows.labels)
    theirs = alignment.apply(other.selection.load(context, other.dataset))
    return sum(digest in trained for digest in row_digests(theirs.cells))
