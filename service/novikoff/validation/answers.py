"""Get a model's answers on some rows: from its folds, as it stored them, or by scoring them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from sqlalchemy.orm import undefer

from novikoff.context import Context
from novikoff.datasets import Dataset, Selection
from novikoff.db import blobs
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.flat import narrowed
from novikoff.learning.params import Copies, Validation
from novikoff.learning.rules import rule_of
from novikoff.learning.validation.figures import Answers
from novikoff.learning.validation.grouping import Grouping
from novikoff.learning.validation.judging import Calibrator, ScoredRows
from novikoff.learning.validation.splits import NEVER
from novikoff.runs import EncodedRows, Run, class_weights_for, grouping_of
from novikoff.validation.checks import classes_of
from novikoff.validation.fits import Source, Trial
from novikoff.validation.folds import Folds, OverflowedError
from novikoff.validation.splitting import pieces_of


class HeldOutAnswers(NamedTuple):
    dataset_id: str
    rows: Integers
    """Their numbers, ascending. A row of a tally stands here once for each of its pieces."""
    answers: Answers

    def pack(self, with_groups: bool) -> bytes:
        """Groups are kept where the dataset is too large to find them again."""
        answers, weights = self.answers, self.answers.grouping.weights
        grouping = {"groups": narrowed(answers.grouping.groups), "copies": answers.grouping.copies}
        return blobs.pack(
            {
                "rows": narrowed(self.rows),
                "actual": narrowed(answers.actual),
                "predicted": narrowed(answers.predicted),
                "scored": answers.scored,
                "likelihoods": answers.likelihoods,
                "weights": None if (weights == 1).all() else weights,
            }
            | (grouping if with_groups else {})
        )


def held_out_answers(context: Context, run_id: str) -> HeldOutAnswers | None:
    """Give those behind a run's validation figures. A run of 0.2.0 has not kept them."""
    run = context.database.load(Run, run_id, undefer(Run.held_out_scores_blob))
    if run.held_out_scores_blob is None:
        return None
    stored = blobs.unpack(run.held_out_scores_blob)
    rows, actual, predicted = (stored[n].astype(np.int64) for n in ("rows", "actual", "predicted"))
    dataset = context.database.load(Dataset, run.validation_dataset_id or run.dataset_id)
    weights = np.ones(len(rows)) if stored["weights"] is None else stored["weights"]
    if "groups" in stored:
        grouping = Grouping(stored["groups"].astype(np.int64), weights, Copies(stored["copies"]))
    else:
        grouping = grouping_of(context, dataset, run.params.validation).at(rows, weights)
    classes = classes_of(run.labels, run.positive_codes)
    answers = Answers(classes, actual, predicted, stored["scored"], stored["likelihoods"], grouping)
    return HeldOutAnswers(dataset.id, rows, answers)


@dataclass(frozen=True)
class ScoredSelection:
    rows: Integers
    """Their numbers."""
    scores: ScoredRows

    @classmethod
    def of(cls, selection: Selection, label_codes: Integers, scored: Floats) -> Self:
        count, weights = len(label_codes), selection.weights
        return cls(
            np.arange(count) if selection.rows is None else selection.rows,
            ScoredRows(label_codes, scored, np.ones(count) if weights is None else weights),
        )

    @classmethod
    def by_run(cls, run: Run, rows: EncodedRows) -> Self:
        scored = np.array([one.predictor().scores(rows.whole.features) for one in run.classifiers])
        if not np.isfinite(scored).all():
            raise OverflowedError
        return cls.of(rows.selection, rows.whole.label_codes, scored)

    @classmethod
    def by_folds(
        cls, folds: Folds, selection: Selection, label_codes: Integers, target: Floats | None = None
    ) -> Self:
        split = folds.split
        places = np.flatnonzero(split.folds != NEVER)
        codes, scored = split.of_pieces(label_codes)[places], folds.on_one_scale(target)[:, places]
        return cls.of(pieces_of(split, selection).at(places), codes, scored)

    def grouping(
        self, context: Context, dataset: Dataset, validation: Validation | None
    ) -> Grouping:
        return grouping_of(context, dataset, validation).at(self.rows, self.scores.weights)


def answers_on(run: Run, rows: EncodedRows) -> Answers:
    """Score rows that are encoded for a run, which must be loaded with its predictors."""
    found, classes = ScoredSelection.by_run(run, rows), classes_of(run.labels, run.positive_codes)
    grouping = found.grouping(rows.context, rows.dataset, run.params.validation)
    return found.scores.answers(classes, run.calibration, grouping)


def answers_of_trial(source: Source, trial: Trial, calibrates: bool = True) -> HeldOutAnswers:
    """Give those of a finished cross-validation, as the run of its parameters would answer."""
    (context, dataset, selection, positives), params = source, trial.params
    labels, codes = dataset.label_values, selection.label_codes(context, dataset)
    found, classes = (
        ScoredSelection.by_folds(trial.folds, selection, codes),
        classes_of(labels, positives),
    )
    grouping = found.grouping(context, dataset, params.validation)
    if not calibrates:
        return HeldOutAnswers(dataset.id, found.rows, found.scores.answers(classes, None, grouping))
    weights = class_weights_for(context, dataset, selection, params, labels)
    are_logits = rule_of(params).gives_probabilities
    calibrator = Calibrator(
        classes, positives, params.threshold, weights, are_logits, grouping.case_weight
    )
    split = trial.folds.split
    is_in_order = split.trains_from is not None
    answers = calibrator.answers_unseen(found.scores, grouping, split.held_out_folds, is_in_order)
    return HeldOutAnswers(dataset.id, found.rows, answers)
