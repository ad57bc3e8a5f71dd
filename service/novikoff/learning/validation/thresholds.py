"""Choose the score above which a lone classifier says yes.

If a false alarm costs a and a miss b, true probabilities are best cut at a/(a + b). Were another
cut just as good, its saving would have the standard error √(a·b·Σw²), where w are the weights of
the rows between the two.
"""

from typing import Annotated, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from novikoff.learning.arrays import Floats
from novikoff.learning.params import Costs, Threshold
from novikoff.learning.validation.calibration import Calibration
from novikoff.learning.validation.figures import Answers, curve

# The best of many cuts always gains a little by luck, so it must gain this many standard errors.
_CLEAR_GAIN = 2.5
# They are closer at the ends, where the threshold of a rare label lies.
_PROBABILITIES = np.r_[1:10, 10:990:10, 990:1000] / 1000


class ThresholdCounts(TypedDict):
    probability: float
    true_positives: Annotated[float, "The positive rows above it, each counted by its weight."]
    false_positives: Annotated[float, "The other rows above it."]


class ThresholdTable(TypedDict):
    thresholds: NotRequired[
        Annotated[list[ThresholdCounts], "For a lone classifier: what other thresholds would give."]
    ]


def threshold_table(answers: Answers, calibration: Calibration) -> ThresholdTable:
    """It is empty for several classifiers."""
    if answers.positive is None or answers.scored is None:
        return {}
    cuts = [calibration.score_at(log_odds) for log_odds in logit(_PROBABILITIES).tolist()]
    passed, is_positive = (
        np.searchsorted(cuts, answers.scored[0]),
        answers.actual == answers.positive,
    )
    hits, alarms = (
        np.bincount(passed, answers.grouping.weights * side, len(cuts) + 1)[:0:-1].cumsum()[::-1]
        for side in (is_positive, ~is_positive)
    )
    return {
        "thresholds": [
            ThresholdCounts(probability=probability, true_positives=hit, false_positives=alarm)
            for probability, hit, alarm in np.column_stack([_PROBABILITIES, hits, alarms]).tolist()
        ]
    }


def choose_cut(
    scores: Floats, is_positive: NDArray[np.bool_], weights: Floats, wish: Threshold
) -> float:
    """Cut halfway between two scores. A precision that is out of reach gives the best there is.

    >>> scores, is_positive = np.array([4.0, 3.0, 2.0, 1.0]), np.array([True, False, True, False])
    >>> wishes = Threshold(min_recall=0.9), Threshold(min_precision=0.9)
    >>> [choose_cut(scores, is_positive, np.ones(4), wish) for wish in wishes]
    [1.5, 3.5]
    """
    distinct, hits, alarms = curve(scores, is_positive, weights)
    positives, said = hits[-1], hits + alarms
    recall, precision = hits / positives, hits / said
    if wish.min_recall is not None:
        best = int(np.argmax(recall >= wish.min_recall))
    elif wish.min_precision is not None:
        enough = precision >= min(wish.min_precision, precision.max())
        best = int(np.argmax(np.where(enough, recall, -1)))
    elif wish.maximize == "f1":
        best = int(np.argmax(hits / (said + positives)))
    else:
        best = int(np.argmax(recall - alarms / alarms[-1]))
    return _cut_below(distinct, best)


def cheapest_cut(
    scores: Floats,
    is_positive: NDArray[np.bool_],
    weights: Floats,
    costs: Costs,
    even: float,
    case_weight: float | None = None,
) -> float:
    """Keep the score at which the probabilities make the costs `even`, unless they are clearly off.

    A cut that follows each row does worse on new rows, above all where a label is rare.

    >>> costs = {"false_positive": 1, "false_negative": 5}
    >>> few, many = np.array([3.0, 2.0, 1.0]), np.repeat([3.0, 2.0, 1.0], 100)
    >>> [cheapest_cut(s, s > 2, np.ones(len(s)), costs, even=0.0) for s in (few, many)]
    [0.0, 2.5]
    """
    distinct, hits, alarms = curve(scores, is_positive, weights)
    # The first place is the cut that says yes to no row.
    hits, alarms = np.append(0, hits), np.append(0, alarms)
    alarm, miss = costs["false_positive"], costs["false_negative"]
    totals = alarm * alarms - miss * hits
    best, kept = int(totals.argmin()), int(np.count_nonzero(distinct > even))
    between = (scores > even) != (scores >= distinct[best - 1] if best else False)
    # If both cuts cost the same, a row between them would vary by the product of the costs.
    variance = alarm * miss * (weights * (case_weight or weights))[between].sum()
    if totals[kept] - totals[best] <= _CLEAR_GAIN * np.sqrt(variance):
        return even
    return _cut_below(distinct, best - 1) if best else float(distinct[0] + 1)


def _cut_below(distinct: Floats, place: int) -> float:
    lowest, *lower = distinct[place : place + 2].tolist()
    below = lowest / 2 + lower[0] / 2 if lower else lowest - 1
    return float(min(below, np.nextafter(lowest, -np.inf)))
