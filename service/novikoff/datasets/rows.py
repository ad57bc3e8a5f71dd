"""Page through a dataset's rows, as they were sent."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from novikoff.context import Context
from novikoff.datasets.blocks import Block, Blocks
from novikoff.datasets.schemas import Row
from novikoff.datasets.tables import Dataset
from novikoff.learning.cells import parts_of
from novikoff.web.paging import Page, number_cursor, paged


def page_rows(
    context: Context, dataset_id: str, cursor: str | None, limit: int, rows: list[int] | None = None
) -> Page[Row]:
    """Page through all rows, or through those of `rows` that exist."""
    dataset = context.database.load(Dataset, dataset_id)
    first = number_cursor(cursor, 0)
    if rows is None:
        wanted = np.arange(first, min(dataset.n_rows, first + limit + 1))
    else:
        wanted = np.unique(np.array([r for r in rows if first <= r < dataset.n_rows], np.int64))
    categories = dataset.categories_by_column

    def entries() -> Iterator[tuple[int, Row]]:
        for start in range(0, len(wanted), dataset.block_rows):
            numbers = wanted[start : start + dataset.block_rows]
            block = context.instance(Blocks).gather(dataset, numbers)
            for place, row in enumerate(numbers.tolist()):
                values = _values(dataset, categories, block, place)
                label = dataset.labels[block.label_codes[place]]["label"]
                line = None if block.lines is None else int(block.lines[place])
                view = Row(row=row, features=values, label=label, line=line)
                if block.weights is not None:
                    view["weight"] = float(block.weights[place])
                if block.groups is not None:
                    view["group"] = int(block.groups[place])
                yield row, view

    return paged(entries(), limit)


def _values(dataset: Dataset, categories: dict[int, list[str]], block: Block, place: int) -> object:
    cells, texts = parts_of(block.cells)
    if not isinstance(cells, np.ndarray):
        span = slice(cells.indptr[place], cells.indptr[place + 1])
        pairs = zip(cells.indices[span].tolist(), cells.data[span].tolist(), strict=True)
        return {dataset.column_name(column): value for column, value in pairs}
    values: list[Any] = cells[place].tolist()
    for column, known in categories.items():
        values[column] = None if np.isnan(values[column]) else known[int(values[column])]
    for column, written in texts.items():
        values[column] = written[place] or None
    return values
