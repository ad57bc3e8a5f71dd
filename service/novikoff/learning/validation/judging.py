"""From held-out scores to probabilities, and to the rule by which a run answers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.params import Threshold
from novikoff.learning.validation.calibration import Calibration
from novikoff.learning.validation.classes import Classes
from novikoff.learning.validation.figures import Answers
from novikoff.learning.validation.grouping import Grouping
from novikoff.learning.validation.platt import fit_calibration
from novikoff.learning.validation.splits import NEVER, Split
from novikoff.learning.validation.thresholds import cheapest_cut, choose_cut

_MANY_GROUPS = 3000
_PARTS = 10


@dataclass(frozen=True)
class ScoredRows:
    label_codes: Integers
    scored: Floats
    """A row of scores for each classifier."""
    weights: Floats

    def at(self, places: Integers) -> Self:
        return type(self)(self.label_codes[places], self.scored[:, places], self.weights[places])

    def answers(
        self, classes: Classes, calibration: Calibration | None, grouping: Grouping
    ) -> Answers:
        return Answers.of(classes, self.label_codes, self.scored, calibration, grouping)

    def with_lacking_labels(self, trained: Self) -> Self:
        """Add the training rows of any label that these lack, or it would never be answered."""
        lacking = np.flatnonzero(~np.isin(trained.label_codes, self.label_codes))
        share = min(1, self.weights.sum() / trained.weights.sum())
        return replace(
            self,
            label_codes=np.append(self.label_codes, trained.label_codes[lacking]),
            scored=np.hstack([self.scored, trained.scored[:, lacking]]),
            weights=np.append(self.weights, trained.weights[lacking] * share),
        )


@dataclass(frozen=True)
class Calibrator:
    """Its calibrations answer the most probable label, unless a threshold or weights are set."""

    classes: Classes
    positives: list[int]
    """The codes of the classifiers' positive labels."""
    threshold: Threshold | None = None
    class_weights: Floats | None = None
    are_logits: bool = False
    """Whether the scores are those of a logistic model, which need no fitted scale."""
    case_weight: float | None = None
    """That of the rows' `Grouping`."""

    def fit(self, rows: ScoredRows, trained: ScoredRows | None = None) -> Calibration:
        """The `trained` rows stand in for the labels that the held-out ones lack."""
        positives, threshold, n_labels = self.positives, self.threshold, len(self.classes.of_label)
        worth = np.ones(n_labels) if self.class_weights is None else self.class_weights
        trained_with = worth
        # No figure would show what favouring such a label costs the others.
        worth = np.minimum(worth, worth[rows.label_codes].max())
        rows = rows if trained is None else rows.with_lacking_labels(trained)
        codes, weights = rows.label_codes, rows.weights
        if self.are_logits:
            counts = np.bincount(codes, weights, n_labels).astype(np.float64)
            found = Calibration.of_logits(positives, counts, trained_with)
        else:
            found = fit_calibration(rows.scored, codes, weights, positives, n_labels)
        if len(positives) > 1:
            return replace(found, label_weights=worth.tolist())
        if threshold is None:
            # The labels of the rest share its probability as their offsets say.
            offsets = np.delete(found.offsets, positives)
            rest = np.average(np.delete(worth, positives), weights=np.exp(offsets - offsets.max()))
            cut = found.score_at(float(np.log(rest) - np.log(worth[positives[0]])))
        elif (probability := threshold.probability) is not None:
            cut = found.score_at(float(np.log(probability / (1 - probability))))
        elif costs := threshold.costs:
            even = found.score_at(float(np.log(costs["false_positive"] / costs["false_negative"])))
            is_positive = codes == positives[0]
            cut = cheapest_cut(rows.scored[0], is_positive, weights, costs, even, self.case_weight)
        else:
            cut = choose_cut(
                rows.scored[0], rows.label_codes == positives[0], rows.weights, threshold
            )
        return replace(found, cut=cut)

    def answers_by_folds(
        self, rows: ScoredRows, grouping: Grouping, split: Split, pooled: Calibration | None = None
    ) -> Answers:
        """Answer each fold by a calibration that has not seen it, or it would flatter few rows.

        On many rows the `pooled` one, that of all folds, does as well. So it does where the caller
        has asked for a threshold that is chosen on these very rows.
        """
        folds, is_in_order = split.folds[split.folds != NEVER], split.trains_from is not None
        is_chosen_here = self.threshold is not None and self.threshold.is_judged_where_chosen
        count = np.count_nonzero(np.bincount(grouping.groups))
        has_many = self.are_logits or (count >= _MANY_GROUPS and not is_in_order)
        if is_chosen_here or has_many or split.n_folds == 1:
            return rows.answers(self.classes, pooled or self.fit(rows), grouping)
        return self.answers_unseen(rows, grouping, folds, is_in_order)

    def answers_unseen(
        self, rows: ScoredRows, grouping: Grouping, folds: Integers, is_in_order: bool
    ) -> Answers:
        """Answer each fold by a calibration and a threshold from other folds, or earlier ones."""
        answers = rows.answers(self.classes, None, grouping)
        predicted, (likelihoods, confidences) = answers.predicted, np.empty((2, len(folds)))
        for fold in np.unique(folds):
            own, has_no_past = np.flatnonzero(folds == fold), is_in_order and fold == 0
            others = np.flatnonzero(
                folds < fold if is_in_order and not has_no_past else folds != fold
            )
            calibration, scored = self.fit(rows.at(others)), rows.scored[:, own]
            if not has_no_past or self.threshold:
                predicted[own] = self.classes.of_choice[calibration.choose(scored)]
            probabilities = calibration.probabilities(scored)
            likelihoods[own] = self.classes.likelihoods(probabilities, answers.actual[own])
            confidences[own] = self.classes.likelihoods(probabilities, predicted[own])
        return replace(
            answers, predicted=predicted, likelihoods=likelihoods, confidences=confidences
        )


def parts_of_groups(answers: Answers) -> Integers:
    """Deal whole groups into a few parts, so that each gets its share of every label."""
    _, firsts, groups = np.unique(answers.grouping.groups, return_index=True, return_inverse=True)
    turns = answers.actual[firsts].argsort(kind="stable").argsort()
    parts: Integers = turns[groups] % _PARTS
    return parts
