"""Rank pairs of columns by what a model's residuals still show in a two-way histogram.

A pair's gain is the log of the evidence for giving each cell of the histogram a value of its own,
with a normal prior, in a Newton step. It takes the best of a few priors and sizes of cell.

If a cell's rows have the sum g of the loss's slopes and h of its curvatures, the prior variance v
gives the log evidence ½ Σ (g²v/(1 + hv) − ln(1 + hv)).
"""

import math

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import compiled, inner

MOST_BINS = 16
_VARIANCES = (0.01, 0.05, 0.25, 1.25)
_MOST_MERGED = 3


def pair_gains(bins: Integers, merges: list[bool], slopes: Floats, curvatures: Floats) -> Floats:
    """Give columns × columns, filled in below the diagonal.

    `bins` has a row for each column, which `merges` if its neighbouring bins are alike. The loss's
    `slopes` and `curvatures` have a row for each classifier.

    >>> bins = np.array([[0, 0, 1, 1], [0, 1, 0, 1], [0, 0, 0, 0]])
    >>> slopes = 20 * np.array([[1.0, -1, -1, 1]])
    >>> gains = pair_gains(bins, [False] * 3, slopes, np.full((1, 4), 10.0))
    >>> np.argwhere(gains > 0).tolist()
    [[1, 0]]
    """
    gains = np.zeros((len(bins), len(bins)))
    _add_gains(
        np.ascontiguousarray(bins, np.uint8),
        np.array(merges, np.bool_),
        np.ascontiguousarray(np.stack([slopes, curvatures], axis=2)),
        np.empty((2, MOST_BINS, MOST_BINS, 2)),
        np.empty((_MOST_MERGED, len(_VARIANCES))),
        gains,
    )
    return gains


@compiled
def _add_gains(
    bins: NDArray[np.uint8],
    merges: NDArray[np.bool_],
    moments: Floats,
    room: Floats,
    tried: Floats,
    gains: Floats,
) -> None:
    fine, coarse = room[0], room[1]
    for a in range(len(bins)):
        for b in range(a):
            tried[:] = 0
            for own in moments:
                fine[:] = 0
                for row in range(len(own)):
                    fine[bins[a, row], bins[b, row], 0] += own[row, 0]
                    fine[bins[a, row], bins[b, row], 1] += own[row, 1]
                for size in range(1, _MOST_MERGED + 1):
                    _merge(fine, size if merges[a] else 1, size if merges[b] else 1, coarse)
                    _add_evidence(coarse, tried[size - 1])
            for gain in tried.reshape(-1):
                gains[a, b] = max(gains[a, b], gain)


@inner
def _merge(fine: Floats, rows: int, columns: int, coarse: Floats) -> None:
    coarse[:] = 0
    for i in range(MOST_BINS):
        for j in range(MOST_BINS):
            if fine[i, j, 1] > 0:
                coarse[i // rows, j // columns, 0] += fine[i, j, 0]
                coarse[i // rows, j // columns, 1] += fine[i, j, 1]


@inner
def _add_evidence(histogram: Floats, evidence: Floats) -> None:
    for i in range(MOST_BINS):
        for j in range(MOST_BINS):
            slope, curvature = histogram[i, j, 0], histogram[i, j, 1]
            for at in range(len(_VARIANCES) if curvature > 0 else 0):
                spread = 1 + curvature * _VARIANCES[at]
                evidence[at] += (slope * slope * _VARIANCES[at] / spread - math.log(spread)) / 2
