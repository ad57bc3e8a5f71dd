"""The one way to measure a model's answers: for runs, sweeps, evaluations and guards."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any, NotRequired, Self, TypedDict

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.params import Copies, Label
from novikoff.learning.scores import choose
from novikoff.learning.validation.calibration import Calibration
from novikoff.learning.validation.classes import Classes
from novikoff.learning.validation.grouping import Grouping
from novikoff.learning.validation.intervals import independent_rows, wilson_interval

_SMALLEST_PROBABILITY = 2.0**-52
_RECALLS = 50
# Where rows have weights, a count need not be whole.
_COUNT = {"type": "number"}
_COUNTS = {"type": "array", "items": {"type": "array", "items": _COUNT}}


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

    def shortfall(self, figure: float) -> float:
        """Say how far a figure is from perfect."""
        return 1 - figure if self.higher_is_better else figure

    @property
    def ranks(self) -> bool:
        """Whether it judges only the order of the scores."""
        return self in (Metric.ROC_AUC, Metric.AVERAGE_PRECISION)

    @property
    def is_of_positive_label(self) -> bool:
        return self.ranks or self == Metric.F1

    @property
    def in_words(self) -> str:
        return {Metric.F1: "F1", Metric.ROC_AUC: "ROC AUC"}.get(self, self.replace("_", " "))


class LabelRates(TypedDict):
    label: Label | None
    count: Annotated[float, "The rows that have it, each counted by its weight.", _COUNT]
    precision: Annotated[float | None, "Null if it is never predicted."]
    recall: Annotated[float | None, "Null if no row has it."]
    f1: Annotated[float | None, "Null if both are."]


class Quality(TypedDict):
    accuracy: float
    accuracy_interval: Annotated[list[float], "The 95% interval of the accuracy on new rows."]
    baseline_accuracy: Annotated[float, "Of always answering the commonest label of these rows."]
    balanced_accuracy: Annotated[float, "The mean recall of the labels that these rows have."]
    positive_label: Annotated[
        Label | None, "What the next three are about. Null with several classifiers."
    ]
    f1: Annotated[float | None, "Of the positive label, or with several classifiers their mean."]
    roc_auc: Annotated[float | None, "Likewise. Null unless rows lie on both sides."]
    average_precision: Annotated[float | None, "Likewise."]
    log_loss: Annotated[float | None, "Null for a run that has no probabilities."]
    labels: Annotated[list[Label | None], "In sort order. Null, first, is a rest of several."]
    confusion: Annotated[
        list[list[float]],
        "[i][j] counts the rows of labels[i] that are predicted as labels[j], each by its weight.",
        _COUNTS,
    ]
    per_label: list[LabelRates]
    copies: NotRequired[Annotated[Copies, "Whether most identical rows counted as one record."]]


@dataclass(frozen=True)
class Answers:
    """A model's answers on some rows. A *class* is a label, or all but the positive one.

    >>> classes, scored = Classes.of(["a", "b"], [1]), np.array([[-2.0, 1.0, 0.5, 3.0]])
    >>> answers = Answers.of(classes, np.array([0, 0, 1, 1]), scored, None, Grouping.plain(4))
    >>> found = answers.quality()
    >>> found["accuracy"], found["f1"], found["roc_auc"]
    (0.75, 0.8, 0.75)
    """

    classes: Classes
    actual: Integers
    predicted: Integers
    scored: Floats | None
    """A row of scores for each classifier, unless there are too many to keep."""
    likelihoods: Floats | None
    """The probability that each row's actual class was given, if the model has any."""
    grouping: Grouping
    confidences: Floats | None = None
    """The probability that each row's predicted class was given, where that is known."""

    @classmethod
    def of(
        cls,
        classes: Classes,
        label_codes: Integers,
        scored: Floats,
        calibration: Calibration | None,
        grouping: Grouping,
    ) -> Self:
        actual = classes.of_label[label_codes]
        if calibration is None:
            return cls(classes, actual, classes.of_choice[choose(scored)], scored, None, grouping)
        probabilities = calibration.probabilities(scored)
        predicted = classes.of_choice[calibration.choose(scored)]
        likelihoods = classes.likelihoods(probabilities, actual)
        confidences = classes.likelihoods(probabilities, predicted)
        return cls(classes, actual, predicted, scored, likelihoods, grouping, confidences)

    def at(self, places: Integers) -> Self:
        return replace(
            self,
            actual=self.actual[places],
            predicted=self.predicted[places],
            scored=None if self.scored is None else self.scored[:, places],
            likelihoods=None if self.likelihoods is None else self.likelihoods[places],
            grouping=self.grouping.at(places),
            confidences=None if self.confidences is None else self.confidences[places],
        )

    @property
    def n_rows(self) -> int:
        """A row of a tally may have been answered in several pieces."""
        return len(np.unique(self.grouping.groups)) if self.grouping.is_tally else len(self.actual)

    @property
    def positive(self) -> int | None:
        """The class of a lone classifier's positive label."""
        positives = self.classes.positives
        return positives[0] if len(positives) == 1 else None

    @property
    def is_right(self) -> NDArray[np.bool_]:
        is_right: NDArray[np.bool_] = self.predicted == self.actual
        return is_right

    @property
    def log_losses(self) -> Floats | None:
        if self.likelihoods is None:
            return None
        losses: Floats = -np.log(np.maximum(self.likelihoods, _SMALLEST_PROBABILITY))
        return losses

    @cached_property
    def confusion(self) -> Floats:
        size, weights = len(self.classes.names), self.grouping.weights
        return np.bincount(self.actual * size + self.predicted, weights, size**2).reshape(size, -1)  # type: ignore[return-value]

    @cached_property
    def independent_rows(self) -> float:
        return independent_rows(self.is_right, self.actual, self.grouping)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.diagonal().sum() / self.confusion.sum(axis=1).sum())

    def figure(self, metric: Metric) -> float | None:
        if metric == Metric.ACCURACY:
            return self.accuracy
        if metric == Metric.LOG_LOSS:
            losses, weights = self.log_losses, self.grouping.weights
            return None if losses is None else float(np.average(losses, weights=weights))
        if metric.ranks:
            return _mean([areas[metric] for areas in self._areas])
        rates = self.per_label()
        if metric == Metric.F1:
            return _mean([rates[at]["f1"] for at in self.classes.positives])
        return _mean([one["recall"] for one in rates])

    def quality(self) -> Quality:
        names, counts = self.classes.names, self.confusion.sum(axis=1)
        return Quality(
            accuracy=self.accuracy,
            accuracy_interval=wilson_interval(self.accuracy, self.independent_rows),
            baseline_accuracy=float(counts.max() / counts.sum()),
            balanced_accuracy=self.figure(Metric.BALANCED_ACCURACY) or 0.0,
            positive_label=None if self.positive is None else names[self.positive],
            f1=self.figure(Metric.F1),
            roc_auc=self.figure(Metric.ROC_AUC),
            average_precision=self.figure(Metric.AVERAGE_PRECISION),
            log_loss=self.figure(Metric.LOG_LOSS),
            labels=names,
            confusion=_counts(self.confusion),
            per_label=self.per_label(),
            copies=self.grouping.copies,
        )

    def per_label(self) -> list[LabelRates]:
        return label_rates(self.classes.names, self.confusion)

    def precisions(self) -> list[list[float]]:
        """Give each classifier's precision at evenly spaced recalls, if it has positive rows."""
        found = []
        for _, hits, alarms in self._curves:
            levels = hits[-1] * np.arange(1, _RECALLS + 1)
            reached = np.searchsorted(hits * _RECALLS, levels)
            found.append((hits / (hits + alarms))[reached].round(4).tolist() if hits[-1] else [])
        return found

    @cached_property
    def _curves(self) -> list[tuple[Floats, Floats, Floats]]:
        if self.scored is None:
            return []
        return [
            curve(scores, self.actual == positive, self.grouping.weights)
            for positive, scores in zip(self.classes.positives, self.scored, strict=True)
        ]

    @cached_property
    def _areas(self) -> list[dict[Metric, float]]:
        """Those of each classifier that has rows on both sides."""
        found = []
        for _, hits, alarms in self._curves:
            if hits[-1] and alarms[-1]:
                gains = np.diff(hits, prepend=0) / hits[-1]
                roc = np.diff(alarms, prepend=0) / alarms[-1] * (hits / hits[-1] - gains / 2)
                precision = gains * hits / (hits + alarms)
                found.append({Metric.ROC_AUC: roc.sum(), Metric.AVERAGE_PRECISION: precision.sum()})
        return found


def label_rates(labels: list[Label | None], confusion: Floats) -> list[LabelRates]:
    sums = map(_counts, (confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)))
    return [
        LabelRates(
            label=label,
            count=actual,
            precision=hits / predicted if predicted else None,
            recall=hits / actual if actual else None,
            f1=2 * hits / (actual + predicted) if actual + predicted else None,
        )
        for label, hits, actual, predicted in zip(labels, *sums, strict=True)
    ]


def curve(
    scores: Floats, is_positive: NDArray[np.bool_], weights: Floats
) -> tuple[Floats, Floats, Floats]:
    """Give the distinct scores, highest first, and the positives and negatives that reach each."""
    distinct, places = np.unique(scores, return_inverse=True)
    hits, alarms = (
        np.bincount(places, weights * side)[::-1].cumsum(dtype=np.float64)
        for side in (is_positive, ~is_positive)
    )
    return distinct[::-1], hits, alarms


def _counts(sums: Floats) -> Any:
    """Whole counts are shown as whole numbers."""
    is_whole = (sums == sums.round()).all() and sums.max() < 2**53
    return (sums.astype(np.int64) if is_whole else sums).tolist()


def _mean(figures: list[Any]) -> float | None:
    known = [one for one in figures if one is not None]
    return min(1.0, float(np.mean(known))) if known else None
