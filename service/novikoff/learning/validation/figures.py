"""The figures by which predictions are judged. Validation, sweeps and evaluations share them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from statistics import NormalDist
from typing import Annotated, TypedDict, cast

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats, Integers

_SMALLEST_PROBABILITY = 2.0**-52
# Fewer groups do not show how much their rows agree.
_FEWEST_GROUPS = 30
_RECALLS = 50


class Metric(StrEnum):
    ACCURACY = "accuracy"
    BALANCED_ACCURACY = "balanced_accuracy"
    F1 = "f1"
    ROC_AUC = "roc_auc"
    AVERAGE_PRECISION = "average_precision"
    LOG_LOSS = "log_loss"

    @property
    def higher_is_better(self) -> bool:
        return self != Metric.LOG_LOSS


class Quality(TypedDict):
    accuracy: float
    accuracy_interval: Annotated[list[float], "Wilson's 95% interval."]
    baseline_accuracy: Annotated[float, "Of always answering the commonest label of these rows."]
    balanced_accuracy: Annotated[float, "The mean recall of the labels that these rows have."]
    f1: Annotated[float | None, "Of the positive label, or with several classifiers their mean."]
    roc_auc: Annotated[float | None, "Likewise. Null unless rows lie on both sides."]
    average_precision: Annotated[float | None, "Likewise."]
    log_loss: Annotated[float | None, "Null for a run that has no probabilities."]


@dataclass(frozen=True)
class Ranking:
    """How well scores order rows. A *class* is a label, or all but the positive one."""

    actual: Integers
    scored: Floats
    """A row of scores for each classifier."""
    positives: Sequence[int]
    """The class of each classifier's positive label."""

    def areas(self) -> tuple[float | None, float | None]:
        """Give the mean ROC AUC and average precision of classifiers with rows on both sides."""
        rocs, precisions = [], []
        for positive, scores in zip(self.positives, self.scored, strict=True):
            _, said, hits = curve(scores, self.actual == positive)
            if 0 < hits[-1] < said[-1]:
                gains, alarms = np.diff(hits, prepend=0), np.diff(said - hits, prepend=0)
                rocs.append((alarms * (hits - gains / 2)).sum() / (hits[-1] * (said - hits)[-1]))
                precisions.append((gains * hits / said).sum() / hits[-1])
        return _mean(rocs), _mean(precisions)

    def precisions(self) -> list[list[float]]:
        """Give each classifier's precision at evenly spaced recalls, if it has positive rows.

        >>> (found,) = Ranking(np.array([1, 0, 1]), np.array([[3.0, 2.0, 1.0]]), [1]).precisions()
        >>> len(found), found[24], found[25]
        (50, 1.0, 0.6667)
        """
        curves = []
        for positive, scores in zip(self.positives, self.scored, strict=True):
            _, said, hits = curve(scores, self.actual == positive)
            reached = np.searchsorted(hits * _RECALLS, hits[-1] * np.arange(1, _RECALLS + 1))
            curves.append((hits / said)[reached].round(4).tolist() if hits[-1] else [])
        return curves


@dataclass(frozen=True)
class Answers:
    """A calibrated model's answers on some rows.

    >>> ranking = Ranking(np.array([0, 0, 1, 1]), np.array([[-2.0, 1.0, 0.5, 3.0]]), [1])
    >>> found = Answers(ranking, np.array([0, 1, 1, 1]), 2, np.full(4, 0.5)).quality()
    >>> found["accuracy"], found["f1"], found["roc_auc"]
    (0.75, 0.8, 0.75)
    """

    ranking: Ranking
    predicted: Integers
    n_classes: int
    likelihoods: Floats
    """The probability that each row's actual class was given."""

    @cached_property
    def confusion(self) -> Integers:
        size = self.n_classes
        pairs = self.ranking.actual * size + self.predicted
        return np.bincount(pairs, minlength=size**2).reshape(size, size)

    def at(self, rows: Integers) -> "Answers":
        whole = self.ranking
        ranking = Ranking(whole.actual[rows], whole.scored[:, rows], whole.positives)
        return Answers(ranking, self.predicted[rows], self.n_classes, self.likelihoods[rows])

    def quality(self) -> Quality:
        ranking = self.ranking
        return quality_of(self.confusion, ranking.positives, ranking, log_loss(self.likelihoods))

    def figure(self, metric: Metric) -> float | None:
        ranking = self.ranking if metric in (Metric.ROC_AUC, Metric.AVERAGE_PRECISION) else None
        quality = quality_of(
            self.confusion, self.ranking.positives, ranking, log_loss(self.likelihoods)
        )
        return cast(float | None, quality.get(metric))


def quality_of(
    confusion: Integers, positives: Sequence[int], ranking: Ranking | None, loss: float | None
) -> Quality:
    counts, hits, count = confusion.sum(axis=1), confusion.diagonal(), int(confusion.sum())
    accuracy, sizes = int(hits.sum()) / count, counts + confusion.sum(axis=0)
    roc_auc, average_precision = ranking.areas() if ranking else (None, None)
    return Quality(
        accuracy=accuracy,
        accuracy_interval=wilson_interval(accuracy, count),
        baseline_accuracy=int(counts.max()) / count,
        balanced_accuracy=float((hits[counts > 0] / counts[counts > 0]).mean()),
        f1=_mean([2 * hits[at] / sizes[at] for at in positives if sizes[at]]),
        roc_auc=roc_auc,
        average_precision=average_precision,
        log_loss=loss,
    )


def curve(scores: Floats, is_positive: NDArray[np.bool_]) -> tuple[Floats, Floats, Floats]:
    """Give the distinct scores, highest first, and the rows and positives that reach each."""
    distinct, places = np.unique(scores, return_inverse=True)
    said, hits = (np.bincount(places, counted)[::-1].cumsum() for counted in (None, is_positive))
    return distinct[::-1], said.astype(np.float64), hits.astype(np.float64)


def log_loss(likelihoods: Floats) -> float:
    return float(-np.log(np.maximum(likelihoods, _SMALLEST_PROBABILITY)).mean())


def independent_rows(is_right: NDArray[np.bool_], groups: Integers) -> float:
    """Say how many independent rows would give as sure an accuracy as these groups of rows.

    >>> independent_rows(np.array([True, True, False, False]), np.array([0, 0, 1, 1]))
    2.0
    """
    count, share, sizes = len(groups), is_right.mean(), np.bincount(groups)
    least = count**2 / np.square(sizes).sum()  # As if the rows of a group always agreed.
    scatter = np.square(np.bincount(groups, is_right - share)).sum()
    is_known = scatter > 1e-9 and len(sizes) >= _FEWEST_GROUPS
    return float(
        np.clip(count**2 * share * (1 - share) / scatter, least, count) if is_known else least
    )


def wilson_interval(share: float, count: float, tries: int = 1) -> list[float]:
    """Give the 95% interval, widened as Bonferroni would for the best of several `tries`.

    >>> [round(end, 4) for end in wilson_interval(0.9, 100)]
    [0.8256, 0.9448]
    """
    z = NormalDist().inv_cdf(1 - 0.025 / tries)
    pull = z**2 / count
    centre = (share + pull / 2) / (1 + pull)
    half = z * math.sqrt((share * (1 - share) + pull / 4) / count) / (1 + pull)
    return [min(share, max(0.0, centre - half)), max(share, min(1.0, centre + half))]


def _mean(figures: list[float]) -> float | None:
    return float(np.mean(figures)) if figures else None
