"""Take rows in whatever form Python has them: frames, arrays, sparse matrices or lists."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from novikoff.ingest.columns.typed import value_text
from novikoff.sdk.failures import RefusedError

Rows: TypeAlias = pa.Table | NDArray[Any] | sparse.csr_array
"""Only a table's columns have names."""


def as_rows(data: Any) -> Rows:
    """Some of the wording here is what scikit-learn's checks ask for."""
    rows = _converted(data)
    if not rows.shape:
        raise RefusedError(
            f"The rows are a {type(data).__name__}. Give a frame, an array, a sparse matrix or a "
            "list of rows."
        )
    if len(rows.shape) != 2:
        raise RefusedError(
            f"The rows have the shape {rows.shape}, and must have two dimensions. Reshape your "
            "data, so that one row is [[3, 4]] and one column is [[3], [4]]."
        )
    for count, noun in zip(rows.shape, ("sample", "feature"), strict=True):
        if count == 0:
            raise RefusedError(
                f"Found 0 {noun}(s) (shape={rows.shape}) while a minimum of 1 is required."
            )
    if not isinstance(rows, pa.Table) and rows.dtype.kind == "c":
        raise RefusedError("Complex data not supported. Give real numbers.")
    if sparse.issparse(rows):
        rows = sparse.csr_array(rows, dtype=np.float64, copy=True)
        rows.sum_duplicates()
    return rows


def is_numeric_array(rows: Rows) -> bool:
    return isinstance(rows, np.ndarray) and rows.dtype.kind in "biuf"


def plain_names(count: int) -> list[str]:
    return [f"x{at}" for at in range(count)]


def as_table(rows: pa.Table | NDArray[Any], names: Sequence[str] | None = None) -> pa.Table:
    if isinstance(rows, pa.Table):
        return rows if names is None else rows.rename_columns(list(names))
    columns = [as_column(column) for column in rows.T]
    return pa.table(columns, names=list(names or plain_names(len(columns))))


def as_column(values: Any) -> pa.ChunkedArray:
    """Give numbers, booleans, texts, categories or dates, in which a gap is null."""
    try:
        is_arrow = isinstance(values, pa.ChunkedArray)
        column = pa.chunked_array(values if is_arrow else pa.array(values, from_pandas=True))
    except (pa.ArrowException, TypeError, OverflowError):
        # Arrow takes neither cells of several types, nor numbers that are sparse or byte-swapped.
        are_numbers = hasattr(values, "dtype") and values.dtype.kind in "biuf"
        return as_column(np.asarray(values, np.float64)) if are_numbers else _as_texts(values)
    kind, types = column.type, pa.types
    inner = kind.value_type if types.is_dictionary(kind) else kind
    if types.is_nested(inner) or isinstance(inner, pa.BaseExtensionType):
        texts = _as_texts(values.to_pylist() if is_arrow else values)
        return texts.dictionary_encode() if types.is_dictionary(kind) else texts
    if types.is_duration(kind):
        return pc.divide(column, pa.scalar(1, pa.duration("s")))
    if types.is_floating(kind) or types.is_decimal(kind):
        column = column.cast(pa.float64())
        return pc.if_else(pc.is_nan(column), None, column)
    return column.cast(pa.large_string()) if types.is_string_view(kind) else column


def _converted(data: Any) -> Any:
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        if not any(isinstance(name, str) for name in data.columns):
            names = plain_names(data.shape[1])
            if all(isinstance(one, np.dtype) and one.kind in "iuf" for one in data.dtypes):
                return data.to_numpy()
        else:
            names = list(map(str, data.columns))
        return pa.table([as_column(column) for _, column in data.items()], names=names)
    if hasattr(type(data), "columns") and hasattr(data, "__arrow_c_stream__"):
        table = data.to_arrow() if hasattr(data, "to_arrow") else pa.table(data)
        return pa.table(list(map(as_column, table.columns)), names=table.column_names)
    if isinstance(data, list) and data and isinstance(data[0], Mapping):
        names = list(dict.fromkeys(name for row in data for name in row))
        columns = [as_column([row.get(name) for row in data]) for name in names]
        return pa.table(columns, names=list(map(str, names)))
    if sparse.issparse(data):
        return data
    if np.ma.is_masked(data):
        return np.where(data.mask, None, data.data)
    array = np.asarray(data)
    # NumPy would make text of the numbers that stand beside a text.
    return np.asarray(data, object) if array.dtype.kind == "U" else array


def _as_texts(values: Any) -> pa.ChunkedArray:
    if any(isinstance(value, complex) for value in values):
        raise RefusedError("Complex data not supported. Give real numbers.")
    return pa.chunked_array([[None if is_gap(v) else value_text(v) for v in values]], pa.string())


def is_gap(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return True
    return value is None or (isinstance(value, float | np.floating) and bool(np.isnan(value)))
