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
from novikoff.learning.params import Validation
from novikoff.learning.validation.calibration import Calibration
from novikoff.learning.validation.classes import Classes
from novikoff.learning.validation.figures import Answers
from novikoff.learning.validation.judging import ScoredRows, calibrate
from novikoff.learning.validation.splits import NEVER
from novikoff.runs import EncodedRows, Run, class_weights_for
from novikoff.validation.checks import classes_of
from novikoff.validation.fits import Source, Trial
from novikoff.validation.folds import Folds, OverflowedError
from novikoff.validation.splitting import grouping_of, pieces_of


class HeldOutAnswers(NamedTuple):
    dataset_id: str
    rows: Integers
    """Their numbers, ascending. A row of a tally stands here once for each of its pieces."""
    answers: Answers


@dataclass(frozen=True)
class HeldOutScores:
    """Rows of a dataset, as weights that had not seen them scored them."""

    rows: Integers
    scores: ScoredRows

    @classmethod
    def of(cls, selection: Selection, label_codes: Integers, scored: Floats) -> Self:
        count, weights = len(label_codes), selection.weights
        return cls(
            np.arange(count) if selection.rows is None else selection.rows,
            ScoredRows(label_codes, scored, np.ones(count) if weights is None else weights),
        )

    @classmethod
    def of_folds(
        cls, folds: Folds, selection: Selection, label_codes: Integers, target: Floats | None = None
    ) -> Self:
        split = folds.split
        places = np.flatnonzero(split.folds != NEVER)
        codes, scored = split.of_pieces(label_codes)[places], folds.on_one_scale(target)[:, places]
        return cls.of(pieces_of(split, selection).at(places), codes, scored)

    def answers(
        self,
        context: Context,
        dataset: Dataset,
        validation: Validation | None,
        classes: Classes,
        calibration: Calibration | None,
    ) -> Answers:
        scores = self.scores
        grouping = grouping_of(context, dataset, validation).at(self.rows, scores.weights)
        return Answers.of(classes, scores.label_codes, scores.scored, calibration, grouping)

    def pack(self) -> bytes:
        scores = self.scores
        content = {"rows": narrowed(self.rows), "label_codes": narrowed(scores.label_codes)}
        weights = None if (scores.weights == 1).all() else scores.weights
        return blobs.pack(content | {"weights": weights, "scored": scores.scored})

    @classmethod
    def unpack(cls, blob: bytes) -> Self:
        content = blobs.unpack(blob)
        rows, codes = (content[name].astype(np.int64) for name in ("rows", "label_codes"))
        return cls.of(Selection(rows, content["weights"]), codes, content["scored"])


def scores_on(run: Run, rows: EncodedRows) -> HeldOutScores:
    scored = np.array([one.predictor().scores(rows.whole.features) for one in run.classifiers])
    if not np.isfinite(scored).all():
        raise OverflowedError
    return HeldOutScores.of(rows.selection, rows.whole.label_codes, scored)


def answers_on(run: Run, rows: EncodedRows) -> Answers:
    """Score rows that are encoded for a run, which must be loaded with its predictors."""
    about = run.params.validation, classes_of(run.labels, run.positive_codes), run.calibration
    return scores_on(run, rows).answers(rows.context, rows.dataset, *about)


def held_out_answers(context: Context, run_id: str) -> HeldOutAnswers | None:
    """Give those behind a run's validation figures. A run of 0.2.0 has not kept them."""
    run = context.database.load(Run, run_id, undefer(Run.held_out_scores_blob))
    if run.held_out_scores_blob is None:
        return None
    held_out = HeldOutScores.unpack(run.held_out_scores_blob)
    dataset = context.database.load(Dataset, run.validation_dataset_id or run.dataset_id)
    about = run.params.validation, classes_of(run.labels, run.positive_codes), run.calibration
    return HeldOutAnswers(dataset.id, held_out.rows, held_out.answers(context, dataset, *about))


def answers_of_trial(source: Source, trial: Trial, calibrates: bool = True) -> HeldOutAnswers:
    """Give those of a finished cross-validation, as the run of its parameters would answer."""
    (context, dataset, selection, positives), params = source, trial.params
    labels, calibration = dataset.label_values, None
    held_out = HeldOutScores.of_folds(
        trial.folds, selection, selection.label_codes(context, dataset)
    )
    if calibrates:
        weights = class_weights_for(context, dataset, selection, params, labels)
        calibration = calibrate(held_out.scores, positives, len(labels), params.threshold, weights)
    about = params.validation, classes_of(labels, positives), calibration
    return HeldOutAnswers(dataset.id, held_out.rows, held_out.answers(context, dataset, *about))
