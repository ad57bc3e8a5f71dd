"""Write a dataset's rows as a table, laid out like the file that they came from."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from novikoff.context import Context
from novikoff.datasets.rows import names_of_groups
from novikoff.datasets.schemas import NAMED_FEATURES
from novikoff.datasets.tables import Dataset
from novikoff.errors import InvalidError
from novikoff.ingest.cell_text import distinct_names

# Past this, a float need not be the whole number that the file had.
_EXACT = 2**53
# As a text it would get the mark that keeps a spreadsheet from taking it for a formula.
_NEGATIVE = re.compile("-[1-9][0-9]{0,17}")


class _Column(NamedTuple):
    name: str
    read: Callable[[Any], object]
    """Takes its cell from a `RowView`."""
    place: int | None
    """In the file, if that had it as a column."""


def as_table(
    context: Context, dataset: Dataset, rows: Iterable[object]
) -> Iterator[Sequence[object]]:
    """Give the header, unless the file had none, and then the cells of each `RowView`."""
    if dataset.sparse and dataset.n_features > NAMED_FEATURES:
        raise InvalidError(
            f"format: the dataset has {dataset.n_features:,} sparse features, and a CSV file may "
            f"have {NAMED_FEATURES:,}. Page through the rows as JSON."
        )
    columns = _columns(context, dataset)

    def lines() -> Iterator[Sequence[object]]:
        if dataset.detected.get("header") is not False:
            yield [one.name for one in columns]
        for row in rows:
            yield [_whole_if_it_is(one.read(row)) for one in columns]

    return lines()


def _columns(context: Context, dataset: Dataset) -> list[_Column]:
    """Rows that came from no table have any id first, and any weight, group and label last."""
    detected = dataset.detected
    left_out = dict(zip(detected.get("drop", ()), detected.get("drop_indices", ()), strict=False))
    taken = {detected.get("label_index"), *detected.get("drop_indices", ())}
    places = (place for place in range(detected.get("n_columns", 0)) if place not in taken)

    def special(field: str, read: Callable[[Any], object] | None = None) -> _Column:
        key = detected.get(f"{field}_column")
        place = detected.get("label_index") if field == "label" else left_out.get(key)
        if field != "label" and key == str(place):  # It had no name, so it goes by its position.
            key = None
        unnamed = "" if place is not None and detected.get("header") else field
        return _Column(str(key or unnamed), read or (lambda row: row[field]), place)

    own = [
        _Column(dataset.column_name(at), partial(_feature, dataset, at), next(places, None))
        for at in range(dataset.n_features)
    ]
    first = [special("id")] if dataset.has_ids else []
    own += [
        _Column(one["name"], partial(_optional, one["name"]), one["index"])
        for one in dataset.optional_columns
        if "index" in one and one["name"] != detected.get("id_column")
    ]
    last = [special("weight")] if dataset.has_weights else []
    written = {one.name for one in own[dataset.n_features :]} | {detected.get("id_column", "")}
    if dataset.has_groups and detected.get("group_column") not in written:
        last.append(special("group", _group_reader(context, dataset)))
    last.append(special("label"))
    # A feature keeps its name, whatever else has the same.
    names = distinct_names([one.name for one in own + first + last])[len(own) :]
    others = [
        one._replace(name=one.name and name) for one, name in zip(first + last, names, strict=True)
    ]
    columns = others[: len(first)] + own + others[len(first) :]
    if own[0].place is None:
        return columns
    return sorted(columns, key=lambda one: (one.place is None, one.place))


def _feature(dataset: Dataset, column: int, row: Any) -> object:
    cells = row["features"]
    return cells.get(dataset.column_name(column), 0) if dataset.sparse else cells[column]


def _optional(name: str, row: Any) -> object:
    return row["optional"][name]


def _group_reader(context: Context, dataset: Dataset) -> Callable[[Any], object]:
    known = cache(partial(names_of_groups, context, dataset))

    def read(row: Any) -> object:
        return row["group_name"] if "group_name" in row else known().get(row["group"], row["group"])

    return read


def _whole_if_it_is(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= _EXACT:
        return cell if repr(cell) == "-0.0" else int(cell)
    if isinstance(cell, str) and _NEGATIVE.fullmatch(cell):
        return int(cell)
    return cell
