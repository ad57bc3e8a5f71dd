"""Measure text as it will be split into words, and cut rows into batches by their text."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Integers
from novikoff.learning.cells import Texts

BATCH_CHARACTERS = 1 << 20
MOST_GROWTH = 18
"""No character stands for more than U+FDFA does."""
MOST_ACCENTS = 500
"""On one letter. The time that Python takes to put them in order grows with their square."""

# Beyond this plane no character grows, and none is an accent.
_MEASURED = 0x20000


@cache
def _tables() -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Give each character's length once it is normalized, and whether it is an accent then."""
    forms = [unicodedata.normalize("NFKC", chr(point)) for point in range(_MEASURED)]
    lengths = np.array([len(form.casefold()) for form in forms], np.uint8)
    return lengths, np.array([unicodedata.combining(form[0]) > 0 for form in forms])


def _looked_up(table: NDArray[np.generic], text: str) -> NDArray[np.generic]:
    return table.take(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4"), mode="clip")


def normalized_length(text: str) -> int:
    """Count a character that stands for several as that many.

    >>> [normalized_length(text) for text in ("abc", "好吃", "ﬃ", "\ufdfa")]
    [3, 2, 3, 18]
    """
    if text.isascii():
        return len(text)
    pieces = (text[at : at + BATCH_CHARACTERS] for at in range(0, len(text), BATCH_CHARACTERS))
    return sum(int(_looked_up(_tables()[0], piece).sum()) for piece in pieces)


def has_piled_accents(text: str) -> bool:
    """
    >>> has_piled_accents("e" + "\u0301" * 501), has_piled_accents("e\u0301" * 501)
    (True, False)
    """
    if len(text) <= MOST_ACCENTS or text.isascii():
        return False
    starts = range(0, len(text), BATCH_CHARACTERS)
    pieces = (text[at : at + BATCH_CHARACTERS + MOST_ACCENTS] for at in starts)
    pile = b"\1" * (MOST_ACCENTS + 1)
    return any(pile in _looked_up(_tables()[1], piece).tobytes() for piece in pieces)


def row_lengths(columns: Iterable[Texts], count: int) -> Integers:
    lengths = np.zeros(count, np.int64)
    for texts in columns:
        lengths += np.fromiter(map(len, texts), np.int64, count)
    return lengths


def text_batches(lengths: Integers, most_rows: int | None = None) -> Iterator[slice]:
    """Cut rows with so many characters each into batches. A long row makes one by itself.

    >>> [(one.start, one.stop) for one in text_batches(np.array([5, 5, 5, 2_000_000, 5]), 2)]
    [(0, 2), (2, 3), (3, 4), (4, 5)]
    """
    ends, start = np.cumsum(lengths), 0
    while start < len(ends):
        reach = ends[start] - lengths[start] + BATCH_CHARACTERS
        stop = max(start + 1, int(np.searchsorted(ends, reach, "right")))
        stop = stop if most_rows is None else min(stop, start + most_rows)
        yield slice(start, stop)
        start = stop
