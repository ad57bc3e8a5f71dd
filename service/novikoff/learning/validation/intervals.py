"""How sure a figure is, given that rows of one group agree and that heavy rows dominate.

A share gets Wilson's interval, for the number of independent rows that its rows are worth. That is
as many plain rows as would make it scatter as it does between the groups, with Student's t for few
groups. The rows of a tally are worth their cases.
"""

import math
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincinv, stdtrit

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.validation.grouping import Grouping

# Fewer groups may well be all right by luck, and so not show how much their rows agree.
_FEWEST_GROUPS = 30
_MOST_CASES = 1e15


def z_score(tries: int = 1) -> float:
    """That of a 95% interval, widened as Bonferroni would for the best of several `tries`."""
    return NormalDist().inv_cdf(1 - 0.025 / tries)


def wilson_interval(share: float, count: float, tries: int = 1) -> list[float]:
    """
    >>> [round(end, 4) for end in wilson_interval(0.9, 100)]
    [0.8256, 0.9448]
    """
    z = z_score(tries)
    pull = z**2 / count
    centre = (share + pull / 2) / (1 + pull)
    half = z * math.sqrt((share * (1 - share) + pull / 4) / count) / (1 + pull)
    return [min(share, max(0.0, centre - half)), max(share, min(1.0, centre + half))]


def independent_rows(is_right: NDArray[np.bool_], classes: Integers, grouping: Grouping) -> float:
    """Say how many plain rows would give as sure an accuracy (Korn and Graubard, 1998).

    >>> pairs = Grouping(np.array([0, 0, 1, 1]), np.ones(4))
    >>> independent_rows(np.array([True, True, False, False]), np.array([0, 0, 1, 1]), pairs)
    2.0
    """
    if grouping.case_weight:
        return min(max(1.0, float(grouping.weights.sum()) / grouping.case_weight), _MOST_CASES)
    groups = np.unique(grouping.groups, return_inverse=True)[1]
    weights, n_groups = grouping.weights / grouping.weights.max(), groups.max() + 1
    if n_groups == 1 or (n_groups == len(groups) and weights.min() == 1):
        return float(n_groups)
    least = _kish(np.bincount(groups, weights))
    rows_agree = np.count_nonzero(np.bincount(2 * groups + is_right)) == n_groups
    most = least if rows_agree and n_groups >= _FEWEST_GROUPS else _kish(weights)
    counts = [_by_scatter(is_right, groups, weights)]
    if counts[0] == math.inf or n_groups < _FEWEST_GROUPS:
        # Take rows to be right together at least as much as they share their label.
        is_commonest = classes == np.bincount(classes, weights).argmax()
        counts.append(_by_scatter(is_commonest, groups, weights))
    if (count := min(counts)) == math.inf:
        return least
    # A scatter that was measured on few groups is itself in doubt.
    doubted = count * (z_score() / stdtrit(max(1, least - 1), 0.975)) ** 2
    return float(min(most, max(doubted, min(least, count))))


def next_stretch_interval(accuracies: list[float], count: float) -> list[float]:
    """Give the 95% interval of the accuracy that follows those of some equal stretches of time.

    It spans that of the last stretch, and that of where the line through them all leads.

    >>> [round(end, 2) for end in next_stretch_interval([0.9, 0.8, 0.7], 3000)]
    [0.55, 0.73]
    """
    k = len(accuracies)
    ends = wilson_interval(accuracies[-1], count / k)
    if k > 2:
        ahead = float(np.clip(np.polyval(np.polyfit(np.arange(k), accuracies, 1), k), 0, 1))
        # The line's value there has this many times the variance of one stretch.
        leverage = (4 * k + 2) / (k * (k - 1))
        ends += wilson_interval(ahead, count / k / leverage)
    return [min(ends), max(ends)]


def variance_of_mean(values: Floats, grouping: Grouping) -> float:
    """Give that of a weighted mean, raised as Student's t would for few groups.

    >>> round(variance_of_mean(np.tile([-1.0, 1.0], 500), Grouping.plain(1000)), 4)
    0.001
    """
    shares = grouping.weights / grouping.weights.sum()
    deviations = values - shares @ values
    if grouping.case_weight:
        return float(shares @ deviations**2 * grouping.case_weight / grouping.weights.sum())
    groups = np.unique(grouping.groups, return_inverse=True)[1]
    freedom = max(1, _kish(np.bincount(groups, shares)) - 1)
    scatter = np.square(np.bincount(groups, shares * deviations)).sum() * (1 + 1 / freedom)
    return float(scatter * (stdtrit(freedom, 0.975) / z_score()) ** 2)


def gamma_interval(mean: float, variance: float, unseen: float) -> list[float]:
    """That of a mean of losses, of which a few are large (Fay and Feuer, 1997).

    The upper end allows for one more large loss, which would add `unseen` to the mean.

    >>> [round(end, 2) for end in gamma_interval(10, 10, 1)]  # As for a count of 10.
    [4.8, 18.39]
    """

    def quantile(mean: float, variance: float, share: float) -> float:
        if mean * variance <= 0:
            return mean
        return float(gammaincinv(mean**2 / variance, share) * variance / mean)

    low, high = (
        quantile(mean, variance, 0.025),
        quantile(mean + unseen, variance + unseen**2, 0.975),
    )
    return [min(low, mean), max(high, mean)]


def _kish(weights: NDArray[Any]) -> float:
    """Give the number of equal weights whose mean would be as sure."""
    return float(weights.sum() ** 2 / np.square(weights).sum())


def _by_scatter(is_so: NDArray[np.bool_], groups: Integers, weights: Floats) -> float:
    """Give the number of plain rows whose share would scatter as that of these groups does."""
    share = np.average(is_so, weights=weights)
    if not 1e-12 < share < 1 - 1e-12:
        return math.inf
    scatter = np.square(np.bincount(groups, weights * (is_so - share))).sum()
    return float(weights.sum() ** 2 * share * (1 - share) / max(scatter, 1e-12))
