"""Ask early for the sparse rows to come. No arithmetic changes.

In a shuffled order the CPU cannot guess them. Asking for their weights too costs what it saves.
"""

from novikoff.learning.arrays import Integers
from novikoff.learning.compiled import inlined
from novikoff.learning.fast import lanes
from novikoff.learning.matrix import Matrix

CACHED_VALUES = 100_000
ROWS_AHEAD = 8


@inlined
def look_ahead(matrix: Matrix, sequence: Integers, visit: int) -> None:
    if matrix.dense or len(matrix.values) <= CACHED_VALUES or visit + ROWS_AHEAD >= len(sequence):
        return
    row = sequence[visit + ROWS_AHEAD]
    start, end = matrix.starts[row], matrix.starts[row + 1]
    lanes.prefetch(matrix.values, start, end - start)
    lanes.prefetch(matrix.columns, start, end - start)
