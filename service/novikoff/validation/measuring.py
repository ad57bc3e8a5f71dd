"""Judge a trained run: its figures, its calibration, and what a reader should know of them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from novikoff.learning.arrays import Floats
from novikoff.learning.validation.calibration import Calibration, moments
from novikoff.learning.validation.figures import Answers, independent_rows, wilson_interval
from novikoff.learning.validation.judging import HeldOutScores, judge
from novikoff.learning.validation.leaks import telling_column
from novikoff.learning.validation.splits import group_rows
from novikoff.phases import phase
from novikoff.runs import ChosenThreshold, EncodedRows, Run, ValidationFigures
from novikoff.validation.checks import classes_of
from novikoff.validation.explanations import Doubts, explain_validation
from novikoff.validation.folds import Folds, OverflowedError
from novikoff.validation.seen import seen_rows


@dataclass(frozen=True)
class Assessment:
    figures: ValidationFigures
    calibration: Calibration
    explanation: str


@phase("validate")
def assess_held_out(run: Run, rows: EncodedRows, held_out: EncodedRows) -> Assessment:
    scored = _scores(run, held_out)
    scores = HeldOutScores(held_out.whole.label_codes, scored, scored)
    return _assess(run, rows, held_out, scores, Doubts(seen_rows=seen_rows(run, held_out)))


@phase("validate")
def assess_by_folds(run: Run, rows: EncodedRows, folds: Folds) -> Assessment:
    held_out = folds.held_out(rows.whole.label_codes, np.array(moments(_scores(run, rows))))
    return _assess(run, rows, rows, held_out, Doubts(rivals=folds.rivals))


def _scores(run: Run, rows: EncodedRows) -> Floats:
    scored = np.array([one.predictor().scores(rows.whole.features) for one in run.classifiers])
    if not np.isfinite(scored).all():
        raise OverflowedError
    return scored


def _assess(
    run: Run, trained: EncodedRows, rows: EncodedRows, held_out: HeldOutScores, doubts: Doubts
) -> Assessment:
    classes = classes_of(run.labels, run.positive_codes)
    with ThreadPoolExecutor(1, "judge") as beside:
        judged = beside.submit(judge, held_out, classes, run.positive_codes, run.params.threshold)
        doubts = replace(doubts, telling_column=_telling_column(run, trained))
        block = rows.selection.load(rows.context, rows.dataset)
        groups = group_rows(block.cells, block.groups)
    calibration, answers = judged.result()
    figures: ValidationFigures = {
        "n_rows": len(answers.predicted),
        **answers.quality(),
        "labels": classes.names,
        "confusion": answers.confusion.tolist(),
        "precisions": answers.ranking.precisions(),
        "threshold": _threshold(calibration, answers) if run.params.threshold else None,
    }
    count = independent_rows(answers.predicted == answers.ranking.actual, groups)
    figures["accuracy_interval"] = wilson_interval(figures["accuracy"], count)
    doubts = replace(doubts, independent_rows=count)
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
