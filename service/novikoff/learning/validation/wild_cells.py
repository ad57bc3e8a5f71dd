"""Find the few cells that are so far off that they would squash their column, or tilt a fit."""

from collections.abc import Collection

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells, parts_of

# A wild cell is this many times as far from its column's median as any cell that is not wild.
WILD = 100
_FEWEST_ROWS, _SAMPLE_ROWS = 20, 1000
# Any more are no slips, and may be just what tells a label.
_MOST_OF_THE_ROWS, _MOST_OF_A_LABEL = 0.01, 0.1


def wild_cells(cells: Cells, categories: Collection[int], labels: Integers) -> dict[int, int]:
    """Give the rows that have one, each with its column.

    >>> cells = np.arange(60.0).reshape(30, 2)
    >>> cells[7, 1] = 99999
    >>> wild_cells(cells, [], np.arange(30) % 2)
    {7: 1}
    """
    numbers, _ = parts_of(cells)
    if not isinstance(numbers, np.ndarray) or len(numbers) < _FEWEST_ROWS:
        return {}
    most, found = max(2, int(_MOST_OF_THE_ROWS * len(numbers))), dict[int, int]()
    with np.errstate(all="ignore"):
        for column in _suspect_columns(numbers).tolist():
            if column not in categories:
                found |= dict.fromkeys(_wild_rows(numbers[:, column], most).tolist(), column)
    if len(found) > most:
        return {}
    shares = np.bincount(labels[list(found)], minlength=labels.max() + 1) / np.bincount(
        labels
    ).clip(1)
    return {row: found[row] for row in sorted(found) if shares[labels[row]] <= _MOST_OF_A_LABEL}


def _suspect_columns(numbers: Floats) -> Integers:
    """Spare the others a sort: their whole range is not far beyond that of most of a sample."""
    sample = np.sort(numbers[:: 1 + len(numbers) // _SAMPLE_ROWS], axis=0)
    usual = sample[-1 - len(sample) // 10] - sample[len(sample) // 10]
    whole = np.fmax.reduce(numbers) - np.fmin.reduce(numbers)
    return np.flatnonzero(~(whole <= WILD / 2 * usual))


def _wild_rows(values: Floats, most: int) -> Integers:
    rows = np.flatnonzero(~np.isnan(values))
    if len(rows) < _FEWEST_ROWS:
        return rows[:0]
    distances = np.abs(values[rows] - np.median(values[rows]))
    largest = np.sort(np.partition(distances, -min(most + 1, len(rows)))[-most - 1 :])
    gaps = np.flatnonzero((largest[1:] / WILD > largest[:-1]) & (largest[:-1] > 0))
    return rows[distances > largest[gaps[0]]] if len(gaps) else rows[:0]
