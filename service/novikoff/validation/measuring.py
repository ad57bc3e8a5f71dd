"""Judge a trained run: its figures, its calibration, and what a reader should know of them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from novikoff.datasets import Dataset
from novikoff.learning.arrays import Integers
from novikoff.learning.validation.calibration import Calibration
from novikoff.learning.validation.estimates import CostFigures, Estimator
from novikoff.learning.validation.figures import Answers, Metric
from novikoff.learning.validation.intervals import next_stretch_interval, wilson_interval
from novikoff.learning.validation.judging import Calibrator, stretches_of
from novikoff.learning.validation.leaks import telling_column
from novikoff.learning.validation.reliability import Reliability, reliability
from novikoff.learning.validation.scales import moments
from novikoff.learning.validation.thresholds import ThresholdTable, threshold_table
from novikoff.phases import phase
from novikoff.runs import ChosenThreshold, EncodedRows, Run, ValidationFigures, class_weights
from novikoff.validation.answers import HeldOutAnswers, ScoredSelection
from novikoff.validation.checks import classes_of
from novikoff.validation.explanations import Circumstances, explain_validation, of_lacking_labels
from novikoff.validation.folds import Folds
from novikoff.validation.seen import count_seen_rows
from novikoff.validation.wild_rows import WildRows


class _Figures(ValidationFigures, Reliability, ThresholdTable):
    pass


class _ThresholdWithCost(ChosenThreshold, CostFigures):
    pass


@dataclass(frozen=True)
class Assessment:
    figures: ValidationFigures
    calibration: Calibration
    held_out: HeldOutAnswers
    explanation: str
    warnings: list[str]


@phase("validate")
def assess_held_out(run: Run, trained: EncodedRows, rows: EncodedRows) -> Assessment:
    found, calibrator = ScoredSelection.by_run(run, rows), _calibrator(run, trained)
    lacks_a_label = len(np.unique(found.scores.label_codes)) < len(run.labels)
    own = ScoredSelection.by_run(run, trained).scores if lacks_a_label else None
    grouping = found.grouping(rows.context, rows.dataset, run.params.validation)
    calibrator = replace(calibrator, case_weight=grouping.case_weight)
    calibration = calibrator.fit(found.scores, own)
    one_fold = np.zeros(rows.count, np.int64)
    answers = calibrator.answers_unseen(
        found.scores, grouping, one_fold, _is_in_order(run), own, calibration
    )
    known = Circumstances(
        seen_rows=count_seen_rows(run, rows, is_own_split=rows.dataset.id == trained.dataset.id),
        group_column=_group_column(rows.dataset),
    )
    held_out = HeldOutAnswers(
        rows.dataset.stored.id, rows.dataset.stored_numbers(found.rows), answers
    )
    return _assessment(run, trained, calibration, held_out, stretches_of(one_fold), known)


@phase("validate")
def assess_by_folds(run: Run, rows: EncodedRows, folds: Folds) -> Assessment:
    own, calibrator = ScoredSelection.by_run(run, rows).scores, _calibrator(run, rows)
    each = zip(own.scored, run.positive_codes, strict=True)
    scales = (moments(s, own.label_codes == code, rows.selection.weights) for s, code in each)
    target = None if calibrator.are_logits else np.transpose(list(scales))
    found = ScoredSelection.by_folds(folds, rows.selection, own.label_codes, target)
    grouping, split = found.grouping(rows.context, rows.dataset, run.params.validation), folds.split
    calibrator = replace(calibrator, case_weight=grouping.case_weight)
    calibration = calibrator.fit(found.scores, own)
    of_rows = split.held_out_folds
    answers = calibrator.answers_unseen(
        found.scores, grouping, of_rows, _is_in_order(run), own, calibration
    )
    known = Circumstances(
        n_folds=split.n_folds,
        n_candidates=folds.n_candidates,
        metric=Metric(folds.metric),
        group_column=_group_column(rows.dataset),
    )
    held_out = HeldOutAnswers(
        rows.dataset.stored.id, rows.dataset.stored_numbers(found.rows), answers
    )
    return _assessment(run, rows, calibration, held_out, stretches_of(of_rows), known)


def _is_in_order(run: Run) -> bool:
    return run.params.validation is not None and run.params.validation.split == "last"


def _calibrator(run: Run, trained: EncodedRows) -> Calibrator:
    classes = classes_of(run.labels, run.positive_codes)
    weights = class_weights(trained.context, run, trained.dataset)
    are_logits = run.rule.gives_probabilities
    return Calibrator(classes, run.positive_codes, run.params.threshold, weights, are_logits)


def calibration_of_logits(run: Run, rows: EncodedRows) -> Calibration:
    """It depends only on the labels of the rows, and so is known before any training."""
    codes = rows.whole.label_codes
    unscored = ScoredSelection.of(rows.selection, codes, np.zeros((0, len(codes))))
    return _calibrator(run, rows).fit(unscored.scores)


def _group_column(dataset: Dataset) -> str | None:
    return dataset.detected.get("group_column") if dataset.has_groups else None


def _assessment(
    run: Run,
    trained: EncodedRows,
    calibration: Calibration,
    held_out: HeldOutAnswers,
    stretches: Integers,
    known: Circumstances,
) -> Assessment:
    answers, costs = held_out.answers, run.params.error_costs
    is_latest = stretches == stretches.max() if _is_in_order(run) else None
    estimator = Estimator(answers, known.row_worth, is_latest=is_latest)
    with ThreadPoolExecutor(1, "leaks") as beside:
        telling = beside.submit(_telling_column, run, trained)
        quality = answers.quality()
        tables = reliability(estimator, is_final=not (known.n_folds or costs))
    if _is_in_order(run):
        each = [answers.at(np.flatnonzero(stretches == one)) for one in np.unique(stretches)]
        known = replace(known, over_time=[one.accuracy for one in each])
    quality["accuracy_interval"] = _interval(answers, known)
    is_weighted = class_weights(trained.context, run, trained.dataset) is not None
    states_threshold = len(run.classifiers) == 1 and (run.params.threshold or is_weighted)
    threshold = _threshold(calibration, answers) if states_threshold else None
    cost = costs and replace(estimator, tries=known.tries).cost_figures(costs)
    figures: _Figures = {
        "n_rows": 1 + int(np.count_nonzero(np.diff(held_out.rows))),
        **quality,
        "precisions": answers.precisions(),
        "threshold": _ThresholdWithCost(**threshold, **cost) if threshold and cost else threshold,
        **tables,
        **threshold_table(answers, calibration),
    }
    known = replace(
        known,
        has_class_weights=is_weighted,
        telling_column=telling.result(),
        cost=cost,
        is_out_of_reach=_is_out_of_reach(run, calibration, answers),
    )
    counts = np.bincount(trained.whole.label_codes, minlength=len(run.labels))
    untrained = [run.labels[code] for code in run.positive_codes if not counts[code]]
    warnings = list(of_lacking_labels(figures, untrained))
    wild = WildRows.of(trained.context, trained.dataset)
    # A run that continues one of 0.2.0 has that one's rows. One that is streamed finds more.
    if not (run.params.is_streamed or trained.selection.places(list(wild.columns))):
        warnings += wild.warnings()
    explanation = " ".join([explain_validation(run.params, figures, answers, known), *warnings])
    return Assessment(figures, calibration, held_out, explanation, warnings)


def _interval(answers: Answers, known: Circumstances) -> list[float]:
    count = known.worth(answers)
    ends = wilson_interval(answers.accuracy, count)
    # Each candidate had its chance to be lucky, so the truth may lie further below the best.
    ends[0] = wilson_interval(answers.accuracy, count, known.tries)[0]
    if known.over_time:
        ends += next_stretch_interval(known.over_time, count)
    return [min(ends), max(ends)]


def _threshold(calibration: Calibration, answers: Answers) -> ChosenThreshold:
    rates = answers.per_label()[answers.classes.positives[0]]
    return {
        "probability": calibration.threshold,
        "score": calibration.cut,
        "precision": rates["precision"],
        "recall": rates["recall"],
    }


def _is_out_of_reach(run: Run, calibration: Calibration, answers: Answers) -> bool:
    """Whether the threshold misses `min_precision` even on the rows that chose it."""
    least = run.params.threshold and run.params.threshold.min_precision
    if not least or answers.scored is None:
        return False
    predicted = answers.classes.of_choice[calibration.choose(answers.scored)]
    return (
        _threshold(calibration, replace(answers, predicted=predicted))["precision"] or 0
    ) < least


def _telling_column(run: Run, rows: EncodedRows) -> str | None:
    cells = rows.selection.load(rows.context, rows.dataset).cells
    classes = classes_of(run.labels, run.positive_codes).of_label[rows.whole.label_codes]
    column = telling_column(cells, classes)
    return None if column is None else rows.dataset.column_name(column)
