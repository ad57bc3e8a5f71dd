"""Choose the score above which a lone classifier says yes."""

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats
from novikoff.learning.params import Threshold
from novikoff.learning.validation.figures import curve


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
    lowest, *lower = distinct[best : best + 2].tolist()
    below = lowest / 2 + lower[0] / 2 if lower else lowest - 1
    return float(min(below, np.nextafter(lowest, -np.inf)))
