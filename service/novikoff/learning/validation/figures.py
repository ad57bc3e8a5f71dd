"""The figures by which predictions are judged. Validation, sweeps and evaluations share them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Annotated, TypedDict

import numpy as np

from novikoff.learning.arrays import Floats, Integers

# The normal quantile of a two-sided 95% interval.
_Z = 1.959963984540054
_SMALLEST_PROBABILITY = 2.0**-52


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
class Answers:
    """A model's answers on some rows. A *class* is a label, or all but the positive one.

    >>> actual, scored = np.array([0, 0, 1, 1]), np.array([[-2.0, 1.0, 0.5, 3.0]])
    >>> answers = Answers(actual, np.array([0, 1, 1, 1]), 2, scored, positives=[1])
    >>> answers.accuracy, answers.f1, answers.roc_auc
    (0.75, 0.8, 0.75)
    """

    actual: Integers
    predicted: Integers
    n_classes: int
    scored: Floats
    """A row of scores for each classifier."""
    positives: Sequence[int]
    """The class of each classifier's positive label."""
    likelihoods: Floats | None = None
    """The probability that each row's actual class was given."""

    @cached_property
    def confusion(self) -> Integers:
        size = self.n_classes
        return np.bincount(self.actual * size + self.predicted, None, size**2).reshape(size, size)

    @property
    def accuracy(self) -> float:
        return int(self.confusion.trace()) / len(self.actual)

    @property
    def balanced_accuracy(self) -> float:
        counts = self.confusion.sum(axis=1)
        return float((self.confusion.diagonal()[counts > 0] / counts[counts > 0]).mean())

    @property
    def f1(self) -> float | None:
        sizes = self.confusion.sum(axis=0) + self.confusion.sum(axis=1)
        return _mean([2 * self.confusion[at, at] / sizes[at] for at in self.positives if sizes[at]])

    @property
    def roc_auc(self) -> float | None:
        from sklearn.metrics import roc_auc_score

        return self._ranking(roc_auc_score)

    @property
    def average_precision(self) -> float | None:
        from sklearn.metrics import average_precision_score

        return self._ranking(average_precision_score)

    @property
    def log_loss(self) -> float | None:
        if self.likelihoods is None:
            return None
        return float(-np.log(np.maximum(self.likelihoods, _SMALLEST_PROBABILITY)).mean())

    def figure(self, metric: Metric) -> float | None:
        figure: float | None = getattr(self, metric)
        return figure

    def quality(self) -> Quality:
        count = len(self.actual)
        return Quality(
            accuracy=self.accuracy,
            accuracy_interval=wilson_interval(self.accuracy, count),
            baseline_accuracy=int(self.confusion.sum(axis=1).max()) / count,
            balanced_accuracy=self.balanced_accuracy,
            f1=self.f1,
            roc_auc=self.roc_auc,
            average_precision=self.average_precision,
            log_loss=self.log_loss,
        )

    def _ranking(self, measure: Callable[..., float]) -> float | None:
        counts = self.confusion.sum(axis=1)
        return _mean(
            [
                measure(self.actual == positive, scores)
                for positive, scores in zip(self.positives, self.scored, strict=True)
                if 0 < counts[positive] < len(self.actual)
            ]
        )


def wilson_interval(share: float, count: int) -> list[float]:
    """
    >>> [round(end, 4) for end in wilson_interval(0.9, 100)]
    [0.8256, 0.9448]
    """
    pull = _Z**2 / count
    centre = (share + pull / 2) / (1 + pull)
    half = _Z * math.sqrt((share * (1 - share) + pull / 4) / count) / (1 + pull)
    return [min(share, max(0.0, centre - half)), max(share, min(1.0, centre + half))]


def _mean(figures: list[float]) -> float | None:
    return float(np.mean(figures)) if figures else None
