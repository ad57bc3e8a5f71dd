"""Tell which rows are one case, and so must be held out together and counted once.

Copies of a record on both sides of a split flatter the figure. But in a table of a few categories
identical rows are different cases, and holding them out together hides those categories from the
training. Copies are told by two signs: chance does not explain them, and their labels agree.

`chance.py` says how likely each *pattern* of cells is. Its rows are copies in three cases:

- Chance would hardly ever give the pattern twice. That does not count if such patterns have many
  rows, and their labels often disagree.
- Over twice as many rows have an equal as chance would give, their labels mostly agree, and it does
  not hold much of some category.
- Its label has far more equals than the most varied label would at that size, as after
  oversampling.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells
from novikoff.learning.params import Copies
from novikoff.learning.validation.chance import COMMON, TINY, Chances
from novikoff.learning.validation.identical_rows import identical_rows

# Some copies may have been relabelled. Labels that disagree in more of the patterns tell of cases.
_RELABELLED = 0.2
# A label was oversampled if its rows have this many times the equals that another label's have.
_OVERSAMPLED, _FEWEST_TO_COMPARE = 3, 20


@dataclass(frozen=True)
class Grouping:
    groups: Integers
    """Each row's group. Most rows have one to themselves."""
    weights: Floats
    copies: Copies = Copies.TOGETHER
    """What happens to most of the rows that have an identical one."""
    case_weight: float | None = None
    """In a tally, each row sums up different cases, and this is the weight of one."""

    @classmethod
    def plain(cls, count: int) -> Self:
        return cls(np.arange(count), np.ones(count))

    @property
    def is_tally(self) -> bool:
        return self.case_weight is not None

    @property
    def nbytes(self) -> int:
        return self.groups.nbytes + self.weights.nbytes

    def at(self, rows: Integers | None, weights: Floats | None = None) -> Self:
        """None is all rows. They may be given other weights, such as a part of their own."""
        picked = slice(None) if rows is None else rows
        weights = self.weights[picked] if weights is None else weights
        return replace(self, groups=self.groups[picked], weights=weights)


def group_rows(
    cells: Cells,
    categories: Collection[int],
    labels: Integers,
    weights: Floats | None = None,
    named: Integers | None = None,
    copies: Copies = Copies.AUTO,
) -> Grouping:
    """`named` groups outrank all else, so identical rows never join two of them.

    >>> cells = np.array([[0.0], [0], [0], [1], [1], [1]])
    >>> group_rows(cells, [0], np.array([0, 0, 1, 1, 1, 1])).copies
    <Copies.APART: 'apart'>
    >>> cells = np.random.default_rng(0).normal(size=(20, 3)).repeat(2, axis=0)
    >>> group_rows(cells, [], np.zeros(40, int)).groups[:4]
    array([0, 0, 2, 2])
    """
    patterns = _Patterns(cells, categories, labels)
    each_alone, case_weight = np.arange(len(labels)), None
    if named is not None:
        groups = np.unique(named, return_inverse=True)[1]
    elif copies == Copies.TOGETHER:
        groups = patterns.of_row
    elif weights is not None and (weights != 1).any() and patterns.form_a_tally():
        # Where the weights are shares, the least of them stands for one case.
        groups, case_weight = each_alone, min(1.0, float(weights[weights > 0].min()))
    elif copies == Copies.APART or patterns.sizes.max() == 1:
        groups = each_alone
    else:
        is_copy = patterns.are_copies()[patterns.of_row]
        groups = np.where(is_copy, patterns.firsts[patterns.of_row], each_alone)
    is_whole, repeated = patterns.agree_in(groups), patterns.sizes * (patterns.sizes > 1)
    is_apart = case_weight or repeated[~is_whole].sum() > repeated[is_whole].sum()
    done = Copies.APART if is_apart or copies == Copies.APART else Copies.TOGETHER
    return Grouping(groups, np.ones(len(labels)) if weights is None else weights, done, case_weight)


class _Patterns:
    """The distinct rows of a table."""

    def __init__(self, cells: Cells, categories: Collection[int], labels: Integers) -> None:
        self._cells, self._categories, self._labels = cells, categories, labels
        self.of_row = identical_rows(cells)
        self.sizes = np.bincount(self.of_row)
        self.firsts = np.searchsorted(np.maximum.accumulate(self.of_row), range(len(self.sizes)))

    def agree_in(self, values: Integers) -> NDArray[np.bool_]:
        differs = values != values[self.firsts][self.of_row]
        agrees: NDArray[np.bool_] = np.bincount(self.of_row, differs) == 0
        return agrees

    def are_copies(self) -> NDArray[np.bool_]:
        sizes, count, chances = self.sizes, len(self.of_row), self._chances()
        agrees, is_repeated = self.agree_in(self._labels), sizes > 1
        is_unexplained = is_repeated & (count * chances.share < TINY)
        is_copy = np.zeros(len(sizes), bool)
        # A record may have been labelled a few times over, so only many rows outweigh chance.
        if _mostly(agrees, is_unexplained) or sizes[is_unexplained].mean() < COMMON:
            is_copy |= is_unexplained
        # By chance, rows have an equal about as often as a new row would have one. If far more
        # have, the table has been copied, though chance could explain any one pair.
        others = is_repeated & ~is_unexplained & ~chances.owns_a_value
        if chances.share.sum() < sizes[is_repeated].sum() / count / 2 and _mostly(agrees, others):
            is_copy |= others
        is_copy &= sizes <= sizes[is_copy & agrees].max(initial=COMMON - 1)
        return is_copy | self._are_oversampled()

    def _are_oversampled(self) -> NDArray[np.bool_]:
        """Find the repeats of each label that has far more than the most varied label would."""
        count, rows_of_label = len(self.sizes), np.bincount(self._labels)
        pairs, sizes = np.unique(self._labels * count + self.of_row, return_counts=True)
        labels, patterns = np.divmod(pairs, count)
        equals = np.bincount(labels, sizes * (sizes - 1.0)) / np.maximum(rows_of_label, 1)
        is_known = rows_of_label >= _FEWEST_TO_COMPARE
        least_rate = (equals[is_known] / rows_of_label[is_known]).min(initial=np.inf)
        by_chance = least_rate * np.maximum(rows_of_label, 1)
        is_oversampled = (equals >= np.maximum(1, _OVERSAMPLED * by_chance)) & (by_chance < COMMON)
        is_oversampled &= np.bincount(labels) >= _FEWEST_TO_COMPARE
        return np.isin(np.arange(count), patterns[is_oversampled[labels] & (sizes > 1)])

    def form_a_tally(self) -> bool:
        """A tally has one row for each pattern and label, where chance would have given more.

        It takes that only of a table whose rows cannot fairly be held out whole: many patterns
        have several labels, or stand alone for a category.
        """
        count = len(self.of_row)
        if len(np.unique(self.of_row * (self._labels.max() + 1) + self._labels)) < count:
            return False
        chances = self._chances()
        needs_pieces = self.sizes[(self.sizes > 1) | chances.owns_a_value].sum() >= count / 4
        return bool(needs_pieces and count * np.median(chances.share) >= 0.5)

    def _chances(self) -> Chances:
        return Chances.of(self._cells, self._categories, self.firsts, self.sizes)


def _mostly(agrees: NDArray[np.bool_], among: NDArray[np.bool_]) -> bool:
    return bool(np.count_nonzero(among & ~agrees) <= _RELABELLED * np.count_nonzero(among))
