"""Find the rows whose label their identical rows do not bear out."""

import numpy as np

from novikoff.learning.arrays import Integers
from novikoff.learning.cells import Cells
from novikoff.learning.validation.identical_rows import identical_rows

NO_TWIN = -1


def contradicting_twins(cells: Cells, classes: Integers) -> Integers:
    """Give for each row an identical one of another class that is at least as common among them.

    >>> cells = np.array([[1.0], [1], [1], [2], [2], [3]])
    >>> contradicting_twins(cells, np.array([0, 0, 1, 0, 1, 1]))
    array([-1, -1,  0,  4,  3, -1])
    """
    groups = identical_rows(cells)
    kinds = groups * (classes.max() + 1) + classes
    _, firsts, kind_of, counts = np.unique(kinds, True, True, True)
    # Within each group, the commonest class comes first, and the runner-up next.
    order = np.lexsort((-counts, groups[firsts]))
    leads = np.searchsorted(groups[firsts][order], groups[firsts])
    own = np.arange(len(order))
    others = order[np.minimum(leads + (order[leads] == own), len(order) - 1)]
    is_twin = (groups[firsts[others]] == groups[firsts]) & (others != own)
    return np.where(is_twin & (counts[others] >= counts), firsts[others], NO_TWIN)[kind_of]
