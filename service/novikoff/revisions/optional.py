"""Carry optional columns through a revision.

An upload judges a column by its own rows, so an optional column of one table may be a feature of
the other, or its ids.
"""

from dataclasses import replace

from novikoff.ingest.columns.optional import storable
from novikoff.ingest.date_text import DATE_ORDERS, DateStyle, date_text, read_dates, style_of
from novikoff.ingest.optional import OptionalCells, OptionalColumn, Written
from novikoff.ingest.table import Table
from novikoff.learning.cells import parts_of, with_texts

_OPEN_STYLES = ("plain", "unsettled")


def optional_as(table: Table, more: Table) -> list[OptionalCells]:
    """Give the cells that `more` has in the optional columns of `table`."""
    found = []
    for column in (one.column for one in table.optional):
        cells = _cells_in(more, column)
        if style := _clashing_style(column, more):
            seconds = read_dates(cells.values, style)
            cells = Written(list(map(date_text, seconds.tolist())), cells.codes)
        found.append(OptionalCells(column, cells))
    return found


def has_optional_of(table: Table, more: Table) -> bool:
    """Say whether the optional columns of both are stored alike."""
    ours, theirs = (
        [(one.column["name"], one.column["kind"]) for one in x.optional] for x in (table, more)
    )
    return ours == theirs and not any(_clashing_style(one.column, more) for one in table.optional)


def has_other_styles(table: Table, more: Table) -> bool:
    return any(_may_settle(one.column, more) for one in table.optional)


def with_settled_styles(head: Table, table: Table, more: Table) -> Table:
    """Settle the order of day and month by rows of both, unless the head has shown its own."""
    optional = []
    for one, ours in zip(head.optional, table.optional, strict=True):
        column, style = one.column.copy(), _may_settle(one.column, more)
        if style == "unsettled":
            column["date_style"] = style
        elif style:
            values = [*ours.cells.values, *_cells_in(more, column).values]
            column["date_style"] = style_of(values, style) or style
        optional.append(replace(one, column=column))
    return replace(head, optional=optional)


def without_features(table: Table, names: set[str]) -> Table:
    old = table.feature_names or []
    kept = [at for at, name in enumerate(old) if name not in names]
    if len(kept) == len(old):
        return table
    (numbers, texts), places = parts_of(table.cells), {at: new for new, at in enumerate(kept)}
    texts = {places[at]: one for at, one in texts.items() if at in places}
    return replace(
        table,
        cells=with_texts(numbers[:, kept], texts),
        feature_names=[old[at] for at in kept],
        categories={places[at]: one for at, one in table.categories.items() if at in places},
    )


def _cells_in(table: Table, column: OptionalColumn) -> Written:
    """A table that lacks the column has missing cells there."""
    name, names = column["name"], table.feature_names or []
    for one in table.optional:
        if one.column["name"] == name:
            return one.cells
    if name in names:
        at = names.index(name)
        return storable(Written.of_feature(table.cells, at, table.categories.get(at)))
    if table.ids is not None and table.detected.get("id_column") == name:
        return Written.of(table.ids)
    return Written.missing(len(table.label_codes))


def _other_style(column: OptionalColumn, more: Table) -> DateStyle | None:
    """Give the style that `more` has in a column of dates, if that is not the column's own."""
    styles = {one.column["name"]: one.column.get("date_style") for one in more.optional}
    style = styles.get(column["name"])
    return None if column.get("date_style") in (None, style) else style


def _may_settle(column: OptionalColumn, more: Table) -> DateStyle | None:
    style, is_open = _other_style(column, more), column.get("date_style") in _OPEN_STYLES
    return style if is_open and style in (*DATE_ORDERS, "unsettled") else None


def _clashing_style(column: OptionalColumn, more: Table) -> DateStyle | None:
    style = _other_style(column, more)
    return None if style in _OPEN_STYLES else style
