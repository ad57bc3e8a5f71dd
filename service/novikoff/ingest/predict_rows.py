"""Makes the rows of a predict request from a file's columns, to match those of training."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from novikoff.errors import InvalidError, counted, listed, quoted
from novikoff.ingest.cell_text import distinct_names, is_word
from novikoff.ingest.columns import values
from novikoff.ingest.columns.decimals import with_decimal
from novikoff.ingest.columns.missing import with_gaps
from novikoff.ingest.columns.optional import as_written
from novikoff.ingest.columns.roles import is_empty
from novikoff.ingest.columns.row_ids import Ids, find_id_column
from novikoff.ingest.columns.special import read_text
from novikoff.ingest.date_text import read_dates
from novikoff.ingest.grid import Column, Grid, SparseGrid, Texts
from novikoff.ingest.label.column import named_label
from novikoff.ingest.long_text import check_columns
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.sizes import check_size
from novikoff.ingest.table import Columns, Places
from novikoff.learning.arrays import Floats
from novikoff.learning.cells import Cells, with_texts
from novikoff.limits import Limits


def find_places(grid: Grid, options: ReadOptions, columns: Columns) -> list[int | None]:
    """Give the grid's column for each of the run's, or None for an optional one that it lacks."""
    return _by_name(grid, columns) or _by_position(grid, options, columns)


def find_ids(grid: Grid, options: ReadOptions, columns: Columns) -> int | None:
    """Give the column that names the rows, if there is one."""
    if options.id_column:
        return grid.find(options.id_column, "id_column")
    return find_id_column(grid.names, len(grid.columns), columns, options.id_column)


def read_ids(grid: Grid, column: int) -> Ids:
    name = grid.names[column] if grid.names else ""
    return Ids(name or "id", as_written(grid.columns[column]).texts())


def numeric_columns(places: list[int | None], columns: Columns) -> list[int]:
    """Give those of the grid's columns that the run takes as numbers."""
    return [c for at, c in enumerate(places) if c is not None and columns.holds_numbers(at)]


def with_its_decimal(
    grid: Grid, places: list[int | None], options: ReadOptions, columns: Columns
) -> Grid:
    numeric = numeric_columns(places, columns)
    return with_decimal(grid, numeric, options, _inherited_decimal(grid, columns))


def dense_rows(
    grid: Grid, places: list[int | None], options: ReadOptions, columns: Columns, limits: Limits
) -> Cells:
    check_size(len(grid.lines) * columns.count, 0, limits)
    if options.missing is None and columns.detected.get("nan_is_missing"):
        options = replace(options, missing="mean")
    sources = [len(grid.columns) if place is None else place for place in places]
    if None in places:
        empty = Texts([""], np.zeros(len(grid.lines), np.int64))
        grid = replace(grid, columns=[*grid.columns, empty])
    check_columns(grid, sources, limits)
    numeric = [column for at, column in enumerate(sources) if columns.holds_numbers(at)]
    grid = with_gaps(grid, numeric, [sources[at] for at in columns.categories], options)
    grid = with_its_decimal(grid, places, options, columns)
    features = [_feature(grid, c, at, options, columns) for at, c in enumerate(sources)]
    cells = np.ascontiguousarray(np.array(features).T)
    texts = {
        at: as_written(grid.columns[sources[at]]).texts()
        if at in columns.optional
        else read_text(grid, sources[at])
        for at in columns.texts
    }
    return csr_array(cells) if columns.sparse else with_texts(cells, texts)


def sparse_rows(sparse: SparseGrid, columns: Columns, limits: Limits) -> Cells:
    cells = sparse.cells
    if columns.has_words:
        kind = "categories" if columns.categories else "text" if columns.texts else "dates"
        raise InvalidError(
            f"The run was trained on {kind}, which a sparse file cannot hold. "
            "Send the rows in the format of the training file."
        )
    keeps_extra = columns.keeps_extra and columns.sparse
    if sparse.names and columns.names and sparse.names != columns.names:
        places = {name: place for place, name in enumerate(sparse.names)}
        if lacking := [name for name in columns.names if name not in places]:
            raise _lacks(lacking, sparse.names)
        order = [places.pop(name) for name in columns.names]
        cells = cells[:, order + list(places.values()) if keeps_extra else order]
        cells.sort_indices()
    # A feature past the training file's last was zero in all its rows, so its weight is zero.
    cells.resize((cells.shape[0], max(columns.count, cells.shape[1] if keeps_extra else 0)))
    if columns.sparse:
        return cells
    check_size(cells.shape[0] * columns.count, 0, limits)
    return cells.toarray()


def _inherited_decimal(grid: Grid, columns: Columns) -> str | None:
    """The mark that the training file showed holds for text with the same delimiter."""
    ours, theirs = grid.detected, columns.detected
    is_alike = "skip_lines" in ours and ours.get("delimiter") == theirs.get("delimiter")
    return theirs["decimal"] if is_alike and theirs.get("decimal_is_known") else None


def _by_name(grid: Grid, columns: Columns) -> list[int | None] | None:
    if grid.names is None:
        return None
    places = {name: place for place, name in enumerate(distinct_names(grid.names))}
    if columns.names is None:
        own = {columns.position(name): place for name, place in places.items()}
        own.pop(None, None)
        return [own[at] for at in range(columns.count)] if len(own) == columns.count else None
    for name in columns.names:
        if name not in places and len(found := grid.search(name)) == 1:
            places[name] = found[0]
    if lacking := [name for name in columns.required_names or () if name not in places]:
        raise _lacks(lacking, grid.names)
    return [places.get(name) for name in columns.names]


def _lacks(lacking: list[str], names: list[str]) -> InvalidError:
    return InvalidError(
        f"The file lacks {listed(lacking)}, which the run was trained on. Its columns are "
        f"{listed(names, 20)}. Add or rename columns, or remove the header to match by position.",
        column=lacking[0],
    )


def _by_position(grid: Grid, options: ReadOptions, columns: Columns) -> list[int | None]:
    label = named_label(grid, options)
    label = grid.label if label is None else label
    unwanted = grid.find_all(options.drop, "drop") | {label}
    present = [column for column in range(len(grid.columns)) if column not in unwanted]
    while not (readings := columns.feature_places(len(present), may_have_label=label is None)):
        if not present or not is_empty(grid.columns[present[-1]]):
            break
        present.pop()
    if len(readings) > 1 and (columns.detected.get("group_is_detected") or columns.optional):
        readings = {
            one for one in readings if _may_be_features(grid, present, one, columns)
        } or readings
    if len(readings) == 1:
        return [None if place is None else present[place] for place in readings.pop()]
    if readings and columns.optional:
        raise InvalidError(
            f"The file has {counted(len(grid.columns), 'column')}, and it is not clear whether the "
            "label or the run's optional columns are among them. Give it a header, or send all "
            "the columns of the training file."
        )
    if readings:
        raise InvalidError(
            f"The file has {counted(len(grid.columns), 'column')} for "
            f"{counted(columns.count, 'feature')}, and the extra one may be the label or a column "
            "left out in training. Name it with `label_index` or `drop`."
        )
    raise InvalidError(
        f"The file has {counted(len(present), 'column')}, but the run was trained on "
        f"{counted(columns.count, 'feature')}. Send those, with or without the label, and name "
        "any other columns in `drop`."
    )


def _may_be_features(grid: Grid, present: list[int], places: Places, columns: Columns) -> bool:
    """A column of words, such as labels or ids, is none of the run's numbers, nor its dates."""

    def fits(at: int, cells: Column) -> bool:
        if at in columns.dates:
            return is_empty(cells) or not np.isnan(_dates(cells, at, columns)).all()
        has_words = isinstance(cells, Texts) and any(map(is_word, cells.counts()))
        return not (has_words and columns.holds_numbers(at))

    found = ((at, place) for at, place in enumerate(places) if place is not None)
    return all(fits(at, grid.columns[present[place]]) for at, place in found)


def _dates(cells: Column, position: int, columns: Columns) -> Floats:
    written = as_written(cells)
    return read_dates(written.values, columns.dates[position])[written.codes]


def _feature(
    grid: Grid, column: int, position: int, options: ReadOptions, columns: Columns
) -> Floats:
    if position in columns.texts:
        return np.zeros(len(grid.lines))
    if position in columns.dates:
        return _dates(grid.columns[column], position, columns)
    codes = columns.category_codes.get(position)
    if codes is not None and position in columns.optional:
        written = as_written(grid.columns[column])
        return np.array(list(map(codes.code, written.values)), float)[written.codes]
    if codes is None:
        feature = values.numbers(grid, column, options)
    else:
        cells = values.texts(grid, column, options)
        feature = np.array(list(map(codes.code, cells.distinct)), float)[cells.codes]
    if (missing := np.isnan(feature)).any():
        if options.missing in ("reject", "drop"):
            complaint = (
                f"is missing. Fill it in: with missing={options.missing} it has no prediction."
            )
            raise grid.fault(missing, column, complaint)
        if codes is None and not columns.takes_missing:
            complaint = (
                f"is missing, and the run does not fill in {quoted(columns.name(position))}, as "
                "its dataset was not a file read with missing=mean. Fill it in."
            )
            raise grid.fault(missing, column, complaint)
    return feature
