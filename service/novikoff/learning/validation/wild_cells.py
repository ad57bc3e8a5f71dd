"""Find the few cells that are so far off that they would squash their column, or tilt a fit."""

from collections.abc import Collection, Iterator

import numpy as np

from novikoff.learning.arrays import Features, Floats, Integers
from novikoff.learning.cells import Cells, parts_of

# A wild cell is this many times as far from its column's median as any cell that is not wild.
WILD = 100
_FEWEST_ROWS, _SAMPLE_ROWS, _MOST_SPARSE_COLUMNS = 20, 1000, 100
# Any more are no slips, and may be just what tells a label.
_MOST_OF_THE_ROWS, _MOST_OF_A_LABEL = 0.05, 0.1


def wild_cells(cells: Cells, categories: Collection[int], labels: Integers) -> dict[int, int]:
    """Give the rows that have one, each with its column.

    >>> cells = np.arange(60.0).reshape(30, 2)
    >>> cells[7, 1] = 99999
    >>> wild_cells(cells, [], np.arange(30) % 2)
    {7: 1}
    """
    numbers, _ = parts_of(cells)
    if len(labels) < _FEWEST_ROWS:
        return {}
    most, found = max(2, int(_MOST_OF_THE_ROWS * len(labels))), dict[int, int]()
    with np.errstate(all="ignore"):
        for column, values in _suspect_columns(numbers):
            if column not in categories:
                found |= dict.fromkeys(_wild_rows(values, most).tolist(), column)
    if len(found) > most:
        return {}
    counts = np.bincount(labels)
    shares = np.bincount(labels[list(found)], minlength=len(counts)) / counts.clip(1)
    return {row: found[row] for row in sorted(found) if shares[labels[row]] <= _MOST_OF_A_LABEL}


def wild_fences(cells: Cells, categories: Collection[int]) -> Floats:
    """Give the least and the greatest cell of each column that is not wild beside these rows.

    >>> fences = wild_fences(np.arange(30.0)[:, None], [])
    >>> cells_beyond(np.array([[50.0], [np.nan], [99999]]), fences)
    {2: 0}
    """
    numbers, _ = parts_of(cells)
    if not isinstance(numbers, np.ndarray):
        return np.zeros((2, 0))
    fences = np.repeat([[-np.inf], [np.inf]], numbers.shape[1], axis=1)
    for column in set(range(numbers.shape[1])) - set(categories):
        values = numbers[:, column][~np.isnan(numbers[:, column])]
        if len(values) >= _FEWEST_ROWS:
            middle = np.median(values)
            if np.count_nonzero(distances := np.abs(values - middle)) >= _FEWEST_ROWS:
                fences[:, column] = middle + np.array([-WILD, WILD]) * distances.max()
    return fences


def cells_beyond(cells: Cells, fences: Floats) -> dict[int, int]:
    """Give the rows that have a cell beyond the `wild_fences`, each with its column."""
    numbers, _ = parts_of(cells)
    if not isinstance(numbers, np.ndarray):
        return {}
    is_beyond = (numbers < fences[0]) | (numbers > fences[1])
    return dict(divmod(at, numbers.shape[1]) for at in np.flatnonzero(is_beyond).tolist())


def tamed(features: Features, labels: Integers) -> Features:
    """Pull the rows that have a wild cell in to the range of the others."""
    if not (wild := list(wild_cells(features, [], labels))):
        return features
    others = features[np.delete(np.arange(len(labels)), wild)]
    if isinstance(features, np.ndarray):
        return features.clip(others.min(axis=0), others.max(axis=0))
    largest, features = abs(others).max(axis=0).toarray()[features.indices], features.copy()
    features.data = features.data.clip(-largest, largest)
    return features


def _suspect_columns(numbers: Features) -> Iterator[tuple[int, Floats]]:
    """Spare the others a sort: their whole range is not far beyond that of most cells."""
    if isinstance(numbers, np.ndarray):
        sample = np.sort(numbers[:: 1 + len(numbers) // _SAMPLE_ROWS], axis=0)
        usual = sample[-1 - len(sample) // 10] - sample[len(sample) // 10]
        whole = np.fmax.reduce(numbers) - np.fmin.reduce(numbers)
        for column in np.flatnonzero(~(whole <= WILD / 2 * usual)).tolist():
            yield column, numbers[:, column]
    elif numbers.nnz:
        logs = np.log(np.abs(numbers.data).clip(1e-300))
        usual = np.bincount(numbers.indices, logs) / np.bincount(numbers.indices).clip(1)
        excess = logs - usual[numbers.indices]
        far = np.flatnonzero(excess > np.log(WILD / 2))
        columns = list(dict.fromkeys(numbers.indices[far[np.argsort(-excess[far])]].tolist()))
        chosen = numbers[:, columns[:_MOST_SPARSE_COLUMNS]].tocsc()
        for at in range(chosen.shape[1]):
            yield columns[at], chosen[:, [at]].toarray().ravel()


def _wild_rows(values: Floats, most: int) -> Integers:
    rows = np.flatnonzero(~np.isnan(values))
    if len(rows) < _FEWEST_ROWS:
        return rows[:0]
    distances = np.abs(values[rows] - np.median(values[rows]))
    largest = np.sort(np.partition(distances, -min(most + 1, len(rows)))[-most - 1 :])
    # Where most cells are alike, as zeros are, a few small ones are no measure of the others.
    beyond = np.arange(len(largest) - 1, 0, -1)
    has_measure = np.count_nonzero(distances) >= 5 * beyond
    gaps = np.flatnonzero((largest[1:] / WILD > largest[:-1]) & has_measure)
    return rows[distances > largest[gaps[0]]] if len(gaps) else rows[:0]
