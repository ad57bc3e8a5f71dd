"""Searches for rows that are too wide to be tried one at a time. Each step takes all at once."""

import contextlib
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Floats, Integers, used_columns
from novikoff.learning.margin import balancing, hinge
from novikoff.learning.margin.guess import Guess, Search, nearest_mix
from novikoff.learning.margin.signed import SignedRows
from novikoff.learning.margin.witness import independent_columns, without_empty_columns

# The most cells of the rows among which a witness is looked for.
MAX_POOL_CELLS = 20_000_000
# On standardized columns. The first keeps wide rows well-conditioned; the last is next to none.
_RIDGES = (1e-1, 1e-4, 1e-8)
_MOST_RIDGES = 20
# Least squares takes in one row at a time, which lasts seconds on a thousand columns.
_WORTH_BALANCING = 256


def for_verdict(z: SignedRows) -> Search:
    """Descend until the fit separates. If it never does, its worst rows hold a witness.

    Take standardized rows, and give a direction in their units.
    """
    fit = None
    for ridge in _RIDGES:
        # The first ridge often separates, and is easy enough to do without a large Gram matrix.
        factored = hinge.LARGEST_FACTORED // (1 if fit else 2)
        for fit in hinge.descend(z, ridge, fit, factored):  # noqa: B020
            if fit.scores.min() > 0:
                row = np.array([fit.scores.argmin()])
                yield Guess(row, np.ones(1), fit.direction)
                return
            yield None
        # Once the ridge has little part in the objective, a smaller one changes little.
        if fit and fit.shortfalls @ fit.shortfalls > 10 * ridge * (fit.direction @ fit.direction):
            break
    if fit:
        yield from _among_worst(z, fit.scores)


def for_margin(z: SignedRows, radius: float) -> Search:
    """Follow ever smaller ridges, in the units given, to the best separator."""
    fit, ridge = None, radius * radius
    for _ in range(_MOST_RIDGES):
        for fit in hinge.descend(z, ridge, fit):  # noqa: B007, B020
            yield None
        if fit is None or not 0 < (worst := fit.shortfalls.max()) < np.inf:
            return
        rows = np.flatnonzero(fit.shortfalls)
        yield Guess(rows, fit.shortfalls[rows] / worst, fit.direction)
        if worst < 1e-9:
            return
        # Once all rows are right, those that fall short hardly change any more.
        ridge /= 10 if worst > 0.5 else 1000


def _among_worst(z: SignedRows, scores: Floats) -> Search:
    """A larger pool is balanced sooner than least squares has tried a smaller one again."""
    unsettled = []
    for pool in _pools(z, scores):
        columns = _columns_of(z, pool) if len(pool) else np.zeros((0, 0))
        if _WORTH_BALANCING < columns.shape[1] < len(pool):
            if (shares := balancing.balanced_shares(columns)) is not None:
                unsettled.append(pool)
            yield _guess(pool, shares)
        else:
            yield _guess(pool, _nearest_shares(columns)) if len(pool) else None
    for pool in unsettled:
        yield witness_among(z, pool)


def _pools(z: SignedRows, scores: Floats) -> Iterator[Integers]:
    short = np.argsort(scores)[: np.count_nonzero(scores < 1)]
    size = 100 if z.is_sparse else 2 * z.shape[1]
    while True:
        # The worst rows alone may all lie on one side, so half come from all that fall short.
        spread = np.linspace(0, len(short) - 1, min(size // 2, len(short))).astype(np.int64)
        pool = np.union1d(short[: size // 2], short[spread])
        pool = _peeled(z, pool) if z.is_sparse else pool
        width = len(used_columns(csr_array(z[pool]))) if z.is_sparse else z.shape[1]
        if len(pool) * width > MAX_POOL_CELLS:
            return
        yield pool
        if size >= 2 * len(short):
            return
        size = size * 3 // 2


def witness_among(z: SignedRows, pool: Integers) -> Guess | None:
    return _guess(pool, _nearest_shares(_columns_of(z, pool)))


def _columns_of(z: SignedRows, pool: Integers) -> Floats:
    block = without_empty_columns(z[pool])
    columns = independent_columns(block, most=len(pool) - 1)
    return block if columns is None else columns


def _nearest_shares(rows: Floats) -> Floats | None:
    with contextlib.suppress(RuntimeError):
        shares, touches = nearest_mix(rows)
        if touches:
            return shares
    return None


def _guess(pool: Integers, shares: Floats | None) -> Guess | None:
    if shares is None or not shares.any():
        return None
    return Guess(pool[shares > 0], shares[shares > 0], None)


def _peeled(z: SignedRows, pool: Integers) -> Integers:
    """Leave out the rows with a value that no other row has the opposite sign to cancel."""
    while len(pool):
        block = csr_array(z[pool])
        has_above, has_below = np.zeros((2, z.shape[1]), bool)
        has_above[block.indices[block.data > 0]] = has_below[block.indices[block.data < 0]] = True
        is_stuck = abs(block) @ (has_above != has_below) > 0
        if not is_stuck.any():
            break
        pool = pool[~is_stuck]
    return pool
