"""Carry optional columns through a revision.

An upload judges a column by its own rows, so an optional column of one table may be a feature of
the other, or its ids.
"""

from dataclasses import replace

from novikoff.ingest.columns.optional import storable
from novikoff.ingest.date_text import DATE_ORDERS, date_text, read_dates, style_of
from novikoff.ingest.optional import OptionalCells, OptionalColumn, Written
from novikoff.ingest.table import Table
from novikoff.learning.cells import parts_of, with_texts


def joined_optional(table: Table, more: Table) -> list[OptionalCells]:
    """Give the first table's optional columns, with the cells of both."""
    joined = []
    for ours in table.optional:
        column, added = ours.column.copy(), _cells_in(more, ours.column)
        if column["kind"] == "date":
            column, added = _dates_alike(ours, added, more)
        joined.append(OptionalCells(column, Written.joined([ours.cells, added])))
    return joined


def with_optional_of(model: Table, table: Table) -> Table:
    """Give a table just the optional columns of another, so that rows appended to it keep them."""
    no_rows = replace(model, optional=[one.take(slice(0)) for one in model.optional])
    features = without_features(table, {one.column["name"] for one in model.optional})
    return replace(features, optional=joined_optional(no_rows, table))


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


def tidied_optional(one: OptionalCells) -> OptionalCells:
    is_coded = one.column["kind"] == "category"
    return replace(one, cells=one.cells.as_categories() if is_coded else one.cells.compacted())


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


def _dates_alike(
    ours: OptionalCells, added: Written, more: Table
) -> tuple[OptionalColumn, Written]:
    """Settle the order of day and month by both tables, unless each has shown one of its own."""
    column = ours.column.copy()
    styles = {one.column["name"]: one.column.get("date_style") for one in more.optional}
    style, theirs = column["date_style"], styles.get(column["name"])
    if style in ("plain", "unsettled") and theirs in DATE_ORDERS:
        column["date_style"] = style_of([*ours.cells.values, *added.values], theirs) or theirs
    elif theirs not in (None, style, "plain", "unsettled"):
        assert theirs is not None
        seconds = read_dates(added.values, theirs)
        added = Written(list(map(date_text, seconds.tolist())), added.codes)
    elif style == "plain" and theirs == "unsettled":
        column["date_style"] = "unsettled"
    return column, added
