"""The soft margin on wide data: dual coordinate descent with shrinking (Hsieh and others, 2008).

Most rows soon have α at 0 or at its ceiling, and lie well on that side of the margin. An iteration
sets those aside and makes some passes over the others. All rows are then scored again.
"""

import math
from typing import NamedTuple

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import compiled, inlined
from novikoff.learning.fast.ahead import look_ahead
from novikoff.learning.loop.splitmix import below
from novikoff.learning.matrix import Matrix, Step, row_of, take
from novikoff.learning.rules.soft_margin import best_alpha
from novikoff.learning.scores import kept_squares
from novikoff.learning.solvers.products import Products, quick_score

# An iteration ends after the visits of so many whole passes, or with this share of its first gap.
_PASSES, _GAP_LEFT = 20, 0.001
# The gap that a pass sees is only near the true one, so it aims for this share of the tolerance.
_AIM = 0.7


class Margins(NamedTuple):
    signs: Floats
    ceilings: Floats
    alphas: Floats
    shortfalls: Floats


def raise_dual(
    products: Products, rows: Margins, vector: Floats, dual: float, tolerance: float, seed: int
) -> None:
    """Change α, and `vector` with it, until the gap looks to be within the `tolerance`."""
    squares, room = kept_squares(products.features), np.empty(products.n_rows, np.int64)
    bias = float(products.fit_bias)
    _raise_dual(products.matrix, squares, bias, rows, vector, room, dual, _AIM * tolerance, seed)


@compiled
def _raise_dual(
    matrix: Matrix,
    squares: Floats,
    bias: float,
    rows: Margins,
    vector: Floats,
    active: Integers,
    dual: float,
    tolerance: float,
    seed: int,
) -> None:
    signs, ceilings, alphas, shortfalls = rows
    off = count_off = 0.0
    for row in range(len(signs)):
        if _gap(rows, row, shortfalls[row]) > 0:
            off, count_off = off + abs(shortfalls[row]), count_off + 1
    # A row is set aside if it is further from the margin than rows are off on average.
    far, count = off / max(count_off, 1), 0
    for row in range(len(signs)):
        if not _is_settled(rows, row, shortfalls[row], far):
            active[count], count = row, count + 1

    visits, first_gap = 0, math.nan
    while count and visits < _PASSES * len(signs):
        for place in range(count - 1, 0, -1):
            other = below(place + 1, seed, visits, place)
            active[place], active[other] = active[other], active[place]
        visited, gap, off, count_off, count = active[:count], 0.0, 0.0, 0.0, 0
        for place in range(len(visited)):
            look_ahead(matrix, visited, place)
            row = visited[place]
            x = row_of(matrix, row)
            short = 1 - signs[row] * quick_score(vector, x)
            if _is_settled(rows, row, short, far):
                continue
            active[count], count = row, count + 1
            own_gap = _gap(rows, row, short)
            if own_gap > 0:
                gap, off, count_off = gap + own_gap, off + abs(short), count_off + 1
                alpha = best_alpha(alphas[row], ceilings[row], 1 - short, squares[row] + bias)
                rise, alphas[row] = alpha - alphas[row], alpha
                dual += rise * (short - rise * (squares[row] + bias) / 2)
                take(vector, Step(x, rise * signs[row], rise * signs[row] * bias))
        first_gap = first_gap if visits else gap
        visits, far = visits + len(visited), off / max(count_off, 1)
        if not gap > max(tolerance * dual, _GAP_LEFT * first_gap):
            return


@inlined
def _gap(rows: Margins, row: int, short: float) -> float:
    """Give the row's part of the duality gap."""
    return float((rows.ceilings[row] if short > 0 else 0.0) - rows.alphas[row]) * short


@inlined
def _is_settled(rows: Margins, row: int, short: float, far: float) -> bool:
    return abs(short) > far and _gap(rows, row, short) == 0
