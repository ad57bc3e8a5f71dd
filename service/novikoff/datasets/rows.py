"""Read a dataset's rows as they were sent: as pages, all at once, or only what names them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from novikoff.context import Context
from novikoff.datasets.block import Block
from novikoff.datasets.blocks import Blocks
from novikoff.datasets.schemas import RowView
from novikoff.datasets.tables import Dataset
from novikoff.ingest.columns.special import NAMED_GROUPS, NO_GROUP, group_number
from novikoff.learning.arrays import Integers
from novikoff.learning.cells import parts_of
from novikoff.web.paging import Page, number_cursor, paged


class RowName(NamedTuple):
    line: int | None
    id: str | None


def row_names(context: Context, dataset: Dataset, rows: Sequence[int]) -> list[RowName]:
    """The rows may come in any order."""
    names: dict[int, RowName] = {}
    wanted = np.unique(np.array(rows, int))
    for numbers, block in context.instance(Blocks).scan(dataset.plain, wanted):
        names |= {row: _name(block, place) for place, row in enumerate(numbers.tolist())}
    return [names[row] for row in rows]


def row_ids(context: Context, dataset: Dataset, rows: Sequence[int]) -> list[str | None]:
    return [name.id for name in row_names(context, dataset, rows)]


def page_rows(
    context: Context, dataset: Dataset, cursor: str | None, limit: int, rows: list[int] | None
) -> Page[RowView]:
    """Page through all rows, or through those of `rows` that exist."""
    wanted = _wanted(dataset, number_cursor(cursor, 0), limit + 1, rows)
    return paged(((view["row"], view) for view in _views(context, dataset, wanted)), limit)


def all_rows(
    context: Context, dataset: Dataset, cursor: str | None, rows: list[int] | None
) -> Iterator[RowView]:
    wanted = _wanted(dataset, number_cursor(cursor, 0), dataset.n_rows, rows)
    return _views(context, dataset, wanted)


def names_of_groups(context: Context, dataset: Dataset) -> dict[int, str]:
    """Find names for the rows that were stored with only their group's number.

    A revision may have later rows of the same groups, and a group must go by one name.
    """
    found: dict[int, str] = {}
    if dataset.parent_id:
        for _, block in context.instance(Blocks).scan(dataset, np.arange(dataset.n_rows)):
            if block.groups is not None and block.group_texts is not None:
                pairs = zip(block.groups.tolist(), block.group_texts, strict=True)
                found |= {number: name for number, name in pairs if name}
    if found or len(dataset.group_names) < NAMED_GROUPS:
        found |= {group_number(name): name for name in dataset.group_names}
    return found


def _wanted(dataset: Dataset, first: int, count: int, rows: list[int] | None) -> Integers:
    if rows is None:
        return np.arange(first, min(dataset.n_rows, first + count))
    return np.unique(np.array([r for r in rows if first <= r < dataset.n_rows], np.int64))


def _views(context: Context, dataset: Dataset, rows: Integers) -> Iterator[RowView]:
    categories, blocks = dataset.categories_by_column, context.instance(Blocks)
    for numbers, block in blocks.scan(dataset, rows):
        start, stop = int(numbers[0]), int(numbers[-1]) + 1
        optional = {
            name: blocks.optional(dataset, name, start, stop).take(numbers - start).texts()
            for name in _optional_names(dataset)
        }
        for place, row in enumerate(numbers.tolist()):
            values, name = _values(dataset, categories, block, place), _name(block, place)
            label = dataset.labels[block.label_codes[place]]["label"]
            view = RowView(row=row, features=values, label=label, line=name.line)
            if optional:
                view["optional"] = {key: cells[place] or None for key, cells in optional.items()}
            if block.ids is not None:
                view["id"] = name.id
            if block.weights is not None:
                view["weight"] = float(block.weights[place])
            if block.groups is not None:
                view["group"] = int(block.groups[place])
                if view["group"] >= NO_GROUP:
                    view["group_name"] = None
                elif block.group_texts is not None and block.group_texts[place]:
                    view["group_name"] = block.group_texts[place]
            yield view


def _optional_names(dataset: Dataset) -> list[str]:
    return [one["name"] for one in dataset.stored_columns]


def _name(block: Block, place: int) -> RowName:
    """A row that came from no file, among others that did, has the line 0."""
    line = None if block.lines is None else int(block.lines[place])
    return RowName(line or None, None if block.ids is None else block.ids[place] or None)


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
