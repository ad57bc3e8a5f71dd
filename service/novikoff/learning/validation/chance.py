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
# A column of numbers with more values than this holds measurements.
_FEW_VALUES = 12
# A pattern *owns* a value if it has this share of the rows that have the value.
_OWNED = 1 / 3
_COMMON_PATTERN = 5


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
        coarse, fine = np.ones((2, len(sizes)))
        owns_a_value, owns_a_category = np.zeros((2, len(sizes)), bool)
        for column, values in _columns(cells, firsts):
            distinct, places = np.unique(values, return_inverse=True)
            sharing = np.bincount(places, sizes)[places]
            if column in categories or len(distinct) <= _FEW_VALUES:
                coarse *= sharing / count
                owns_a_value |= sizes >= _OWNED * sharing
                if column in categories:
                    owns_a_category |= (sizes >= _OWNED * sharing) & (sizes >= _COMMON_PATTERN)
            else:
                # That a measurement recurs in the pattern's own rows is what needs explaining.
                fine *= (sharing - sizes) / count
                if count * fine[in_question].max() < TINY:
                    break
        # Such a category, a shop for one, settles other cells, such as its town.
        return cls(
            fine * np.where(owns_a_category & (fine == 1), sizes / count, coarse), owns_a_value
        )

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


def _columns(cells: Cells, rows: Integers) -> Iterator[tuple[int, NDArray[Any]]]:
    numbers, texts = parts_of(cells)
    for column in range(numbers.shape[1]):
        if column in texts:
            yield column, np.array(list(map(hash, plain_texts(texts[column][rows]))))
        else:
            yield column, numbers[rows, column]
