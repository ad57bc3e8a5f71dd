"""The cells of a view: a dataset's features, with some of its optional columns."""

from collections.abc import Callable, Sequence

import numpy as np

from novikoff.datasets.tables import Dataset
from novikoff.ingest.categories import CategoryCodes
from novikoff.ingest.date_text import read_dates
from novikoff.ingest.optional import UsedColumn, Written
from novikoff.ingest.table import Table
from novikoff.learning.arrays import Floats
from novikoff.learning.cells import Cells, Texts, parts_of, with_texts


def view_cells(
    view: Dataset, features: Cells, read: Callable[[UsedColumn], Floats | Texts]
) -> Cells:
    numbers, texts = parts_of(features)
    cells, texts = np.zeros((numbers.shape[0], view.n_features)), dict(texts)
    cells[:, : numbers.shape[1]] = numbers
    for used in view.used_columns:
        at, values = used["column"], read(used)
        texts.pop(at, None)
        if used["kind"] == "text":
            cells[:, at], texts[at] = 0, values.astype(object, copy=False)
        else:
            cells[:, at] = values
    return with_texts(cells, dict(sorted(texts.items())))


def column_cells(view: Dataset, used: UsedColumn, written: Written) -> Floats | Texts:
    """Read a column as the kind that the view takes it for."""
    if used["kind"] == "text":
        return written.texts()
    known = view.categories.get(str(used["column"]))
    if known is not None and written.values == [*known, ""]:
        return written.category_cells()
    written = written.compacted()
    if known is None:
        return read_dates(written.values, used["date_style"])[written.codes]
    return _codes(known, written.values)[written.codes]


def feature_as_written(view: Dataset, used: UsedColumn, features: Cells) -> Written:
    known = view.plain.categories.get(str(used["column"]))
    return Written.of_feature(features, used["column"], known)


def table_cells(view: Dataset, table: Table) -> Cells:
    """Give the cells of a view on a dataset that is not stored."""
    stored = {one.column["name"]: one.cells for one in table.optional}

    def read(used: UsedColumn) -> Floats | Texts:
        if used["column"] < view.plain.n_features:
            return column_cells(view, used, feature_as_written(view, used, table.cells))
        return column_cells(view, used, stored.get(used["name"]) or Written.missing(view.n_rows))

    return view_cells(view, table.cells, read) if view.used_columns else table.cells


def _codes(known: list[str], values: Sequence[str]) -> Floats:
    return np.array(list(map(CategoryCodes(known).code, values)), np.float64)
