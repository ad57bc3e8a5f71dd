"""Find the rows that have the same cells."""

import hashlib
from itertools import pairwise

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells, Texts, parts_of
from novikoff.learning.scores import scores

_ROWS_AT_ONCE = 1000


def identical_rows(cells: Cells) -> Integers:
    """Give identical rows one number, counting up in the order of their first rows.

    >>> identical_rows(np.array([[1.0], [2.0], [1.0], [3.0]]))
    array([0, 1, 0, 2])
    """
    marks = fingerprints(cells)
    ascending = np.sort(marks)
    alike = np.flatnonzero(np.isin(marks, ascending[1:][ascending[1:] == ascending[:-1]]))
    firsts, seen = np.arange(len(marks)), dict[bytes, int]()
    for start in range(0, len(alike), _ROWS_AT_ONCE):
        rows = alike[start : start + _ROWS_AT_ONCE]
        firsts[rows] = list(map(seen.setdefault, _digests(cells[rows]), rows.tolist()))
    numbers: Integers = (np.cumsum(firsts == np.arange(len(firsts))) - 1)[firsts]
    return numbers


def fingerprints(cells: Cells) -> Floats:
    """Give a number that identical rows share, and few others. It is far quicker than a digest."""
    numbers, texts = parts_of(cells)
    factors = np.sqrt(np.arange(numbers.shape[1] + 1) + np.pi)
    marks = scores(factors, numbers)
    if isinstance(numbers, np.ndarray) and (has_gap := np.isnan(marks)).any():
        marks[has_gap] = scores(factors, np.nan_to_num(numbers[has_gap], nan=-np.e))
    marks = np.nan_to_num(marks)
    for column in texts.values():
        marks += np.array([hash(text) % 2**32 for text in plain_texts(column)])
    return marks


def plain_texts(texts: Texts) -> list[str]:
    """Texts are identical whatever their letter case and spacing."""
    return [" ".join(text.casefold().split()) for text in texts]


def _digests(cells: Cells) -> list[bytes]:
    numbers, texts = parts_of(cells)
    if isinstance(numbers, np.ndarray):
        # Adding 0 turns -0 into 0, and no cell is infinite.
        rows = [row.tobytes() for row in np.nan_to_num(numbers + 0.0, nan=np.inf)]
    else:
        places, values = numbers.indices.astype(np.int64), numbers.data
        rows = [places[a:b].tobytes() + values[a:b].tobytes() for a, b in pairwise(numbers.indptr)]
    return [
        hashlib.blake2b(row + "\0".join(written).encode(), digest_size=12).digest()
        for row, *written in zip(rows, *map(plain_texts, texts.values()), strict=True)
    ]
