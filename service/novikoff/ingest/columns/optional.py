"""Chooses a file's optional columns, among those that are unfit to be features."""

import re

from novikoff.ingest.cell_text import distinct_names
from novikoff.ingest.columns.dates import are_dates
from novikoff.ingest.columns.ids import MOST_CATEGORIES, is_distinct, is_id
from novikoff.ingest.columns.roles import ColumnRole
from novikoff.ingest.date_text import DateStyle, style_of
from novikoff.ingest.grid import UNSTORABLE, Column, Grid, Numbers
from novikoff.ingest.optional import OptionalCells, OptionalColumn, OptionalKind, Written
from novikoff.learning.encoding.text import UNSPACED_TEXT, terms_of

_SAMPLE, _SAMPLE_LENGTH = 200, 1000
# Names of people and places have fewer words than this, and say nothing by them.
_PHRASE_WORDS = 3


def optional_columns(
    grid: Grid, unfit: dict[ColumnRole, list[int]], group: int | None, order: DateStyle | None
) -> dict[int, OptionalColumn]:
    """Give them by their positions in the file, in that order."""
    roles = {column: role for role, columns in unfit.items() for column in columns}
    found: dict[int, OptionalColumn] = {}
    names = distinct_names(grid.names or [""] * len(grid.columns)) if roles else []
    for column in sorted(roles.keys() - {group}):
        if (kind := _kind(grid, column, roles[column])) is None:
            continue
        described = OptionalColumn(name=names[column], kind=kind, index=column)
        if kind == "date":
            if (style := date_style(grid, column, order)) is None:
                continue
            described["date_style"] = style
        found[column] = described
    return found


def date_style(grid: Grid, column: int, order: DateStyle | None) -> DateStyle | None:
    return style_of(
        [*_written(grid.columns[column]).values, *grid.file_counts.get(column, ())], order
    )


def optional_cells(grid: Grid, column: OptionalColumn) -> OptionalCells:
    cells = grid.columns[column["index"]]
    if column["kind"] != "category":
        return OptionalCells(column, as_written(cells))
    cells = cells if isinstance(cells, Numbers) else cells.emptied(cells.is_nan)
    return OptionalCells(column, as_written(cells).as_categories())


def other_readings(
    names: list[str] | None, categories: dict[int, list[str]]
) -> list[OptionalColumn]:
    """Offer the category features whose values are dates, or short texts that share words."""
    offered = []
    for column, values in categories.items():
        name, sample = names[column] if names else f"x{column}", _sample(values)
        if are_dates(sample) and (style := style_of(values, None)) and style != "unsettled":
            offered.append(OptionalColumn(name=name, kind="date", date_style=style))
        elif len(values) > MOST_CATEGORIES and _share_words(sample):
            offered.append(OptionalColumn(name=name, kind="text"))
    return offered


def as_written(cells: Column) -> Written:
    return storable(_written(cells))


def storable(cells: Written) -> Written:
    """A column that few runs use is no reason to refuse a file."""
    if not UNSTORABLE.search("".join(cells.values)):
        return cells
    return Written([UNSTORABLE.sub("\ufffd", value) for value in cells.values], cells.codes)


def _kind(grid: Grid, column: int, role: ColumnRole) -> OptionalKind | None:
    cells = grid.columns[column]
    if role is ColumnRole.DATES:
        return "date"
    if role is ColumnRole.TEXT:
        values = _written(cells).values
        are_names = 2 * len(values) <= len(grid.lines) and not _are_phrases(_sample(values))
        return "category" if are_names else "text"
    if role is ColumnRole.EMPTY or is_distinct(cells) or is_id(grid, column):
        return None
    return "category"


def _written(cells: Column) -> Written:
    if isinstance(cells, Numbers):
        return Written.of_feature(cells.values[:, None] + 0.0, 0, None)
    return Written(cells.distinct, cells.codes)


def _sample(values: list[str]) -> list[str]:
    return [value[:_SAMPLE_LENGTH] for value in values[:: 1 + len(values) // _SAMPLE] if value]


def _are_phrases(sample: list[str]) -> bool:
    phrases = sum(len(one.split()) >= _PHRASE_WORDS or _is_unspaced(one) for one in sample)
    return 2 * phrases > len(sample)


def _share_words(sample: list[str]) -> bool:
    """
    >>> _share_words(["late parcel", "lost parcel", "late refund", "lost refund"])
    True
    >>> _share_words(["New York", "San Jose", "Los Angeles", "New Haven"])
    False
    """
    if 2 * sum(" " in one or _is_unspaced(one) for one in sample) <= len(sample):
        return False
    words = [term for one in sample for term in terms_of(one) if re.fullmatch(r"[^\d ]+", term)]
    return 0 < 3 * len(set(words)) <= 2 * len(words)


def _is_unspaced(text: str) -> bool:
    return UNSPACED_TEXT.search(text) is not None
