"""Judge a trained run: its figures, its calibration, and what a reader should know of them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from novikoff.datasets import Dataset
from novikoff.learning.arrays import Integers
from novikoff.learning.validation.calibration import Calibration
from novikoff.learning.validation.figures import Answers, Metric
from novikoff.learning.validation.intervals import under_drift, wilson_interval
from novikoff.learning.validation.judging import calibrate
from novikoff.learning.validation.leaks import telling_column
from novikoff.learning.validation.scales import moments
from novikoff.learning.validation.splits import NEVER
from novikoff.phases import phase
from novikoff.runs import ChosenThreshold, EncodedRows, Run, ValidationFigures, class_weights
from novikoff.validation.answers import HeldOutScores, scores_on
from novikoff.validation.checks import classes_of
from novikoff.validation.explanations import Circumstances, explain_validation, unmeasured_labels
from novikoff.validation.folds import Folds
from novikoff.validation.seen import count_seen_rows

# A last fraction is cut into this many stretches of time, to see whether its accuracy moves.
_STRETCHES = 4


@dataclass(frozen=True)
class Assessment:
    figures: ValidationFigures
    calibration: Calibration
    scores: HeldOutScores
    explanation: str
    warnings: list[str]


@phase("validate")
def assess_held_out(run: Run, rows: EncodedRows, held_out: EncodedRows) -> Assessment:
    seen = count_seen_rows(run, held_out, is_own_split=held_out.dataset.id == run.dataset_id)
    stretches = np.arange(held_out.count) * _STRETCHES // held_out.count
    scores = scores_on(run, held_out)
    return _assess(run, rows, held_out.dataset, scores, stretches, Circumstances(seen_rows=seen))


@phase("validate")
def assess_by_folds(run: Run, rows: EncodedRows, folds: Folds) -> Assessment:
    own = scores_on(run, rows).scores
    target = [
        moments(scores, own.label_codes == code, rows.selection.weights)
        for scores, code in zip(own.scored, run.positive_codes, strict=True)
    ]
    scores = HeldOutScores.of_folds(folds, rows.selection, own.label_codes, np.transpose(target))
    split, metric = folds.split, Metric(folds.metric)
    known = Circumstances(split.n_folds, folds.n_candidates, metric)
    return _assess(run, rows, rows.dataset, scores, split.folds[split.folds != NEVER], known)


def _assess(
    run: Run,
    trained: EncodedRows,
    dataset: Dataset,
    held_out: HeldOutScores,
    stretches: Integers,
    known: Circumstances,
) -> Assessment:
    validation, classes = run.params.validation, classes_of(run.labels, run.positive_codes)
    with ThreadPoolExecutor(1, "leaks") as beside:
        telling = beside.submit(_telling_column, run, trained)
        calibration = _calibration(run, trained, held_out)
        answers = held_out.answers(trained.context, dataset, validation, classes, calibration)
        quality, count = answers.quality(), answers.independent_rows
    if validation and validation.split == "last":
        count = under_drift(count, answers.is_right, answers.grouping.weights, stretches)
        quality["accuracy_interval"] = wilson_interval(answers.accuracy, count)
        by_stretch = [answers.at(np.flatnonzero(stretches == one)) for one in np.unique(stretches)]
        known = replace(known, over_time=[one.accuracy for one in by_stretch])
    is_weighted = class_weights(trained.context, run, trained.dataset) is not None
    states_threshold = len(run.classifiers) == 1 and (run.params.threshold or is_weighted)
    figures: ValidationFigures = {
        "n_rows": 1 + int(np.count_nonzero(np.diff(held_out.rows))),
        **quality,
        "copies": answers.grouping.copies,
        "precisions": answers.precisions(),
        "threshold": _threshold(calibration, answers) if states_threshold else None,
    }
    known = replace(
        known,
        group_column=dataset.detected.get("group_column") if dataset.has_groups else None,
        has_class_weights=is_weighted,
        is_widened_for_drift=count < 0.7 * answers.independent_rows,
        telling_column=telling.result(),
    )
    explanation = explain_validation(run.params, figures, answers, known)
    return Assessment(figures, calibration, held_out, explanation, unmeasured_labels(figures))


def _calibration(run: Run, trained: EncodedRows, held_out: HeldOutScores) -> Calibration:
    rows, n_labels = held_out.scores, len(run.labels)
    if not np.bincount(rows.label_codes, minlength=n_labels).all():
        rows = rows.with_lacking_labels(scores_on(run, trained).scores)
    weights = class_weights(trained.context, run, trained.dataset)
    return calibrate(rows, run.positive_codes, n_labels, run.params.threshold, weights)


def _threshold(calibration: Calibration, answers: Answers) -> ChosenThreshold:
    rates = answers.per_label()[answers.classes.positives[0]]
    return {
        "probability": calibration.threshold,
        "score": calibration.cut,
        "precision": rates["precision"],
        "recall": rates["recall"],
    }


def _telling_column(run: Run, rows: EncodedRows) -> str | None:
    cells = rows.selection.load(rows.context, rows.dataset).cells
    classes = classes_of(run.labels, run.positive_codes).of_label[rows.whole.label_codes]
    column = telling_column(cells, classes)
    return None if column is None else rows.dataset.column_name(column)
