"""Both inequalities of Novikoff's proof, and the cosine bound, at any step.

The theorem is about exact arithmetic and a run is not. So floors and ceilings give way by a bound
on all the rounding of k steps, and of the figures that they are compared with.
"""

from typing import Annotated, NamedTuple

import numpy as np

from novikoff.learning.arrays import Floats, Integers, RowSource, fetch
from novikoff.learning.kernels import expansions
from novikoff.learning.loss import figure
from novikoff.learning.margin.findings import Certificate, Separator
from novikoff.learning.params import Params
from novikoff.learning.predictor import Support
from novikoff.learning.rules import rate_of, rule_of
from novikoff.learning.scores import norms, scores
from novikoff.learning.trace.snapshots import Snapshots

_EPSILON = 2.0**-52
_TINY = 2.0**-1074


class Theorem(NamedTuple):
    """Norms include the bias. A figure that overflows is None, as is the cosine of w = 0."""

    alignment: Annotated[float | None, "w·u, for the best separator u."]
    alignment_floor: Annotated[float | None, "kηγ, rounded down."]
    norm_squared: Annotated[float | None, "‖w‖², with the bias."]
    norm_squared_ceiling: Annotated[float | None, "kη²R², rounded up."]
    cosine: Annotated[float | None, "Of the angle between w and u."]
    cosine_floor: Annotated[float | None, "√k·γ/R, rounded down."]


def covers(params: Params, *, weighted: bool, zero_start: bool) -> bool:
    """Say whether the theorem speaks of such a run, if its rows are separable."""
    return rule_of(params).has_theorem and zero_start and not weighted


def theorem_at(
    steps: Integers,
    snapshots: Snapshots,
    params: Params,
    certificate: Certificate,
    source: RowSource,
) -> list[Theorem] | None:
    """Give the six figures of each step, or None if the certificate has no separator."""
    separator, margin, radius = certificate.separator, certificate.margin, certificate.radius
    if separator is None or margin is None:
        return None
    k, rate, vectors = steps.astype(np.float64), rate_of(params), snapshots.whole_vectors()
    with np.errstate(all="ignore"):
        if snapshots.support is None:
            terms = vectors.shape[1] + 4
            alignment = scores(np.append(separator.vector, 0.0), vectors)
            length = norms(vectors)
            square = np.square(vectors).cumsum(axis=1)[:, -1]
            drift = terms / np.sqrt(np.maximum(k, 1)) + np.sqrt(k) + 1
            growth = terms * np.sqrt(k) + k
            underflow = k * terms * _TINY
        else:
            terms = params.kernel.roundings(snapshots.support.features.shape[1])
            along, size = _heights(snapshots.support, separator, source, terms, radius)
            alignment = scores(np.append(along, [separator.bias, 0.0]), vectors)
            length = np.hypot(snapshots.weight_norms(), snapshots.biases)
            square = length * length
            sums = terms + np.count_nonzero(vectors[:, :-1], axis=1)
            drift = sums + k + size
            growth = k * (sums + np.sqrt(k))
            underflow = k * sums * _TINY * (1 + k * rate)

        floor = k * rate * (margin - 2 * _EPSILON * drift * radius) - underflow * (2 + radius)
        reach = np.sqrt(k * (1 + 4 * _EPSILON * growth)) * (rate * radius)
        reach = np.hypot(reach, 2 * np.sqrt(underflow) * np.sqrt(1 + rate))
        cosine = np.where(np.isfinite(length), np.clip(alignment / length, -1, 1), np.nan)
        cosine_floor = np.where(floor >= 0, floor / reach, -1.0)
        floor, ceiling, cosine_floor = np.where(k > 0, [floor, reach * reach, cosine_floor], 0.0)
    table = np.column_stack([alignment, floor, square, ceiling, cosine, cosine_floor])
    return [Theorem(*map(figure, row)) for row in table.tolist()]


def _heights(
    support: Support, separator: Separator, source: RowSource, terms: int, radius: float
) -> tuple[Floats, float]:
    """Give u·φ(x) of each support row, without the bias, and its error in units of 2⁻⁵²·R."""
    if separator.weights is not None:
        return scores(np.append(separator.weights, 0.0), support.features), 0.0
    shares = np.array([separator.coefficients])
    members = fetch(source, np.array(separator.rows)).features
    heights = expansions(support.kernel, members, shares, support.features)[0]
    return heights, (terms + shares.size) * float(np.abs(shares).sum()) * radius
