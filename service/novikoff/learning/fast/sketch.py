"""A copy of dense rows in 16-bit integers: a quarter of the memory to read in each epoch.

Each row has a unit of its own, and x = unit·(q + r) with |q| ≤ TOP and |r| ≤ ½ + 2⁻³⁶.
"""

import threading
import weakref
from typing import NamedTuple

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import compiled
from novikoff.learning.fast.lanes import LANES, Shorts, aligned_zeros

TOP = 32767
# Far enough inside the range of float32 that no product or sum of the screen leaves it.
LARGE = 2.0**80
_MAGNITUDE = 2**63 - 1


class Sketch(NamedTuple):
    cells: Shorts
    """The q of all rows, each row padded with zeros to whole vectors."""
    units: Floats
    """Empty if there is no sketch."""


NO_SKETCH = Sketch(np.empty(0, np.int16), np.empty(0))

_sketches: dict[int, Sketch] = {}
_building = threading.Lock()


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


def is_sketched(features: Floats) -> bool:
    return id(features) in _sketches


def sketch_of(features: Floats) -> Sketch:
    """Build one sketch for a matrix, and keep it while the matrix lives. That must not change."""
    key = id(features)
    if key not in _sketches:
        with _building:
            if key not in _sketches:
                _sketches[key] = _build(np.ascontiguousarray(features, np.float64))
                weakref.finalize(features, _sketches.pop, key)
    return _sketches[key]


def _build(features: Floats) -> Sketch:
    count, width = features.shape
    sketch = Sketch(aligned_zeros(count * padded(width), np.int16), np.empty(count))
    cells = sketch.cells.reshape(count, -1)
    return (
        sketch if _round_rows(features, features.view(np.int64), cells, sketch.units) else NO_SKETCH
    )


@compiled
def _round_rows(features: Floats, patterns: Integers, cells: Shorts, units: Floats) -> bool:
    """Return False at a value that is too large, or not a number."""
    for row in range(len(units)):
        # Magnitudes order as their bits do, and a maximum of integers vectorises.
        highest = 0
        for j in range(features.shape[1]):
            highest = max(highest, patterns[row, j] & _MAGNITUDE)
        peak = np.int64(highest).view(np.float64)
        if not peak < LARGE:
            return False
        units[row] = max(peak, 1 / LARGE) / TOP
        per_unit = 1 / units[row]
        for j in range(features.shape[1]):
            cells[row, j] = np.int32(np.rint(features[row, j] * per_unit))
    return True
