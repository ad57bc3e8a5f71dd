"""Notice rows to predict that hold unknown categories or gaps."""

import numpy as np

from novikoff.errors import InvalidError, counted, listed, quoted
from novikoff.ingest.categories import UNSEEN
from novikoff.ingest.table import Columns
from novikoff.learning.cells import Cells, parts_of
from novikoff.predicting.model import Model

_MOST_COLUMNS = 1000


def check_rows(model: Model, given: Cells, strict: bool) -> list[str]:
    """Give a warning for each column that has any. With `strict`, refuse the rows instead."""
    columns = model.columns
    if columns.sparse or not (columns.coded or columns.optional or columns.takes_missing):
        return []
    cells, texts = parts_of(given)
    gaps, coded = np.isnan(cells), list(columns.categories)
    for at in columns.optional:
        if at in texts:
            gaps[:, at] = texts[at] == ""
    odd = gaps
    if coded:
        odd = gaps.copy()
        odd[:, coded] |= cells[:, coded] == UNSEEN
    if not np.count_nonzero(odd):
        return []
    found = np.flatnonzero(odd.any(axis=0)).tolist()
    warnings = [
        _warning(columns, column, int(odd[:, column].sum()), int(gaps[:, column].sum()))
        for column in found[:_MOST_COLUMNS]
    ]
    if more := len(found[_MOST_COLUMNS:]):
        warnings.append(f"Unknown categories or gaps are also in {counted(more, 'more column')}.")
    if strict:
        rows = np.flatnonzero(odd.any(axis=1))
        row, column = divmod(int(odd.argmax()), columns.count)
        raise InvalidError(
            f"strict: unknown categories or gaps are in {counted(len(rows), 'row')}, first in row "
            f"{row}. {' '.join(warnings[:10])} Correct those rows, or leave out strict.",
            row=row,
            column=columns.key(column),
            rows=rows[:100].tolist(),
        )
    return warnings


def _warning(columns: Columns, column: int, odd: int, gaps: int) -> str:
    faults = [f"an unknown category in {counted(odd - gaps, 'row')}"] if odd > gaps else []
    gap = "a missing cell, or one that is not clearly a date," if column in columns.dates else None
    faults += [f"{gap or 'a missing cell'} in {counted(gaps, 'row')}"] if gaps else []
    known = f" The run knows {listed(columns.categories[column], 5)}." if odd > gaps else ""
    return f"Column {quoted(columns.name(column))} has {' and '.join(faults)}.{known}"
