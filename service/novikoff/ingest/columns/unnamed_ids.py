"""Finds ids that no name gives away, by the harm that they would do.

If the rows of each value share their label, and the next value's rows have any other, then a model
can only learn those labels by heart. Under a real quantity, near values have like labels.
"""

import numpy as np

from novikoff.ingest.columns.codes import is_code_name, is_quantity_name
from novikoff.ingest.columns.ids import MOST_CATEGORIES, are_serials, are_whole
from novikoff.ingest.grid import Column, Grid, Mask, Numbers
from novikoff.learning.arrays import Floats, Integers

_MOST_COLUMNS = 50
_SAMPLE_ROWS = 5000
_LEAST_CHANGES = 8


def find_unnamed_ids(grid: Grid, features: list[int], fixed: set[int], label: int) -> int | None:
    """Of several, the ids have the most values: the others describe whom they name.

    The use of the `fixed` features is settled already.
    """
    suspects = [c for c in features[:_MOST_COLUMNS] if c not in fixed and _may_be_ids(grid, c)]
    if not suspects or len(grid.lines) <= 2 * MOST_CATEGORIES:
        return None
    labels = _numbers(grid.columns[label])
    # In a file that is sorted by its label, neighbouring rows would agree under any column.
    rows = np.random.default_rng(0).permutation(len(labels))
    found = {}
    for column in suspects:
        values = _numbers(grid.columns[column])
        if _is_ruled_out(values[rows[:_SAMPLE_ROWS]], labels[rows[:_SAMPLE_ROWS]]):
            continue
        if _give_labels_away(values[rows], labels[rows]):
            found[column] = values
    if not found:
        return None
    # Copies of a row agree under any column too.
    rows = _without_copies(grid, features, rows)
    ids = [c for c, values in found.items() if _give_labels_away(values[rows], labels[rows])]
    return max(ids, key=lambda column: len(np.unique(found[column])), default=None)


def _may_be_ids(grid: Grid, column: int) -> bool:
    cells, name = grid.columns[column], grid.names[column] if grid.names else ""
    if is_quantity_name(name) or is_code_name(name):
        return False
    if isinstance(cells, Numbers):
        start = Numbers(cells.values[:_SAMPLE_ROWS], cells.missing[:_SAMPLE_ROWS])
        return are_whole(start)
    # A category may well decide the label. Ids also keep their rows together.
    runs = 1 + np.count_nonzero(np.diff(cells.codes))
    return bool(runs <= 1.1 * len(cells.distinct)) and are_serials(name, cells)


def _numbers(cells: Column) -> Floats:
    if isinstance(cells, Numbers):
        return cells.values
    return np.where(cells.missing, np.nan, cells.codes)


def _neighbours(values: Floats, labels: Floats) -> tuple[Mask, Mask]:
    """In order of value, say whether each row has the value of the next, and another label."""
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    values, labels = values[order], labels[order]
    return values[1:] == values[:-1], labels[1:] != labels[:-1]


def _shares(values: Floats) -> Floats:
    return np.unique(values, return_counts=True)[1] / len(values)


def _chance_to_differ(labels: Floats) -> float:
    return 1 - float((_shares(labels) ** 2).sum())


def _is_ruled_out(values: Floats, labels: Floats) -> bool:
    """A sample rules out most columns, which spares sorting them."""
    if _shares(values).max() > 0.2:
        return True
    same, differs = _neighbours(values, labels)
    return bool(differs[same].sum() > 5 + same.sum() * _chance_to_differ(labels) / 2)


def _give_labels_away(values: Floats, labels: Floats) -> bool:
    same, differs = _neighbours(values, labels)
    within, between, chance = differs[same], differs[~same], _chance_to_differ(labels)
    if not len(within) > len(between) >= MOST_CATEGORIES or between.sum() < _LEAST_CHANGES:
        return False
    return bool(within.mean() <= chance / 4 and between.mean() >= 0.6 * chance)


def _without_copies(grid: Grid, features: list[int], rows: Integers) -> Integers:
    cells = np.column_stack([_numbers(grid.columns[c])[rows] for c in features[:_MOST_COLUMNS]])
    as_bytes = cells.view(f"V{cells.shape[1] * cells.itemsize}").ravel()
    return rows[np.sort(np.unique(as_bytes, return_index=True)[1])]
