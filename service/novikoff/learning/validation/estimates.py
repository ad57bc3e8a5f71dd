"""Figures of a model's answers, each with the 95% interval of that figure on new rows."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple, Self, TypedDict

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats
from novikoff.learning.params import Costs
from novikoff.learning.validation.figures import Answers, Metric, curve
from novikoff.learning.validation.intervals import (
    gamma_interval,
    independent_rows,
    variance_of_mean,
    wilson_interval,
)

Mask = NDArray[np.bool_]


class Estimate(NamedTuple):
    value: float
    interval: list[float]


class CostFigures(TypedDict):
    cost: Annotated[float, "With `costs`: the mean cost of a row."]
    cost_interval: Annotated[list[float], "Its 95% interval on new rows."]
    baseline_cost: Annotated[float, "That of the cheaper of always saying yes and always no."]


@dataclass(frozen=True)
class Estimator:
    """It takes at least one row, and only rows that have a weight."""

    answers: Answers
    row_worth: float = 1.0
    """What a row counts for, beside one that the final model has answered by itself."""
    tries: int = 1
    """The model is the best of so many, so the intervals of its shares allow for luck."""
    is_latest: Mask | None = None
    """Marks the last stretch of rows that are in order of time. A share's interval spans theirs."""

    def among(self, is_chosen: Mask) -> Self | None:
        places = np.flatnonzero(is_chosen)
        is_latest = None if self.is_latest is None else self.is_latest[places]
        chosen = replace(self, answers=self.answers.at(places), is_latest=is_latest)
        return chosen if len(places) else None

    def share(self, is_so: Mask) -> Estimate:
        answers = self.answers
        share = float(np.average(is_so, weights=answers.grouping.weights))
        count = self.row_worth * independent_rows(is_so, answers.actual, answers.grouping)
        ends = wilson_interval(share, count, self.tries)
        if (is_latest := self.is_latest) is not None and (
            latest := replace(self, is_latest=None).among(is_latest)
        ):
            ends += latest.share(is_so[is_latest]).interval
        return Estimate(share, [min(ends), max(ends)])

    def accuracy(self) -> Estimate:
        return self.share(self.answers.is_right)

    def cost(self, costs: Costs) -> Estimate:
        """Join the intervals of the two kinds of error, as Zou, Huang and Zhang (2009) do."""
        answers = self.answers
        has_label, is_flagged = (
            classes == answers.positive for classes in (answers.actual, answers.predicted)
        )
        errors = self.share(is_flagged & ~has_label), self.share(has_label & ~is_flagged)
        prices = np.array([costs["false_positive"], costs["false_negative"]])
        cost = float(prices @ [one.value for one in errors])
        reaches = np.array([np.subtract(one.interval, one.value) for one in errors])
        down, up = np.hypot(*(prices[:, None] * reaches)).tolist()
        return Estimate(cost, [max(0.0, cost - down), cost + up])

    def cost_figures(self, costs: Costs) -> CostFigures:
        answers, (cost, interval) = self.answers, self.cost(costs)
        share = np.average(answers.actual == answers.positive, weights=answers.grouping.weights)
        baseline = min(share * costs["false_negative"], (1 - share) * costs["false_positive"])
        return CostFigures(cost=cost, cost_interval=interval, baseline_cost=float(baseline))

    def log_loss(self) -> Estimate | None:
        losses, grouping = self.answers.log_losses, self.answers.grouping
        if losses is None:
            return None
        mean, count = float(np.average(losses, weights=grouping.weights)), self.count
        # Where probabilities are true, about one row in n loses as much as ln n.
        unseen = max(float(losses.max()), math.log(1 + count)) / count
        variance = variance_of_mean(losses, grouping) / self.row_worth
        return Estimate(mean, gamma_interval(mean, variance, unseen))

    def roc_auc(self) -> Estimate | None:
        """Wilson's interval, for as many rows as the wider of two variances stands for.

        One is DeLong's (1988), which few rows understate. The other is Newcombe's (2006), which
        goes only by the number of rows on each side.
        """
        answers, area = self.answers, self.answers.figure(Metric.ROC_AUC)
        if area is None or answers.scored is None:
            return None
        weights, count = answers.grouping.weights, self.count
        influences, spreads = np.zeros(len(weights)), []
        for positive, scores in zip(answers.classes.positives, answers.scored, strict=True):
            has_label = answers.actual == positive
            if has_label.any() and not has_label.all():
                share = float(np.average(has_label, weights=weights))
                influences += _influences_on_area(scores, has_label, weights)
                spreads.append((1 + count) / 3 / (count**2 * share * (1 - share)))
        variance = variance_of_mean(influences / len(spreads), answers.grouping) / self.row_worth
        spread = max(sum(spreads) / len(spreads) ** 2, variance / max(area * (1 - area), 1e-12))
        return Estimate(area, wilson_interval(area, 1 / spread))

    @property
    def count(self) -> float:
        """How many independent rows these are worth."""
        return self.row_worth * self.answers.independent_rows


def _influences_on_area(scores: Floats, has_label: Mask, weights: Floats) -> Floats:
    """Say how far each row pulls the ROC AUC, by the share of the other side that it outranks."""
    distinct, hits, alarms = curve(scores, has_label, weights)
    places = np.searchsorted(-distinct, -scores)
    positives_above, negatives_above = (
        (reached - np.diff(reached, prepend=0) / 2)[places] / reached[-1]
        for reached in (hits, alarms)
    )
    in_order = np.where(has_label, 1 - negatives_above, positives_above)
    area = np.average(in_order, weights=weights)
    influences: Floats = (in_order - area) / np.where(has_label, hits[-1], alarms[-1])
    return influences * float(weights.sum())
