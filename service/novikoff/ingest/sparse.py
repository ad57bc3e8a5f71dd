"""What the readers of sparse files share."""

import numpy as np
from scipy.sparse import csr_array

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.grid import Grid, SparseGrid
from novikoff.ingest.options import ReadOptions


def column_options(options: ReadOptions) -> list[str]:
    """Those of the options that choose columns which are set."""
    names = ("label_column", "label_index", "drop", "keep", "categorical")
    return [name for name in names if getattr(options, name) not in (None, [])]


def refuse_column_options(options: ReadOptions, kind: str) -> None:
    given = column_options(options)
    if given and (given != ["label_index"] or options.label_index != 0):
        raise InvalidError(
            f"{given[0]} does not apply to {kind}, which has its own labels and only numbers as "
            "features. Leave it out.",
            field=given[0],
        )


def checked_sparse(
    cells: csr_array, names: list[str] | None, labels: Grid, base: int = 0
) -> SparseGrid:
    """Sort each row's indices, and refuse a repeated index or a value that is not finite."""

    def fault(stored: int, complaint: str) -> InvalidError:
        line = int(labels.lines[np.searchsorted(cells.indptr, stored, "right") - 1])
        index = int(cells.indices[stored])
        column = names[index] if names else index + base
        return InvalidError(
            f"{labels.unit} {line}, feature {quoted(column)} {complaint}", line=line, column=column
        )

    cells.sort_indices()
    if not cells.has_canonical_format:
        repeats = np.flatnonzero(np.diff(cells.indices) == 0) + 1
        raise fault(np.setdiff1d(repeats, cells.indptr)[0], "is given twice. Give it once.")
    if not (finite := np.isfinite(cells.data)).all():
        raise fault(int(finite.argmin()), "is NaN or infinite. Give a finite number.")
    cells.eliminate_zeros()
    return SparseGrid(cells, names, labels)
