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
from novikoff.learning.validation.thresholds import cheapest_cut, choose_cut

_MANY_GROUPS = 3000
_PARTS = 10
STRETCHES = 3
"""A last fraction is cut into so many stretches of time, to see whether its accuracy moves."""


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

    def answers_unseen(
        self,
        rows: ScoredRows,
        grouping: Grouping,
        folds: Integers,
        is_in_order: bool,
        trained: ScoredRows | None = None,
        pooled: Calibration | None = None,
    ) -> Answers:
        """Answer no row by a calibration or a threshold that it helped to fit, which would flatter.

        `folds` are those that held the rows out, or all 0. `trained` is as for `fit`, and `pooled`
        is what that gives for all the rows, if it is known.
        """
        has_folds, is_chosen = folds.max() > 0, bool(self.threshold and self.threshold.is_chosen)
        goes_by_time = is_in_order and (has_folds or is_chosen)
        count = np.count_nonzero(np.bincount(grouping.groups))
        # Many rows are not flattered by a calibration. By a threshold they are, if a label is rare.
        if not is_chosen and (self.are_logits or (count >= _MANY_GROUPS and not goes_by_time)):
            parts = np.zeros_like(folds)
        elif goes_by_time:
            parts = stretches_of(folds)
        # To hold out a whole row of a tally would be to hold out every case of its kind.
        elif grouping.is_tally or (has_folds and not is_chosen):
            parts = folds
        else:
            parts = _parts_of_groups(grouping, self.classes.of_label[rows.label_codes])
        if parts.min() == parts.max():
            return rows.answers(self.classes, pooled or self.fit(rows, trained), grouping)
        # A label that lies in one part must still be answered, unless its time has not yet come.
        stand_ins = rows if trained is None else rows.with_lacking_labels(trained)
        is_early = goes_by_time and not is_chosen
        return self._by_parts(rows, grouping, parts, goes_by_time, None if is_early else stand_ins)

    def _by_parts(
        self,
        rows: ScoredRows,
        grouping: Grouping,
        parts: Integers,
        is_in_order: bool,
        stand_ins: ScoredRows | None,
    ) -> Answers:
        """Answer each part by a calibration and a threshold from other parts, or earlier ones."""
        answers = rows.answers(self.classes, None, grouping)
        predicted, (likelihoods, confidences) = answers.predicted, np.empty((2, len(parts)))
        for part in np.unique(parts):
            own, has_no_past = np.flatnonzero(parts == part), is_in_order and part == 0
            others = np.flatnonzero(
                parts < part if is_in_order and not has_no_past else parts != part
            )
            calibration, scored = self.fit(rows.at(others), stand_ins), rows.scored[:, own]
            if not has_no_past or self.threshold:
                predicted[own] = self.classes.of_choice[calibration.choose(scored)]
            probabilities = calibration.probabilities(scored)
            likelihoods[own] = self.classes.likelihoods(probabilities, answers.actual[own])
            confidences[own] = self.classes.likelihoods(probabilities, predicted[own])
        return replace(
            answers, predicted=predicted, likelihoods=likelihoods, confidences=confidences
        )


def stretches_of(folds: Integers) -> Integers:
    """Give the stretch of time of each held-out row. A last fraction is cut into a few."""
    return folds if folds.max() else np.arange(len(folds)) * STRETCHES // len(folds)


def _parts_of_groups(grouping: Grouping, classes: Integers) -> Integers:
    """Deal whole groups into a few parts, so that each gets its share of every label."""
    _, firsts, groups = np.unique(grouping.groups, return_index=True, return_inverse=True)
    turns = classes[firsts].argsort(kind="stable").argsort()
    parts: Integers = turns[groups] % _PARTS
    return parts
