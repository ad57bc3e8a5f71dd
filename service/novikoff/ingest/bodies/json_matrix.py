"""The fast way through a large JSON array of rows of numbers, which makes no Python floats."""

import math

import msgspec
import numpy as np

from novikoff.ingest.layout.scanning import MINUS, NINE, SPACE, ZERO, Bytes, number_at
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import compiled

OPEN, CLOSE, COMMA, POINT = b"[],."


def read_matrix(features: msgspec.Raw, width: int, most_cells: int) -> Floats | None:
    """Read JSON that is known to be valid. Give None unless it is rows of `width` finite numbers.

    >>> read_matrix(msgspec.Raw(b"[[1, -2.5], [3e2, 0.1]]"), 2, 100).tolist()
    [[1.0, -2.5], [300.0, 0.1]]
    >>> read_matrix(msgspec.Raw(b"[[1, 2], [3, true]]"), 2, 100) is None
    True
    """
    data = np.frombuffer(features, np.uint8)
    rows = _count_arrays(data) - 1
    if not 0 < rows * width <= min(most_cells, len(data)) or data[-1] != CLOSE:
        return None
    cells = np.empty(rows * width)
    # Where the scan cannot tell how a number rounds, it notes the cell, its start and its end.
    doubts = np.empty((len(cells) // 64 + 8, 3), np.int64)
    count = _scan(data, width, cells, doubts)
    if count < 0:
        return None
    for cell, start, end in doubts[:count].tolist():
        cells[cell] = number = float(data[start:end].tobytes())
        if math.isinf(number):
            return None
    return cells.reshape(rows, width)


@compiled
def _count_arrays(data: Bytes) -> int:
    count = 0
    for byte in data:
        count += byte == OPEN
    return count


@compiled
def _scan(data: Bytes, width: int, cells: Floats, doubts: Integers) -> int:
    """Fill in the cells, and count the doubts. Give -1 if the array has any other shape."""
    at, depth, filled, row_end, doubted = 0, 0, 0, 0, 0
    while at < len(data):
        byte = data[at]
        if byte == MINUS or ZERO <= byte <= NINE:
            if depth != 2 or filled == row_end:
                return -1
            cells[filled], end = number_at(data, at, POINT)
            if math.isnan(cells[filled]):
                if doubted == len(doubts):
                    return -1
                while data[end] > SPACE and data[end] != COMMA and data[end] != CLOSE:
                    end += 1
                doubts[doubted, 0], doubts[doubted, 1], doubts[doubted, 2] = filled, at, end
                doubted += 1
            elif end - at == 2:  # JSON's -0 is an integer, which has no sign at zero.
                cells[filled] += 0.0
            filled, at = filled + 1, end
            continue
        if byte == OPEN:
            depth += 1
            row_end += width * (depth == 2)
        elif byte == CLOSE:
            depth -= 1
        elif byte > SPACE and byte != COMMA:
            return -1
        if depth > 2 or row_end > len(cells) or (byte == CLOSE and filled != row_end):
            return -1
        at += 1
    return doubted
