"""A copy of dense rows in 16-bit integers: a quarter of the memory to read in each epoch.

Each row has a unit of its own, and x = unit·(q + r) with |q| ≤ TOP and |r| ≤ ½ + 2⁻³⁶.
"""

from typing import NamedTuple

import numpy as np

from novikoff.learning.arrays import Features, Floats
from novikoff.learning.compiled import compiled
from novikoff.learning.derived import Derived
from novikoff.learning.fast.lanes import LANES, Shorts, aligned_zeros
from novikoff.learning.matrix import Matrix, matrix_of, row_of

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


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


def _build(features: Features) -> Sketch:
    count, width = features.shape
    sketch = Sketch(aligned_zeros(count * padded(width), np.int16), np.empty(count))
    cells = sketch.cells.reshape(count, -1)
    return sketch if _round_rows(matrix_of(features), cells, sketch.units) else NO_SKETCH


sketch_of = Derived(_build)


@compiled
def _round_rows(features: Matrix, cells: Shorts, units: Floats) -> bool:
    """Return False at a value that is too large, or not a number."""
    for row in range(len(units)):
        # Magnitudes order as their bits do, and a maximum of integers vectorises.
        values, highest = row_of(features, row).values, np.int64(0)
        for j in range(len(values)):
            highest = max(highest, np.float64(values[j]).view(np.int64) & _MAGNITUDE)
        peak = np.int64(highest).view(np.float64)
        if not peak < LARGE:
            return False
        units[row] = max(peak, 1 / LARGE) / TOP
        per_unit = 1 / units[row]
        for j in range(len(values)):
            cells[row, j] = np.int32(np.rint(values[j] * per_unit))
    return True
