"""How far a model's probabilities can be trusted: the tables of calibration and of coverage."""

import math
from dataclasses import replace
from typing import Annotated, NotRequired, TypedDict

import numpy as np
from scipy.special import expit, logit

from novikoff.learning.arrays import Floats
from novikoff.learning.validation.estimates import Estimator

# They are fixed so that tables can be compared, and closer at the ends, where most rows may lie.
_EDGES = (0.0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0)
_LEVELS = _EDGES[3:-1]
# A logit that is fitted on n rows is off by about 2/√n, so by twice that at 95%.
_DOUBT_OF_LOGITS = 4


class CalibrationBand(TypedDict):
    band: Annotated[list[float], "It has the probabilities from the first up to the second."]
    predicted: Annotated[float, "Their mean."]
    observed: Annotated[float, "The share of its rows that have the label."]
    observed_interval: Annotated[list[float], "Its 95% interval on new rows."]
    n_rows: int


class CoverageLevel(TypedDict):
    min_probability: float
    share_answered: Annotated[float, "Of rows whose answer is at least that probable."]
    share_answered_interval: list[float]
    accuracy: Annotated[float | None, "Among those rows. Null if there is none."]
    accuracy_interval: list[float] | None
    n_rows: Annotated[int, "How many were answered."]


class Reliability(TypedDict):
    calibration: NotRequired[
        Annotated[
            list[CalibrationBand],
            "By the probability of the positive label, or with several classifiers of the label "
            "that is answered. A band without rows is left out.",
        ]
    ]
    coverage: NotRequired[
        Annotated[
            list[CoverageLevel],
            "For some levels of `min_probability`. Where a fit on fewer rows was measured in its "
            "place, the run itself tends to answer a little more.",
        ]
    ]


def reliability(estimator: Estimator, is_final: bool = True) -> Reliability:
    """It is empty for a model that has no probabilities.

    Unless the model that answered `is_final`, its probabilities only stand in for the run's.
    """
    confidences = estimator.answers.confidences
    if confidences is None:
        return {}
    # Neither table needs the scores, which are slow to copy where labels are many.
    estimator = replace(estimator, answers=replace(estimator.answers, scored=None))
    doubt = 0.0 if is_final else _DOUBT_OF_LOGITS / math.sqrt(estimator.count)
    return {
        "calibration": _calibration(estimator, confidences),
        "coverage": [_coverage(estimator, confidences, level, doubt) for level in _LEVELS],
    }


def _calibration(estimator: Estimator, confidences: Floats) -> list[CalibrationBand]:
    answers, positive = estimator.answers, estimator.answers.positive
    probabilities, has_label = confidences, answers.is_right
    if positive is not None:
        probabilities = np.where(answers.predicted == positive, confidences, 1 - confidences)
        has_label = answers.actual == positive
    bands, table = np.searchsorted(_EDGES[1:-1], probabilities, "right"), []
    for band in range(len(_EDGES) - 1):
        if own := estimator.among(is_in := bands == band):
            predicted = np.average(probabilities[is_in], weights=own.answers.grouping.weights)
            observed = own.share(has_label[is_in])
            table.append(
                CalibrationBand(
                    band=list(_EDGES[band : band + 2]),
                    predicted=float(np.clip(predicted, 0, 1)),
                    observed=observed.value,
                    observed_interval=observed.interval,
                    n_rows=own.answers.n_rows,
                )
            )
    return table


def _coverage(
    estimator: Estimator, confidences: Floats, level: float, doubt: float
) -> CoverageLevel:
    is_answered = confidences >= level
    share, answered = estimator.share(is_answered), estimator.among(is_answered)
    accuracy, interval = answered.accuracy() if answered else (None, None)
    # Rows near the level would cross it, if the run's own logits were off by the `doubt`.
    weights, moved = (
        estimator.answers.grouping.weights,
        expit(logit(level) + np.array([doubt, -doubt])),
    )
    crossing = [np.average(is_answered != (confidences >= one), weights=weights) for one in moved]
    down, up = np.hypot(np.subtract(share.interval, share.value), crossing).tolist()
    return CoverageLevel(
        min_probability=level,
        share_answered=share.value,
        share_answered_interval=[max(0.0, share.value - down), min(1.0, share.value + up)],
        accuracy=accuracy,
        accuracy_interval=interval,
        n_rows=answered.answers.n_rows if answered else 0,
    )
