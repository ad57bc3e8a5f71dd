"""Ask early for the rows to come. No arithmetic changes.

In a shuffled order the CPU cannot guess them. Asking for a sparse row's weights too costs what it
saves.
"""

from novikoff.learning.arrays import Integers
from novikoff.learning.compiled import inlined
from novikoff.learning.fast import lanes
from novikoff.learning.matrix import Matrix, row_of

CACHED_VALUES = 100_000
ROWS_AHEAD = 8
# The CPU follows a longer row by itself, and it would push the row in hand out of the cache.
_MOST_VALUES = 256


@inlined
def look_ahead(matrix: Matrix, sequence: Integers, visit: int) -> None:
    if len(matrix.values) > CACHED_VALUES and visit + 2 * ROWS_AHEAD < len(sequence):
        lanes.prefetch(matrix.starts, sequence[visit + 2 * ROWS_AHEAD], 1)
        fetch_row(matrix, sequence[visit + ROWS_AHEAD])


@inlined
def fetch_row(matrix: Matrix, row: int) -> None:
    values, columns, dense = row_of(matrix, row)
    count = min(len(values), _MOST_VALUES)
    # A row may start late in a line, and so end in one more.
    lanes.prefetch(values, 0, count + lanes.LINE_BYTES // 8 - 1)
    if not dense:
        lanes.prefetch(columns, 0, count)
