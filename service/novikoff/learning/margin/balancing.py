"""Propose a witness among wide rows, in steps that take all rows at once. It is never trusted.

Where the squared hinge is least, its slope Σ shortfall·z is zero. So the shortfalls are the λ of a
witness, but on too many rows to be checked. Carathéodory's reduction then moves λ in the null space
of those rows until no more are left than are independent.
"""

import numpy as np
import scipy.linalg

from novikoff.learning.arrays import Floats
from novikoff.learning.margin import hinge
from novikoff.learning.margin.signed import SignedRows

# On orthonormal columns.
_RIDGE = 1e-13
# Of the largest of their kind. Smaller ones are taken for what rounding has left of a zero.
_LEAST_SHORTFALL, _LEAST_PIVOT, _LEAST_SHARE = 1e-8, 1e-9, 1e-9


def balanced_shares(rows: Floats) -> Floats | None:
    """Give λ ≥ 0 with Σλz ≈ 0 on few of the rows, or None if they seem separable.

    The columns must be independent, and fewer than the rows.

    >>> balanced_shares(np.array([[1.0, 0.0], [0.0, 1.0], [-2.0, 0.0]])).round(3)
    array([0.667, 0.   , 0.333])
    """
    # Other axes for the columns change no witness.
    eased = np.ascontiguousarray(scipy.linalg.qr(rows, mode="economic")[0])
    z, shortfalls = SignedRows(eased, np.ones(len(rows)), fit_bias=False), np.zeros(len(rows))
    for fit in hinge.descend(z, _RIDGE, largest_factored=len(rows), settled=0):
        if fit.scores.min() > 0:
            return None
        shortfalls = fit.shortfalls
    shares = np.zeros(len(rows))
    if (is_short := shortfalls > _LEAST_SHORTFALL * shortfalls.max()).any():
        shares[is_short] = _reduced(eased[is_short], shortfalls[is_short])
        shares[shares < _LEAST_SHARE * shares.max()] = 0
        shares /= shares.sum()
    return shares


def _reduced(rows: Floats, shares: Floats) -> Floats:
    """Give other shares with the same Σλz and Σλ, which are positive only on independent rows."""
    system = np.vstack([rows.T, np.full(len(rows), len(rows) ** -0.5)])
    triangle, order = scipy.linalg.qr(system, mode="r", pivoting=True, overwrite_a=True)
    rank = np.count_nonzero(np.abs(triangle.diagonal()) > _LEAST_PIVOT * abs(triangle[0, 0]))
    basis, held = order[:rank], shares[order[:rank]]
    # Each column says how one of the other rows is made of those in the basis.
    table = np.asfortranarray(
        scipy.linalg.solve_triangular(triangle[:rank, :rank], triangle[:rank, rank:])
    )
    for at, row in enumerate(order[rank:]):
        column, later = table[:, at], table[:, at + 1 :]
        # Its share goes to the basis, unless one of those runs out first and gives up its place.
        is_falling = column < -_LEAST_PIVOT * np.abs(column).max()
        lasts = np.divide(held, -column, out=np.full(rank, np.inf), where=is_falling)
        first = int(lasts.argmin())
        moved = min(shares[row], lasts[first])
        held = np.maximum(0, held + moved * column)
        if moved < shares[row]:
            basis[first], held[first] = row, shares[row] - moved
            if later.size:
                factors = later[first] / column[first]
                scipy.linalg.blas.dger(-1.0, column, factors, a=later, overwrite_a=True)
                later[first] = factors
    reduced = np.zeros(len(rows))
    reduced[basis] = held
    return reduced
