"""Make a file of rows, with the options by which each column is read as its type says."""

import io
import warnings
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any

import arff
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray
from scipy.sparse import csr_array

from novikoff.errors import quoted
from novikoff.ingest.cell_text import bare, is_number
from novikoff.ingest.columns.ids import is_id_name
from novikoff.ingest.columns.mixed_cells import is_numeric
from novikoff.ingest.columns.roles import ColumnRole, role_of_words
from novikoff.ingest.gaps import USUAL_GAPS
from novikoff.ingest.options import COLUMN_LISTS, SPECIAL_COLUMNS
from novikoff.limits import MIB, Limits
from novikoff.sdk.failures import RefusedError
from novikoff.sdk.files import Sendable
from novikoff.sdk.rows import Rows, as_column, as_table, is_numeric_array

Options = dict[str, Any]

# The list goes into a URL. Later columns of numbers are judged by their cells, as a file's are.
_MOST_KEPT = 1000
_MOST_PACKING = Limits.expansion // 2
_MOST_IN_MEMORY = 128 * MIB
_NAMING_ONE = ("label_column", *SPECIAL_COLUMNS)


def to_predict(rows: Rows, options: Options) -> Sendable:
    if isinstance(rows, csr_array):
        return _npz(options, **_parts(rows))
    if is_numeric_array(rows):
        return _npz({"missing": "mean"} | options, X=rows)
    return _parquet(as_table(rows), options)


def to_train(rows: Rows, options: Options, **beside: Any) -> Sendable:
    """`beside` may have a `label`, a `weight` and a `group` for each row."""
    beside = {use: values for use, values in beside.items() if values is not None}
    for use, values in beside.items():
        if np.shape(values) != (rows.shape[0],):
            raise RefusedError(
                f"There are {rows.shape[0]:,} rows, but their {use}s have the shape "
                f"{np.shape(values)}. Give one for each row."
            )
    if isinstance(rows, csr_array):
        return _sparse_dataset(rows, options, **beside)
    table, options = as_table(rows), dict(options)
    for use, values in beside.items():
        name = str(options.get(f"{use}_column") or getattr(values, "name", None) or use).strip()
        if use == "label":
            table = _without_copy(table, name, values)
        while name.casefold() in (one.strip().casefold() for one in table.column_names):
            name += "_"
        table, options[f"{use}_column"] = table.append_column(name, as_column(values)), name
    if options.get("like"):  # The earlier dataset says what kind each column is.
        return _parquet(table, options)
    if "label" in beside:
        options.setdefault("merge_labels", False)
    return _parquet(table, _with_kinds(table, options))


def _without_copy(table: pa.Table, name: str, labels: Any) -> pa.Table:
    """Labels that were taken from the frame, and left in it too, would give the answer away."""
    for at in table.schema.get_all_field_indices(name):
        if table.column(at).to_pylist() == as_column(labels).to_pylist():
            return table.remove_column(at)
    return table


def _with_kinds(table: pa.Table, options: Options) -> Options:
    """The caller's own options come first. Of a text, the server judges what kind it is."""
    names = table.column_names
    # A name may hold a comma, so a column goes by its position, unless that is a name too.
    known = set(names)
    keys = {name: name if str(at) in known else str(at) for at, name in enumerate(names)}
    lists = {option: _listed(options.get(option)) for option in COLUMN_LISTS}
    named = [one for given in lists.values() for one in given]
    named += [str(options[option]) for option in _NAMING_ONE if options.get(option)]
    taken, kept, categorical = {name.strip().casefold() for name in named}, [], []
    for name, column in zip(names, table.columns, strict=True):
        kind = column.type
        if name == options.get("label_column"):
            if _is_text(kind.value_type if pa.types.is_dictionary(kind) else kind):
                categorical.append(name)
        elif {keys[name], name.strip().casefold()} & taken:
            continue
        elif pa.types.is_dictionary(kind) or (_is_text(kind) and _are_codes(name, column)):
            categorical.append(name)
        elif (pa.types.is_floating(kind) or pa.types.is_integer(kind)) and not is_id_name(name):
            kept.append(name)
    if any(map(_has_category_like_a_gap, table.columns)):
        options = {"missing_values": ""} | options
    lists["keep"] += kept[:_MOST_KEPT]
    lists["categorical"] += categorical
    return options | {
        option: ",".join(keys.get(name, name) for name in given) or None
        for option, given in lists.items()
    }


def _has_category_like_a_gap(column: pa.ChunkedArray) -> bool:
    """A frame has its own nulls, so a category that is called NA is a real one."""
    names = column.unique().to_pylist() if pa.types.is_dictionary(column.type) else []
    return any(isinstance(name, str) and name and bare(name) in USUAL_GAPS for name in names)


def _listed(names: Any) -> list[str]:
    return names.split(",") if isinstance(names, str) else list(map(str, names or ()))


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _are_codes(name: str, column: pa.ChunkedArray) -> bool:
    """Say whether texts that the server would read as quantities repeat as categories do."""
    values, rows = (part.to_pylist() for part in pc.value_counts(column.drop_null()).flatten())
    counts = {bare(v): n for v, n in zip(values, rows, strict=True) if bare(v) not in USUAL_GAPS}
    words = {cell: count for cell, count in counts.items() if not is_number(cell)}
    if is_id_name(name) or not is_numeric(counts, words):
        return False
    if role_of_words(counts, []) is ColumnRole.CATEGORIES:
        return True
    warnings.warn(
        f"Column {quoted(name)} is text, but holds numbers that seldom repeat, so it is read as a "
        "file's column would be. Give it a numeric or a categorical dtype to settle that.",
        stacklevel=2,
    )
    return False


def _sparse_dataset(
    rows: csr_array, options: Options, label: Any = None, weight: Any = None, group: Any = None
) -> Sendable:
    if label is None or group is not None:
        raise RefusedError("Sparse rows need their labels beside them, and can have no groups.")
    if np.isnan(rows.data).any():
        raise RefusedError("Sparse rows can have no gaps, and these hold NaN. Give them dense.")
    labels = np.array(np.asarray(label).tolist())
    options = {"merge_labels": False} | options
    if weight is None:
        return _npz(options, y=labels, **_parts(rows))
    return _arff(rows, labels, np.asarray(weight, float), options)


def _arff(rows: csr_array, labels: NDArray[Any], weights: NDArray[Any], given: Options) -> Sendable:
    """Of the sparse formats, only this one has weights."""
    width, file = rows.shape[1], io.BytesIO()
    file.write(b"@relation rows\n")
    file.writelines(b"@attribute x%d numeric\n" % at for at in range(width))
    file.write(b"@attribute label string\n@data\n")
    for row, (label, weight) in enumerate(zip(labels.tolist(), weights.tolist(), strict=True)):
        own = slice(*rows.indptr[row : row + 2])
        cells = zip(rows.indices[own].tolist(), rows.data[own].tolist(), strict=True)
        written = "".join(f"{at} {value!r}," for at, value in cells)
        file.write(f"{{{written}{width} {arff.encode_string(str(label))}}},{{{weight}}}\n".encode())
    file.seek(0)
    return Sendable(file, "rows.arff", given)


def _parts(rows: csr_array) -> dict[str, Any]:
    return {"data": rows.data, "indices": rows.indices, "indptr": rows.indptr, "shape": rows.shape}


def _npz(options: Options, **arrays: Any) -> Sendable:
    np.savez(file := io.BytesIO(), **arrays)
    file.seek(0)
    return Sendable(file, "rows.npz", options)


def _parquet(table: pa.Table, options: Options) -> Sendable:
    return Sendable(parquet_file(table, store_schema=False), "rows.parquet", options)


def parquet_file(table: pa.Table, **how: Any) -> IO[bytes]:
    """Close it after use, since a large one is on the disk."""
    file = TemporaryFile() if table.nbytes > _MOST_IN_MEMORY else io.BytesIO()  # noqa: SIM115
    write = partial(pq.write_table, table, file, write_statistics=False, **how)
    write()
    # A server refuses a small file that stands for a great deal, so such rows go as they are.
    if max(table.nbytes, table.num_rows * table.num_columns) > _MOST_PACKING * file.tell():
        file.truncate(file.seek(0))
        write(use_dictionary=False, compression="none")
    file.seek(0)
    return file
