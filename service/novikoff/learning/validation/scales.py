"""Bring the scores of different fits to one scale, whatever a few wild rows score."""

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats

# A score is wild if it lies this many times the range of the ordinary ones outside that range.
_WILD = 5
_ENOUGH_ROWS = 4000


def is_ordinary(scores: Floats, is_positive: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The ordinary range spans the middle 80% of each side, however rare one of them is.

    >>> is_ordinary(np.array([-2.0, -1, 1e5, 1, 2, 3]), np.arange(6) > 2)
    array([ True,  True, False,  True,  True,  True])
    """
    ends = []
    for side in (scores[is_positive], scores[~is_positive]):
        if len(side) > 2:
            ordered = np.sort(side[:: 1 + len(side) // _ENOUGH_ROWS])
            outer = max(1, len(ordered) // 10)
            ends += ordered[[outer, -1 - outer]].tolist()
    low, high = min(ends, default=0), max(ends, default=0)
    if low == high:
        return np.ones(len(scores), bool)
    return (scores >= low - _WILD * (high - low)) & (scores <= high + _WILD * (high - low))


def moments(scores: Floats, is_positive: NDArray[np.bool_], weights: Floats | None) -> Floats:
    """Give the mean of the ordinary scores, and a deviation that is never 0."""
    if not (kept := is_ordinary(scores, is_positive)).all():
        scores, weights = scores[kept], None if weights is None else weights[kept]
    unit = np.abs(scores).max()
    unit = unit if unit > 1e-200 else 1
    scaled = scores / unit
    mean = np.average(scaled, weights=weights)
    deviation = np.sqrt(np.average(np.square(scaled - mean), weights=weights))
    # Scores that differ only by rounding tell nothing.
    return np.array([mean * unit, (deviation if deviation > 1e-12 else 1) * unit])


def rescaled(scored: Floats, own: Floats, target: Floats, keeps_zero: bool) -> Floats:
    """Move a fit's scores from its `own` moments to the `target`, both 2 × classifiers.

    Over time the mean may truly move. Then it `keeps_zero`, and only scales.
    """
    (own_mean, own_deviation), (mean, deviation) = own[:, :, None], target[:, :, None]
    with np.errstate(over="ignore", invalid="ignore"):
        if keeps_zero:
            moved: Floats = scored / np.hypot(own_mean, own_deviation) * np.hypot(mean, deviation)
        else:
            moved = (scored - own_mean) / own_deviation * deviation + mean
    return np.nan_to_num(moved)
