"""Find a column that gives the label away by itself."""

import numpy as np
from scipy.special import gammaln

from novikoff.learning.arrays import Floats, Integers, as_dense
from novikoff.learning.cells import Cells, parts_of

_MOST_CELLS, _MOST_ROWS, _FEWEST_ROWS = 2_000_000, 20_000, 200
# Of the changes of class that chance would give.
_SHARE, _FEWEST_EXPECTED = 0.02, 20
_CHANCE = 1e-7


def telling_column(cells: Cells, classes: Integers) -> int | None:
    """Sorted by such a column, neighbouring rows hardly ever differ in class.

    >>> classes = np.arange(100) % 2
    >>> telling_column(np.column_stack([np.arange(100.0), classes * 7.0]), classes)
    1
    """
    numbers, _ = parts_of(cells)
    count = min(_MOST_ROWS, _MOST_CELLS // numbers.shape[1])
    if count < _FEWEST_ROWS:
        return None
    # In a random order, or ties would keep that of a file that is sorted by its label.
    rows = np.random.PCG64(0).random_raw(len(classes)).argsort()[:count]
    sample, theirs = as_dense(numbers[rows]), classes[rows]
    changes = np.array([_changes(column.copy(), theirs) for column in sample.T])
    shares = np.bincount(theirs) / len(rows)
    expected = len(rows) * (1 - (shares * shares).sum())
    allowed = max(np.count_nonzero(shares) - 1, _SHARE * expected)
    # Few rows of a class tell little, unless chance would hardly ever sort them so perfectly.
    log_orders = gammaln(len(rows) + 1) - gammaln(shares * len(rows) + 1).sum()
    is_sure = expected >= _FEWEST_EXPECTED or log_orders > np.log(len(changes) / _CHANCE)
    return int(changes.argmin()) if is_sure and changes.min() <= allowed else None


def _changes(column: Floats, classes: Integers) -> int:
    """Count the neighbours that differ in class. Only ties need the slow, stable sort."""
    values = np.sort(column)
    in_order = classes[np.argsort(column, stable=not (values[1:] > values[:-1]).all())]
    return int(np.count_nonzero(in_order[1:] != in_order[:-1]))
