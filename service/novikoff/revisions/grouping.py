"""Keep a patient's rows in one group when two tables are joined.

An upload judges a column of ids by its own rows, so the groups of one table may be the ids or the
categories of the other.
"""

from collections.abc import Callable

import numpy as np

from novikoff.context import Context
from novikoff.datasets import MOST_UNSAMPLED_ROWS, Blocks, Dataset, sampled_ids, unpack_id_sample
from novikoff.ingest.columns.ids import choose_group
from novikoff.ingest.columns.special import with_groups
from novikoff.ingest.columns.typed import column_of_values
from novikoff.ingest.grid import Grid
from novikoff.ingest.table import Table
from novikoff.learning.cells import Texts, parts_of
from novikoff.revisions.optional import without_features


def grouped(table: Table, name: str | None, parent: Table) -> Table:
    """Give a table that has no groups those of the column of this name, if it has one."""
    if name is None:
        return table
    if name not in (parent.feature_names or ()):
        table = _without_category(table, name)
    return _grouped_by_ids(table, name)


def group_column(datasets: list[Dataset], ids: Callable[[Dataset], Texts]) -> str | None:
    """Name the column of groups that these have together. `ids` is `some_ids`."""
    for dataset in datasets:
        if name := dataset.detected.get("group_column"):
            return str(name)
    name = datasets[0].detected.get("id_column")
    if name is None or not all(x.has_ids and x.detected.get("id_column") == name for x in datasets):
        return None
    if any("ungrouped" in one.detected for one in datasets):
        return None
    # Ids that repeat would have been made the groups, had the owner not said otherwise. But a file
    # that is read like another is not judged.
    if any(_repeat(name, ids(one)) for one in datasets if "like" not in one.detected):
        return None
    together = np.concatenate(list(map(ids, datasets)))
    if any(one.n_rows > MOST_UNSAMPLED_ROWS for one in datasets):
        together = sampled_ids(together)
    return str(name) if _repeat(name, together) else None


def some_ids(context: Context, dataset: Dataset) -> Texts:
    """Give all the ids of a small dataset, and the sample of a large one's."""
    if dataset.id_sample:
        return unpack_id_sample(dataset.id_sample)
    blocks, found = context.instance(Blocks), np.zeros(0, object)
    step = max(dataset.block_rows, MOST_UNSAMPLED_ROWS)
    for start in range(0, dataset.n_rows if dataset.has_ids else 0, step):
        ids = blocks.span(dataset, start, start + step, with_names=True).ids
        assert ids is not None
        found = np.concatenate([found, ids])
        if dataset.n_rows > MOST_UNSAMPLED_ROWS:
            found = sampled_ids(found)
    return found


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
    return with_groups(table, column_of_values(names.tolist()))
