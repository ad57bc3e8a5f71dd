"""Refuses data that is past the limits, as soon as its size is known."""

from novikoff.errors import TooLargeError
from novikoff.limits import Limits

# Each column of a table is judged on its own, which takes about 40 µs and 1 kB.
MOST_COLUMNS = 500_000


def check_table(rows: int, columns: int, limits: Limits) -> None:
    """`columns` includes the label."""
    check_size(0, columns - 1, limits)
    if columns > MOST_COLUMNS:
        raise TooLargeError(
            f"The table has {columns:,} columns and the limit is {MOST_COLUMNS:,}. Send wider "
            "data in a sparse format, such as LIBSVM.",
            limit=MOST_COLUMNS,
        )
    check_size(rows * max(columns - 1, 1), 0, limits)


def check_size(cells: int, features: int, limits: Limits) -> None:
    if features > limits.features:
        raise TooLargeError(
            f"The data has {features:,} features and the limit is {limits.features:,}. "
            "Send fewer, or raise NOVIKOFF_MAX_FEATURES.",
            limit=limits.features,
        )
    if cells > limits.cells:
        raise TooLargeError(
            f"The data has more than {limits.cells:,} cells, which is the limit. "
            "Send fewer rows or columns, or raise NOVIKOFF_MAX_CELLS.",
            limit=limits.cells,
        )


def check_unpacked(size: int, limits: Limits) -> None:
    if size > limits.body_bytes:
        raise TooLargeError(
            f"The file unpacks to more than {limits.body_bytes:,} bytes, which is the limit. "
            "Send a smaller file, or raise NOVIKOFF_MAX_BODY_BYTES.",
            limit=limits.body_bytes,
        )
