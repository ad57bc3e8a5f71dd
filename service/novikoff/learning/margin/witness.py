"""Check a witness: rows with λ > 0, Σλ = 1 and Σλz = 0, which no hyperplane gets right at once."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.linalg

from novikoff.learning.arrays import Features, Floats, Integers, used_columns
from novikoff.learning.margin import exact
from novikoff.learning.margin.signed import SignedRows

EXACT_ROWS = exact.BRIEF_SIZE
# Of a column's length. To floats, a column that adds less than this seems to add nothing.
_DEPENDENT = 1e-7
_EPSILON = 2.0**-52
_UNDERFLOW = 2.0**-900


@dataclass(frozen=True)
class Witness:
    rows: list[int]
    coefficients: list[float]


def confirm_witness(
    z: Features | SignedRows, rows: Integers, exact_rows: int = EXACT_ROWS
) -> Witness | None:
    """Prove that `rows` hold a witness. Up to `exact_rows`, its λ are the nearest floats.

    >>> z = np.array([[0.0, -1.0], [1.0, 1.0], [-2.0, -1.0]])
    >>> confirm_witness(z, np.arange(3))
    Witness(rows=[0, 1, 2], coefficients=[0.25, 0.5, 0.25])
    >>> confirm_witness(z, np.arange(2)) is None
    True
    """
    rows = np.sort(rows) if len(rows) > exact_rows else rows
    block = without_empty_columns(z[rows])
    if len(rows) > exact_rows:
        columns = block if block.shape[1] < len(rows) else None
        shares = None if columns is None else _enclosed_solution(columns)
        if shares is None and len(rows) > EXACT_ROWS:
            columns = independent_columns(block, most=len(rows) - 1)
            if columns is None:
                return None
            shares = _enclosed_solution(columns)
        if shares is not None:
            return Witness(rows.tolist(), shares.tolist())
    return _exact_solution(block, rows) if len(rows) <= 4 * EXACT_ROWS else None


def opposite_twins(features: Features, signs: Floats) -> Iterator[Witness]:
    """Pair off equal rows with opposite labels, which nothing can tell apart."""
    weights = np.random.default_rng(0).uniform(1, 2, features.shape[1])
    with np.errstate(all="ignore"):
        # Each row is summed in the same order, so equal rows get equal sums.
        is_dense = isinstance(features, np.ndarray)
        sums = np.einsum("ij,j", features, weights) if is_dense else features @ weights
    sums = np.nan_to_num(sums)
    waiting: dict[bytes, deque[int]] = defaultdict(deque)
    for row in np.flatnonzero(np.isin(sums, np.intersect1d(sums[signs > 0], sums[signs < 0]))):
        alike = waiting[_spelled(features, int(row))]
        if alike and signs[alike[0]] != signs[row]:
            yield Witness([alike.popleft(), int(row)], [0.5, 0.5])
        else:
            alike.append(int(row))


def without_empty_columns(block: Features) -> Floats:
    if not isinstance(block, np.ndarray):
        block = block[:, used_columns(block)].toarray()
    return block[:, block.any(axis=0)]


def independent_columns(block: Floats, most: int | None = None) -> Floats | None:
    """Give columns that have exactly the same witnesses, and that floats can tell apart.

    A column that follows from others is left out. One that follows from them only up to rounding,
    such as a total, is replaced by its exact difference from them. Each value is then rounded once.
    None if there are more than `most`.
    """
    exponents = np.frexp(np.abs(block).max(axis=0, initial=0))[1]
    scaled: Floats = np.ldexp(block, -exponents)
    if not scaled.size or (np.ldexp(scaled, exponents) != block).any():
        return scaled
    triangle, order = scipy.linalg.qr(scaled, mode="r", pivoting=True)
    rank = np.count_nonzero(np.abs(triangle.diagonal()) > _DEPENDENT * abs(triangle[0, 0]))
    if most is not None and rank > most:
        return None
    if rank == len(order):
        return scaled
    kept, others = scaled[:, order[:rank]], scaled[:, order[rank:]]
    shares = scipy.linalg.solve_triangular(triangle[:rank, :rank], triangle[:rank, rank:])
    is_involved = np.abs(shares).max(axis=1) > 1e-10
    involved = kept[:, is_involved]
    pivots = np.array([pivot for pivot, _ in exact.eliminate(np.hstack([involved, others]))])
    others = others[:, pivots[pivots >= involved.shape[1]] - involved.shape[1]]
    if others.size and involved.size:
        shares = scipy.linalg.lstsq(involved, others)[0]
        differences = exact.matrix(others) - exact.matrix(involved) * exact.matrix(shares)
        others = exact.floats(exact.fractions(differences)).reshape(others.shape)
    return np.hstack([kept, np.ldexp(others, -np.frexp(np.abs(others).max(axis=0))[1])])


def _enclosed_solution(columns: Floats) -> Floats | None:
    """Solve Σλz = 0 and Σλ = 1 in floats, and prove that the exact solution is positive.

    For the system Aλ = e and any matrix R with ‖I − RA‖ ≤ ½, A has an inverse, and a guess is
    within 2‖R(e − Aλ)‖ of the solution. Each product is bounded with its rounding error.
    """
    count = len(columns)
    if columns.shape[1] != count - 1:
        return None
    scaled = np.ldexp(columns, -np.frexp(np.abs(columns).max(axis=0))[1])
    system, target = np.vstack([scaled.T, np.ones(count)]), np.append(np.zeros(count - 1), 1.0)
    rounding = (count + 4) * _EPSILON
    with np.errstate(all="ignore"):
        try:
            inverse = np.linalg.inv(system)
        except np.linalg.LinAlgError:
            return None
        sizes, inverse_sizes = np.abs(system) + _UNDERFLOW, np.abs(inverse)
        contraction = np.abs(np.eye(count) - inverse @ system).sum(axis=1)
        contraction += rounding * (inverse_sizes @ sizes.sum(axis=1))
        shares: Floats = inverse[:, -1] + inverse @ (target - system @ inverse[:, -1])
        residual = np.abs(target - system @ shares) + rounding * (sizes @ np.abs(shares) + target)
        # The spare factors cover the rounding of these two bounds themselves.
        is_proved = contraction.max() < 0.4 and shares.min() > 3 * (inverse_sizes @ residual).max()
    return shares if is_proved else None


def _exact_solution(block: Floats, rows: Integers) -> Witness | None:
    count = len(rows)
    system = np.zeros((block.shape[1] + 1, count + 1))
    system[:-1, :-1] = block.T
    system[-1] = 1
    solution = {}
    for pivot, value in exact.eliminate(system):
        if pivot == count or value < 0:
            return None
        solution[int(rows[pivot])] = value
    kept = sorted(row for row, value in solution.items() if value > 0)
    return Witness(kept, exact.floats([solution[row] for row in kept]).tolist())


def _spelled(features: Features, row: int) -> bytes:
    if isinstance(features, np.ndarray):
        return bytes((features[row] + 0.0).tobytes())  # Adding zero turns -0.0 into 0.0.
    span = slice(features.indptr[row], features.indptr[row + 1])
    values = features.data[span]
    return bytes(features.indices[span][values != 0].tobytes() + values[values != 0].tobytes())
