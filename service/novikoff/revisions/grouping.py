"""Keep a patient's rows in one group when two tables are joined.

An upload judges a column of ids by its own rows, so the groups of one table may be the ids or the
categories of the other.
"""

from dataclasses import replace

import numpy as np

from novikoff.ingest.columns.ids import choose_group
from novikoff.ingest.columns.special import group_numbers, largest_groups
from novikoff.ingest.columns.typed import column_of_values
from novikoff.ingest.grid import Grid
from novikoff.ingest.table import Table
from novikoff.learning.cells import Texts, parts_of
from novikoff.revisions.optional import without_features


def grouped_alike(table: Table, more: Table) -> tuple[Table, Table]:
    name = table.detected.get("group_column") or more.detected.get("group_column")
    name = name or _ids_that_come_to_repeat(table, more)
    if name is None:
        return table, more
    if name not in (table.feature_names or ()):
        more = _without_category(more, name)
    table, more = _grouped_by_ids(table, name), _grouped_by_ids(more, name)
    return replace(table, detected=table.detected | {"group_column": name}), more


def _ids_that_come_to_repeat(table: Table, more: Table) -> str | None:
    """If a table's ids repeat and are not its groups, then its owner has said so."""
    name = table.detected.get("id_column")
    if name is None or name != more.detected.get("id_column"):
        return None
    if table.ids is None or more.ids is None or _repeat(name, table.ids) or _repeat(name, more.ids):
        return None
    return name if _repeat(name, np.concatenate([table.ids, more.ids])) else None


def _repeat(name: str, ids: Texts) -> bool:
    grid = Grid([column_of_values(ids.tolist())], [name], np.arange(len(ids)))
    return choose_group(grid, [0]) is not None


def _grouped_by_ids(table: Table, name: str) -> Table:
    if table.groups is not None or table.ids is None or table.detected.get("id_column") != name:
        return table
    return _grouped_by(table, table.ids)


def _without_category(table: Table, name: str) -> Table:
    """Make the groups of a column of categories."""
    names = table.feature_names or []
    if table.groups is not None or name not in names or names.index(name) not in table.categories:
        return table
    column, numbers = names.index(name), parts_of(table.cells)[0]
    spellings = np.array([*table.categories[column], ""], object)
    ids = spellings[np.nan_to_num(numbers[:, column], nan=-1).astype(np.int64)]
    return _grouped_by(without_features(table, {name}), ids)


def _grouped_by(table: Table, names: Texts) -> Table:
    cells = column_of_values(names.tolist())
    return replace(table, groups=group_numbers(cells), group_names=largest_groups(cells))
