"""Count cells into bins, and find or check their ranges. Each takes one pass over the rows."""

import math

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import brief, compiled

EDGES = 12
"""A column has as many edges. Those that it does not need are the largest float."""
NEW, MISSING = EDGES, EDGES + 1
"""The bin of a category that is new, and that of a missing cell."""
BINS = EDGES + 2
BUCKETS = 512
NO_BUCKET = BUCKETS

_MULTIPLIER, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


def count_bins(
    cells: Floats, edges: Floats, table_starts: Integers, tables: NDArray[np.uint8]
) -> tuple[Integers, Integers]:
    """Count the cells of the first columns by bin, and give each row a bucket by their hash.

    A number's bin is the count of its column's `edges` that lie below it. A column of categories
    has a table, which begins at its place in `table_starts` and gives the bin of each. Any other
    has -1 there. A row whose cells are all missing or unseen gets `NO_BUCKET`.

    >>> edges, no_table = np.arange(12.0)[None], np.array([-1])
    >>> count_bins(np.array([[-3], [1.5], [np.nan]]), edges, no_table, np.zeros(0, np.uint8))[0]
    array([[1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]])
    """
    counts, buckets = np.zeros((len(edges), BINS), np.int64), np.full(len(cells), NO_BUCKET)
    cells = np.require(cells, np.float64, ("C", "W"))
    _count(cells, cells.view(np.uint64), edges, table_starts, tables, counts, buckets)
    return counts, buckets


def ranges(cells: Floats) -> tuple[Floats, Floats]:
    """Give each column's least and greatest cell, leaving out those that are missing.

    >>> ranges(np.array([[1.0, np.nan], [-2, np.nan]]))
    (array([-2., inf]), array([  1., -inf]))
    """
    least, greatest = np.full(cells.shape[1], np.inf), np.full(cells.shape[1], -np.inf)
    _widen(np.require(cells, np.float64, ("C", "W")), least, greatest)
    return least, greatest


@brief
def are_within(cells: Floats, low: Floats, high: Floats) -> bool:
    """Say whether no cell is missing, or beyond the limits of its column."""
    for row in range(len(cells)):
        inside = True
        for column in range(len(low)):
            cell = cells[row, column]
            inside &= (low[column] <= cell) & (cell <= high[column])
        if not inside:
            return False
    return True


@compiled
def _count(
    cells: Floats,
    bits: NDArray[np.uint64],
    edges: Floats,
    table_starts: Integers,
    tables: NDArray[np.uint8],
    counts: Integers,
    buckets: Integers,
) -> None:
    for row in range(len(cells)):
        hashed = np.uint64(0)
        for column in range(len(edges)):
            cell, start, place = cells[row, column], table_starts[column], 0
            if math.isnan(cell):
                counts[column, MISSING] += 1
                continue
            if start < 0:
                for edge in range(EDGES):
                    place += cell > edges[column, edge]
            elif cell < 0:
                counts[column, NEW] += 1
                continue
            else:
                place = tables[start + int(cell)]
            counts[column, place] += 1
            hashed += bits[row, column] + np.uint64(column + 1)
            hashed = (hashed ^ (hashed >> _HALF)) * _MULTIPLIER
        if hashed:
            hashed = (hashed ^ (hashed >> _HALF)) * _MULTIPLIER
            buckets[row] = (hashed >> _HALF) % np.uint64(BUCKETS)


@compiled
def _widen(cells: Floats, least: Floats, greatest: Floats) -> None:
    for row in range(len(cells)):
        for column in range(len(least)):
            cell = cells[row, column]
            least[column] = cell if cell < least[column] else least[column]
            greatest[column] = cell if cell > greatest[column] else greatest[column]
