"""Phrases that several readers' messages share."""

from collections.abc import Sequence

from novikoff.errors import InvalidError, quoted


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(values: Sequence[object], most: int = 10) -> str:
    """
    >>> listed(["a", 2, "c", "d"], most=2)
    '"a", 2 and 2 more'
    """
    shown = ", ".join(quoted(value) for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def cell_fault(
    row: int, column: int | str, what: str, advice: str = "Give a finite number."
) -> InvalidError:
    """An error in one cell of a request's `features`."""
    detail = f"Row {row}, column {quoted(column)} of features is {what}. {advice}"
    return InvalidError(detail, row=row, column=column)
