"""NumPy archives: a matrix of features and a vector of labels. Nothing is ever unpickled."""

import math
import sys
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from scipy.sparse import csr_array

from novikoff.errors import InvalidError, counted, listed, quoted
from novikoff.ingest.bodies.npy import HEADER_FAULTS, read_header
from novikoff.ingest.columns.typed import column_of_array, value_text
from novikoff.ingest.compression import ZIP_FAULTS, ZIP_MAGIC, damaged, open_zip
from novikoff.ingest.file_format import BinaryFormat, ReadContext
from novikoff.ingest.grid import Grid, SparseGrid
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.sizes import check_size

_FEATURES = ("x", "features", "data", "x_train")
_LABELS = ("y", "labels", "label", "target", "class", "y_train")
_CSR = {"data", "indices", "indptr", "shape"}

Shapes = dict[str, tuple[int, ...]]


def read_npz(file: IO[bytes], context: ReadContext) -> Grid | SparseGrid:
    archive = open_zip(file, context.limits, "npz")
    try:
        members = [name for name in archive.namelist() if name.endswith(".npy")]
        shapes = {name.removesuffix(".npy"): _shape(archive, name, context) for name in members}
        read = _sparse if shapes.keys() >= _CSR else _dense
        return read(archive, shapes, context)
    except (*ZIP_FAULTS, *HEADER_FAULTS) as error:
        raise damaged("npz", error) from None


def _shape(archive: ZipFile, member: str, context: ReadContext) -> tuple[int, ...]:
    with archive.open(member) as part:
        shape, _, dtype = read_header(part)
    # NumPy allots what the header claims before it reads any of it.
    claimed = math.prod(shape) * max(dtype.itemsize, 1)
    if not dtype.hasobject and claimed > archive.getinfo(member).file_size:
        raise ValueError(f"{member} is shorter than its header says")
    if dtype.kind not in "biufUSM":
        raise InvalidError(
            f"The array {quoted(member)} holds pickled objects, records or complex numbers, which "
            "are not read. Save it as numbers or as strings, such as labels.astype(str)."
        )
    if dtype.kind in "US":  # Every string takes the room of the longest.
        context.expansion.check_held(claimed)
    return shape


def _array(archive: ZipFile, name: str) -> NDArray[Any]:
    with archive.open(f"{name}.npy") as part:
        array: NDArray[Any] = npy.read_array(part, allow_pickle=False)
    if array.dtype.kind == "U":
        # NumPy would make of such a number a str that breaks wherever it is used.
        points = np.frombuffer(array.tobytes(), array.dtype.str[0] + "u4")
        if points.max(initial=0) > sys.maxunicode:
            raise ValueError(f"{name} holds a character that Unicode does not have")
    return array


def _pick(names: list[str], usual: tuple[str, ...]) -> str | None:
    called = [name for wanted in usual for name in names if name.casefold() == wanted]
    return called[0] if called else names[0] if len(names) == 1 else None


def _labels_name(shapes: Shapes, options: ReadOptions, taken: set[str]) -> str | None:
    if options.label_column in shapes:
        return options.label_column
    vectors = [n for n, shape in shapes.items() if shape[1:] in ((), (1,)) and shape]
    return _pick([name for name in vectors if name not in taken], _LABELS)


def _labels(archive: ZipFile, name: str, shape: tuple[int, ...], rows: int) -> NDArray[Any]:
    if shape not in ((rows,), (rows, 1)):
        raise InvalidError(
            f"The array {quoted(name)} has the shape {shape}, but the features have "
            f"{counted(rows, 'row')}. Give one label for each row."
        )
    return _array(archive, name).ravel()


def _unclear(shapes: Shapes) -> InvalidError:
    return InvalidError(
        f"The archive holds {listed([f'{name} {shape}' for name, shape in shapes.items()])}. Save "
        "a matrix with rows and a vector of its labels: numpy.savez(file, X=features, y=labels)."
    )


def _dense(archive: ZipFile, shapes: Shapes, context: ReadContext) -> Grid:
    options = context.options
    matrices = [n for n, shape in shapes.items() if len(shape) == 2 and n.casefold() not in _LABELS]
    matrix_name = _pick(matrices, _FEATURES)
    if matrix_name is None or 0 in shapes[matrix_name]:
        raise _unclear(shapes)
    rows, width = shapes[matrix_name]
    context.expansion.check_table(rows, width)
    matrix = _array(archive, matrix_name)
    if matrix.dtype.kind == "b":
        matrix = matrix.astype(np.uint8)
    columns = [column_of_array(column) for column in matrix.T]
    names = None
    if shapes.get("feature_names") == (width,):
        names = [value_text(name) for name in _array(archive, "feature_names").tolist()]
    taken = {matrix_name, "feature_names"}
    labels_name = _labels_name(shapes, options, taken)
    if labels_name is None and shapes.keys() - taken:
        raise _unclear(shapes)
    if labels_name is not None:
        columns.append(column_of_array(_labels(archive, labels_name, shapes[labels_name], rows)))
        names = names and [*names, labels_name]
    label = None if labels_name is None else width
    grid = Grid(columns, names, np.arange(1, rows + 1), "Row", label=label)
    grid.detected["arrays"] = [matrix_name, labels_name] if labels_name else [matrix_name]
    if unused := sorted(shapes.keys() - taken - {labels_name}):
        grid.warnings.append(f"The arrays {listed(unused)} are left out.")
    return grid


def _sparse(archive: ZipFile, shapes: Shapes, context: ReadContext) -> SparseGrid:
    """The arrays of scipy.sparse.save_npz, with the labels beside them."""
    options = context.options
    options.refuse_columns("a sparse matrix")
    if "format" in shapes and value_text(_array(archive, "format").item()) != "csr":
        raise InvalidError("The sparse matrix is not in CSR form. Save matrix.tocsr().")
    context.expansion.check_cells(max(math.prod(shapes[name]) for name in _CSR))
    rows, width = map(int, _array(archive, "shape"))
    if rows < 1:
        raise _unclear(shapes)
    check_size(max(math.prod(shapes["data"]), rows), width, context.limits)
    context.expansion.check_cells(rows)
    values, indices, starts = (_array(archive, name) for name in ("data", "indices", "indptr"))
    cells = csr_array((values.astype(np.float64), indices, starts), (rows, width))
    cells.check_format(full_check=True)
    if (np.diff(cells.indptr) < 0).any():
        raise ValueError("indptr falls")
    name = _labels_name(shapes, options, _CSR)
    labels = np.full(rows, "") if name is None else _labels(archive, name, shapes[name], rows)
    grid = Grid([column_of_array(labels)], [name or "y"], np.arange(1, rows + 1), "Row")
    return SparseGrid(cells, None, grid).checked()


FORMAT = BinaryFormat(read_npz, ZIP_MAGIC, "*.npy")
