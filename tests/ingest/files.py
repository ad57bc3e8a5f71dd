"""One clean table, and short ways to read files made in a test."""

import io

import pytest
from scipy.sparse import issparse

from novikoff.errors import InvalidError
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.reading import read_file, read_file_rows
from novikoff.ingest.table import Columns
from novikoff.learning.cells import parts_of
from novikoff.limits import Limits

CLEAN = "a,b,label\n1.5,-2,yes\n1234.5,0,no\n0.25,7,yes\n"
CELLS = [[1.5, -2], [1234.5, 0], [0.25, 7]]
LABELS = ["yes", "no", "yes"]
LIMITS = Limits()


def as_file(content):
    return io.BytesIO(content.encode() if isinstance(content, str) else content)


def read(content, limits=LIMITS, **options):
    return read_file(as_file(content), None, ReadOptions(**options), limits)


def refusal(content, error=InvalidError, **options):
    with pytest.raises(error) as caught:
        read(content, **options)
    return caught.value


def columns_of(table, keeps_extra):
    return Columns(
        table.cells.shape[1],
        table.feature_names,
        table.categories,
        tuple(parts_of(table.cells)[1]),
        sparse=issparse(table.cells),
        takes_missing=table.detected.get("missing_cells", 0) > 0,
        detected=table.detected,
        keeps_extra=keeps_extra,
    )


def rows_for(table, content, keeps_extra=False, **options):
    columns = columns_of(table, keeps_extra)
    return read_file_rows(as_file(content), None, ReadOptions(**options), columns, LIMITS)


def listed(cells):
    """Missing cells are None, since NaN equals nothing."""
    dense = cells.toarray() if issparse(cells) else cells
    return [[None if cell != cell else cell for cell in row] for row in dense.tolist()]


def labels_of(table):
    return [table.labels[code] for code in table.label_codes]


def assert_clean(table, names=("a", "b")):
    assert listed(table.cells) == CELLS
    assert labels_of(table) == LABELS
    assert table.feature_names == (names and list(names))
    assert table.categories == {}
