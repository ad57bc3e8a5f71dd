"""Columns from formats whose values have types."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novikoff.ingest.cell_text import unambiguous_text
from novikoff.ingest.grid import EXACT_INTEGERS, Column, Numbers, Texts


def value_text(value: object, decimal: str = ".") -> str:
    if isinstance(value, float):
        return unambiguous_text(value, decimal)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)


def column_of_values(values: Sequence[Any]) -> Column:
    """None is a missing cell."""
    kinds = set(map(type, values)) - {type(None)}
    exact = int not in kinds or all(abs(v) < EXACT_INTEGERS for v in values if type(v) is int)
    if kinds <= {int, float} and exact:
        missing = np.fromiter((value is None for value in values), np.bool_, len(values))
        return Numbers(np.array(values, np.float64), missing)
    places: dict[str, int] = {}
    texts = values if kinds == {str} and None not in values else map(value_text, values)
    codes = np.array([places.setdefault(text, len(places)) for text in texts], np.int64)
    return Texts.of(list(places), codes, kinds == {bool})


def column_of_array(values: NDArray[Any]) -> Column:
    if values.dtype.kind in "fiu":
        # Widening can meet a signalling NaN, and narrowing can overflow. Both are refused later.
        with np.errstate(all="ignore"):
            numbers = values.astype(np.float64, copy=False)
        if values.dtype.kind == "f" or (np.abs(numbers) < EXACT_INTEGERS).all():
            return Numbers(numbers, np.zeros(len(values), np.bool_))
    return column_of_values((values.astype(str) if values.dtype.kind == "M" else values).tolist())
