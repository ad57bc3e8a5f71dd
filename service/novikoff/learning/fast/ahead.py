"""Ask early for the sparse rows to come, and for the weights they meet. No arithmetic changes.

Wide weights do not fit the nearer caches, and the CPU cannot guess which of them a row needs.
"""

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import inlined
from novikoff.learning.fast import lanes
from novikoff.learning.matrix import Matrix, row_of

CACHED_WEIGHTS = 100_000
# A row's columns must have arrived before its weights can be asked for.
ROWS_AHEAD, WEIGHTS_AHEAD = 8, 2


@inlined
def look_ahead(matrix: Matrix, vector: Floats, sequence: Integers, visit: int) -> None:
    if matrix.dense or len(vector) <= CACHED_WEIGHTS or visit + ROWS_AHEAD >= len(sequence):
        return
    row = sequence[visit + ROWS_AHEAD]
    start, end = matrix.starts[row], matrix.starts[row + 1]
    lanes.prefetch(matrix.values, start, end - start)
    lanes.prefetch(matrix.columns, start, end - start)
    row = sequence[visit + WEIGHTS_AHEAD]
    for column in row_of(matrix, row).columns:
        lanes.prefetch(vector, column, 1)
