"""How likely a new row is to equal a given one, if its cells are drawn column by column."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.validation.identical_rows import plain_texts

# If chance would give a row fewer equals than this in the whole table, it does not explain one.
TINY = 0.01
# A pattern with this many rows is a kind of case sooner than a record that was copied.
COMMON = 8
_FEW_VALUES = 12
# A pattern *owns* a value if it has this share of the rows that have the value.
_OWNED = 1 / 3


@dataclass(frozen=True)
class Chances:
    """A *pattern* is a row's cells, which identical rows share. Each array has one for each."""

    share: Floats
    """The product of its cells' shares of their columns."""
    owns_a_value: NDArray[np.bool_]
    """Whether holding it out would hide much of a category from the training."""

    @classmethod
    def of(
        cls, cells: Cells, categories: Collection[int], firsts: Integers, sizes: Integers
    ) -> Self:
        """Take each pattern's first row and its number of rows.

        >>> cells = np.array([[0.0, 0], [0, 0], [0, 1], [1, 1]])
        >>> Chances.of(cells, [], np.array([0, 2, 3]), np.array([2, 1, 1])).share
        array([0.375, 0.375, 0.125])
        """
        numbers, _ = parts_of(cells)
        if not isinstance(numbers, np.ndarray):
            return cls._of_sparse(csr_array(numbers[firsts]), sizes)
        count, in_question = sizes.sum(), sizes >= min(2, sizes.max())
        share, owns_a_value = np.ones(len(sizes)), np.zeros(len(sizes), bool)
        has_measurements, rows_per_key = False, np.zeros(0)
        for column, values in _columns(cells, categories, firsts):
            distinct, places = np.unique(values, return_inverse=True)
            counts = np.bincount(places, sizes)
            if column not in categories and _are_measurements(distinct):
                # That a measurement recurs in the pattern's own rows is what needs explaining.
                share *= (counts[places] - sizes) / count
                has_measurements = True
                if count * share[in_question].max() < TINY:
                    break
                continue
            share *= counts[places] / count
            owns = sizes >= _OWNED * counts[places]
            owns_a_value |= owns
            if (
                column in categories
                and sizes[owns].sum() > count / 2
                and len(counts) > len(rows_per_key)
            ):
                rows_per_key = counts.astype(np.float64)
        # A category such as a shop may settle all other cells, such as its town and its price.
        if len(rows_per_key) and _recur_by_nature(rows_per_key, has_measurements):
            share = np.where(owns_a_value, sizes / count, share)
        return cls(share, owns_a_value)

    @classmethod
    def _of_sparse(cls, patterns: csr_array, sizes: Integers) -> Self:
        count, columns = sizes.sum(), patterns.indices
        owners = np.repeat(np.arange(len(sizes)), np.diff(patterns.indptr))
        _, places = np.unique(columns + 1j * patterns.data, return_inverse=True)
        sharing = np.bincount(places, sizes[owners])[places]
        zeros = np.log(np.maximum(count - np.bincount(columns, sizes[owners]), 1) / count)
        logs = np.bincount(owners, np.log(sharing / count) - zeros[columns], len(sizes))
        owned = np.bincount(owners, sizes[owners] >= _OWNED * sharing, len(sizes))
        return cls(np.exp(logs + zeros.sum()), owned > 0)


def _columns(
    cells: Cells, categories: Collection[int], rows: Integers
) -> Iterator[tuple[int, NDArray[Any]]]:
    """Give the categories first."""
    numbers, texts = parts_of(cells)
    for column in sorted(range(numbers.shape[1]), key=lambda column: column not in categories):
        if column in texts:
            yield column, np.array(list(map(hash, plain_texts(texts[column][rows]))), np.float64)
        else:
            yield column, numbers[rows, column]


def _are_measurements(distinct: Floats) -> bool:
    """A few values are not, nor are whole numbers that fill their range, such as ages."""
    known = distinct[~np.isnan(distinct)]
    if len(known) <= _FEW_VALUES:
        return False
    return not (known[-1] / 3 - known[0] / 3 <= len(known) and (known == known.round()).all())


def _recur_by_nature(counts: NDArray[Any], has_measurements: bool) -> bool:
    """Tell the rows of each shop from the copies of each named record, by how many they are."""
    if counts.mean() >= COMMON:
        return True
    # Copying gives each record about as many rows, and chance does not.
    varies = counts.mean() >= 2.5 and counts.var() >= counts.mean() / 2
    return not has_measurements and bool(varies or counts.mean() >= 5)
