"""A compiled scan of delimited bytes. It gives the very float that float() would, or gives up."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import compiled, inlined, inner

Bytes = NDArray[np.uint8]

TAB, NEWLINE, SPACE, QUOTE, HASH, APOSTROPHE, PLUS, MINUS, ZERO, NINE = b"\t\n \"#'+-09"
SMALL_E, CAPITAL_E = b"eE"

# Within these powers of ten, 19 digits neither overflow nor become subnormal.
_LEAST_POWER, _MOST_POWER = -300, 280
_POWERS = range(_LEAST_POWER, _MOST_POWER + 1)
_SHIFTS = np.array([math.floor(power * math.log2(10)) - 63 for power in _POWERS])
_TENS = np.array(
    [
        math.floor(Fraction(10) ** power / Fraction(2) ** shift)
        for power, shift in zip(_POWERS, _SHIFTS.tolist(), strict=True)
    ],
    np.uint64,
)
"""The leading 64 bits of each power of ten, which is about _TENS · 2^_SHIFTS."""
_EXACT_TENS = np.array([float(10**power) for power in range(23)])


@inner
def _high_product(a: np.uint64, b: np.uint64) -> np.uint64:
    half, mask = np.uint64(32), np.uint64(0xFFFFFFFF)
    middle = (a >> half) * (b & mask) + (((a & mask) * (b & mask)) >> half)
    other = (a & mask) * (b >> half) + (middle & mask)
    return (a >> half) * (b >> half) + (middle >> half) + (other >> half)


@inlined
def _nearest_float(digits: np.uint64, power: int) -> float:
    """digits · 10^power, or NaN if 64 bits do not tell which way it rounds.

    The first case is Clinger's, and the second the first step of Eisel and Lemire's method.
    """
    if digits <= np.uint64(2**53) and -22 <= power <= 22:
        if power < 0:
            return float(float(digits) / _EXACT_TENS[-power])
        return float(float(digits) * _EXACT_TENS[power])
    if digits == np.uint64(0) or not _LEAST_POWER <= power <= _MOST_POWER:
        return math.nan
    shift = _SHIFTS[power - _LEAST_POWER] + 64
    for step in (32, 16, 8, 4, 2, 1):
        if digits >> np.uint64(64 - step) == np.uint64(0):
            digits <<= np.uint64(step)
            shift -= step
    # Two truncations put the true product in [product, product + 2).
    product = _high_product(digits, _TENS[power - _LEAST_POWER])
    spare = 10 + np.int64(product >> np.uint64(63))
    rest, halfway = np.int64(product & np.uint64((1 << spare) - 1)), 1 << (spare - 1)
    if halfway - 1 <= rest <= halfway:
        return math.nan
    return math.ldexp(
        float(np.int64(product >> np.uint64(spare)) + (rest > halfway)), shift + spare
    )


@inlined
def number_at(data: Bytes, at: int, decimal: int) -> tuple[float, int]:
    """The number that starts at `at`, or NaN, and where it ends."""
    # No branch on the sign, which the processor could not foresee.
    is_negative = data[np.uint64(at)] == MINUS
    sign = 1.0 - 2.0 * is_negative
    at += is_negative | (data[np.uint64(at)] == PLUS)
    digits, start, mark = np.uint64(0), at, -1
    while True:
        # An unsigned index spares Numba's test for a negative one.
        byte = data[np.uint64(at)]
        if ZERO <= byte <= NINE:
            if digits >= np.uint64(10**18):
                return math.nan, at
            digits = digits * np.uint64(10) + np.uint64(byte - ZERO)
        elif byte == decimal and mark < 0:
            mark = at
        else:
            break
        at += 1
    if at - start == (mark >= 0):
        return math.nan, at
    power = 0 if mark < 0 else mark + 1 - at
    if byte in (SMALL_E, CAPITAL_E):
        direction = -1 if data[at + 1] == MINUS else 1
        at += 2 if data[at + 1] == MINUS or data[at + 1] == PLUS else 1
        exponent, start = 0, at
        while ZERO <= data[at] <= NINE and at - start < 4:
            exponent = 10 * exponent + data[at] - ZERO
            at += 1
        if at == start or ZERO <= data[at] <= NINE:
            return math.nan, at
        power += direction * exponent
    return sign * _nearest_float(digits, power), at


@inlined
def _ends_cell(byte: int, delimiter: int) -> bool:
    return byte in (delimiter, NEWLINE) or (delimiter == SPACE and byte == TAB)


@inner
def _text_end(data: Bytes, start: int, delimiter: int) -> int:
    """Where a cell ends, or -1 if its quotes need the csv module."""
    at = start
    if data[at] == QUOTE:
        at += 1
        while data[at] != QUOTE:
            if data[at] == NEWLINE:
                return -1
            at += 1
        return at + 1 if _ends_cell(data[at + 1], delimiter) else -1
    while not _ends_cell(data[at], delimiter):
        if data[at] == QUOTE:
            return -1
        at += 1
    return (
        -1 if data[start] == APOSTROPHE and (at - start < 2 or data[at - 1] != APOSTROPHE) else at
    )


@compiled
def scan(data: Bytes, delimiter: int, decimal: int, numbers: Floats, ends: Integers) -> bool:
    """Fill in each cell's number, or NaN, and its end. False if a line is not an ordinary row.

    `data` has one line, with its newline, for each row of `numbers`. SPACE as the delimiter stands
    for runs of spaces and tabs.
    """
    rows, width = numbers.shape
    at = 0
    for row in range(rows):
        if data[at] == HASH:
            return False
        has_number = False
        for column in range(width):
            while data[at] == SPACE or (delimiter == SPACE and data[at] == TAB):
                at += 1
            if delimiter == SPACE and data[at] == NEWLINE:
                return False
            number, end = number_at(data, at, decimal)
            if not _ends_cell(data[end], delimiter):
                number, end = math.nan, _text_end(data, at, delimiter)
                if end < 0:
                    return False
            numbers[row, column], ends[row, column] = number, end
            has_number |= not math.isnan(number)
            if delimiter == SPACE and column == width - 1:
                while data[end] == SPACE or data[end] == TAB:
                    end += 1
            if (data[end] == NEWLINE) != (column == width - 1):
                return False
            at = end + 1
        if not has_number:
            return False
    return True
