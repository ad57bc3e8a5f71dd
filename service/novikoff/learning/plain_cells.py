"""Split lines whose numbers are short and plain, about three times as fast as pyarrow does.

A number is read only if its digits make an integer that a float holds, and its power of ten is one
too. One product or quotient then gives the nearest float, as `float` does (Clinger, How to Read
Floating Point Numbers Accurately, 1990).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import compiled, inlined

Bytes = NDArray[np.uint8]
Places = NDArray[np.int32]

_LINE_END, _PLUS, _MINUS, _ZERO, _SMALL_E, _LARGE_E = b"\n+-0eE"
_POWERS = np.array([float(10**power) for power in range(23)])
_MOST_DIGITS = 18
# Fowler, Noll and Vo's hash, whose upper bits a product with the golden ratio then mixes.
_PRIME, _GOLDEN = np.uint64(0x100000001B3), np.uint64(0x9E3779B97F4A7C15)
# For each cell, on average. Only cells that were made to collide need more.
_MOST_PROBES = 8


class PlainCells(NamedTuple):
    numbers: Floats
    """A row for each column of numbers. An empty cell is NaN."""
    words: list[tuple[list[str], Integers]]
    """For each other column, its distinct cells in the order met, and each cell's place there."""


def split_plain(
    data: bytes, delimiter: str, decimal: str, as_numbers: Sequence[bool]
) -> PlainCells | None:
    """Give None if a line has another width or no end, or a number is not plain, as 007 is not.

    The text is UTF-8, in which quotes have no meaning.

    >>> split_plain(b"-1.5,b\\n2e1,a\\n,b\\n", ",", ".", [True, False])
    PlainCells(numbers=array([[-1.5, 20. ,  nan]]), words=[(['b', 'a'], array([0, 1, 0]))])
    """
    text, kinds = np.frombuffer(data, np.uint8), np.array(as_numbers, bool)
    lines, numeric = np.count_nonzero(text == _LINE_END), np.count_nonzero(kinds)
    if not (data.endswith(b"\n") and lines * len(kinds) <= len(data) < 2**31):
        return None
    numbers, spans = (
        np.empty((numeric, lines)),
        np.empty((len(kinds) - numeric, lines, 2), np.int32),
    )
    if not _split(text, ord(delimiter), ord(decimal), kinds, numbers, spans):
        return None
    words = []
    for column in spans:
        codes, slots = np.empty(lines, np.int64), np.zeros(2 << int(lines).bit_length(), np.int32)
        if not (count := _code(text, column, slots, codes)):
            return None
        starts, ends = column[:count].T.tolist()
        words.append(([data[a:b].decode() for a, b in zip(starts, ends, strict=True)], codes))
    return PlainCells(numbers, words)


@compiled
def _split(
    text: Bytes,
    delimiter: int,
    decimal: int,
    as_numbers: NDArray[np.bool_],
    numbers: Floats,
    spans: Places,
) -> bool:
    """No scan passes a line's end, so none leaves the text."""
    at = 0
    for line in range(numbers.shape[1]):
        numeric = 0
        for column in range(len(as_numbers)):
            end = delimiter if column + 1 < len(as_numbers) else _LINE_END
            if not as_numbers[column]:
                spans[column - numeric, line, 0] = at
                while _byte(text, at) not in (delimiter, _LINE_END):
                    at += 1
                spans[column - numeric, line, 1] = at
            else:
                value = math.nan
                if _byte(text, at) != end:
                    value, at = _number(text, at, decimal)
                    if math.isnan(value):
                        return False
                numbers[numeric, line] = value
                numeric += 1
            if _byte(text, at) != end:
                return False
            at += 1
    return True


@compiled
def _code(text: Bytes, spans: Places, slots: Places, codes: Integers) -> int:
    """Number the distinct cells, move their spans to the front, and count them. 0 is a refusal.

    `slots` is a hash table of those numbers, counted from 1. Its size is a power of two.
    """
    count, probes, last = 0, _MOST_PROBES * len(codes), len(slots) - 1
    for line in range(len(codes)):
        start, end = spans[line, 0], spans[line, 1]
        hashed = _GOLDEN
        for at in range(start, end):
            hashed = (hashed ^ np.uint64(_byte(text, at))) * _PRIME
        slot = np.int64(hashed * _GOLDEN >> np.uint64(32)) & last
        while slots[slot] and not _is_same(text, start, end, spans[slots[slot] - 1]):
            slot, probes = (slot + 1) & last, probes - 1
            if not probes:
                return 0
        if not slots[slot]:
            spans[count, 0], spans[count, 1] = start, end
            count += 1
            slots[slot] = count
        codes[line] = slots[slot] - 1
    return count


@inlined
def _is_same(text: Bytes, start: int, end: int, span: Places) -> bool:
    at, other = start, span[0]
    if span[1] - other != end - start:
        return False
    while at < end and _byte(text, at) == _byte(text, other):
        at, other = at + 1, other + 1
    return at == end


@inlined
def _byte(text: Bytes, at: int) -> int:
    # Unsigned, which spares each look-up a test for a negative index.
    return int(np.int64(text[np.uint64(at)]))


@inlined
def _digits(text: Bytes, at: int, whole: int) -> tuple[int, int]:
    """Append the digits at this place to `whole`, and give the place after them."""
    while np.uint64(_byte(text, at) - _ZERO) < 10:
        whole, at = 10 * whole + _byte(text, at) - _ZERO, at + 1
    return whole, at


@inlined
def _number(text: Bytes, at: int, decimal: int) -> tuple[float, int]:
    """Give the number at this place, or NaN, and the place after it."""
    is_negative = _byte(text, at) == _MINUS
    start = at + is_negative
    whole, at = _digits(text, start, 0)
    count, power = at - start, 0
    if count > 1 and _byte(text, start) == _ZERO:
        return math.nan, at
    if _byte(text, at) == decimal:
        start = at + 1
        whole, at = _digits(text, start, whole)
        count, power = count + at - start, start - at
    if _byte(text, at) == _SMALL_E or _byte(text, at) == _LARGE_E:
        sign = _byte(text, at + 1)
        start = at + 1 + (sign in (_PLUS, _MINUS))
        exponent, at = _digits(text, start, 0)
        if not 0 < at - start <= 3:
            return math.nan, at
        power += -exponent if sign == _MINUS else exponent
    if not (0 < count <= _MOST_DIGITS and whole <= 2**53 and abs(power) < len(_POWERS)):
        return math.nan, at
    size = whole / _POWERS[-power] if power < 0 else whole * _POWERS[power]
    return size * (1.0 - 2.0 * is_negative), at
