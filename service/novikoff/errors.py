"""Faults that a caller can mend. Each message names the cause, the place and the way out."""

import json
import math
from collections.abc import Sequence
from typing import Any


class NovikoffError(Exception):
    """`facts` repeat parts of the message for programs, such as `line` or `labels`."""

    def __init__(self, detail: str, **facts: Any) -> None:
        super().__init__(detail)
        self.detail = detail
        self.facts = facts


class MalformedError(NovikoffError):
    """The request cannot be parsed at all."""


class InvalidError(NovikoffError):
    """The request was understood, but its content cannot be used."""


class NotFoundError(NovikoffError):
    pass


class ConflictError(NovikoffError):
    """The request does not fit the present state of what it names."""


class TooLargeError(NovikoffError):
    pass


class BusyError(NovikoffError):
    """A limit on work in hand is reached. The same request will do later."""


class SetupError(NovikoffError):
    """The settings or the database keep a process from starting."""


def quoted(value: object, length: int = 60) -> str:
    """Show a user's value in a message, cut to a readable length.

    >>> quoted("a\\tb"), quoted("x" * 100, 5), quoted(True)
    ('"a\\\\tb"', '"xxxxx…"', 'true')
    """
    if isinstance(value, str) and len(value) > length:
        value = value[:length] + "…"
    return json.dumps(value, ensure_ascii=False, default=str)


def joined(items: list[str], most: int = 20) -> str:
    """Join items for a sentence.

    >>> joined(["a"]), joined(["a", "b", "c"]), joined(["a", "b", "c"], most=1)
    ('a', 'a, b and c', 'a and 2 more')
    """
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Round down, so that 100% means every row.

    >>> percent(0.99999), percent(0.5)
    ('99.9%', '50.0%')
    """
    return f"{math.floor(share * 1000 + 1e-9) / 10:.1f}%"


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
