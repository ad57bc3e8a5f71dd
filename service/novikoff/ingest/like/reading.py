"""Read a file, or rows sent as JSON, as an earlier dataset was read."""

from dataclasses import replace
from typing import IO, Any

import msgspec
import numpy as np
from scipy.sparse import csr_array

from novikoff.errors import InvalidError, listed
from novikoff.ingest.bodies.json_dataset import dataset_grid
from novikoff.ingest.columns.missing import with_marked_gaps
from novikoff.ingest.columns.typed import column_of_array
from novikoff.ingest.file_format import Content, ReadContext
from novikoff.ingest.grid import Grid, SparseGrid
from novikoff.ingest.like.dense import dense_table_like
from novikoff.ingest.like.matching import lacking_columns_fault, other_width_fault, places_by_name
from novikoff.ingest.like.spellings import labels_alike
from novikoff.ingest.like.template import Template
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.reading import read_content, with_its_text_checked
from novikoff.ingest.sizes import check_size
from novikoff.ingest.table import Detected, Table
from novikoff.ingest.training_table import sparse_table
from novikoff.limits import Limits


def read_file_like(
    file: IO[bytes], file_name: str | None, given: ReadOptions, template: Template, limits: Limits
) -> Table:
    options = template.options_for(given)
    content, detected = _read(file, file_name, template.hints_for(options), template, limits)
    if isinstance(content, dict):
        given_names = content.get("feature_names", msgspec.Raw(b"null"))
        fields = content["features"], content["labels"], _names(given_names)
        table = read_json_like(*fields, content.get("row_weights"), given, template, limits)
    else:
        table = _table(content, options, template, limits)
    return with_its_text_checked(replace(table, detected=detected | table.detected), file, limits)


def read_json_like(
    features: msgspec.Raw,
    labels: msgspec.Raw,
    names: list[str] | None,
    row_weights: msgspec.Raw | None,
    given: ReadOptions,
    template: Template,
    limits: Limits,
) -> Table:
    options = template.options_for(given)
    grid = dataset_grid(features, labels, names, row_weights, limits)
    table = _table(with_marked_gaps(grid, options.gaps), options, template, limits)
    if options.missing_values is not None:
        table.detected["missing_values"] = options.missing_values
    return replace(table, lines=None)


def _names(given: msgspec.Raw) -> list[str] | None:
    try:
        names: list[str] | None = msgspec.json.decode(given, type=list[str] | None)
    except msgspec.DecodeError as error:
        raise InvalidError(f"feature_names: {error}.", field="feature_names") from None
    return names


def _read(
    file: IO[bytes], file_name: str | None, options: ReadOptions, template: Template, limits: Limits
) -> tuple[Content, Detected]:
    """Take the earlier sheet if there is one, and the earlier charset if the text is not UTF-8."""
    earlier = template.detected
    choices: dict[str, Any] = {"sheet": None, "encoding": earlier.get("encoding")}
    second_choices = {name: one for name, one in choices.items() if vars(options)[name] is None}
    first = replace(options, sheet=options.sheet or earlier.get("sheet"))
    try:
        return read_content(file, file_name, ReadContext(first, limits))
    except InvalidError as fault:
        option = str(fault.facts.get("field"))
        if option not in second_choices:
            raise
    file.seek(0)
    second = replace(first, **{option: second_choices[option]})
    return read_content(file, file_name, ReadContext(second, limits))


def _table(
    content: Grid | SparseGrid, options: ReadOptions, template: Template, limits: Limits
) -> Table:
    if isinstance(content, Grid):
        make = _sparse_of_dense if template.features.sparse else dense_table_like
        table = make(content, options, template, limits)
    elif template.features.sparse:
        table = _sparse_table(content, options, template, limits)
    else:
        table = dense_table_like(_spelled_out(content, template, limits), options, template, limits)
    if new := [label for label in table.labels if label not in template.labels]:
        table.warnings.append(f"The dataset in `like` has no row with the label {listed(new)}.")
    table.detected["like"] = template.dataset_id
    return table


def _sparse_table(
    sparse: SparseGrid, options: ReadOptions, template: Template, limits: Limits
) -> Table:
    """Features without names may be more than before, as their number is the highest index."""
    options.refuse_columns("a sparse file", but=("label_column", "group_column"))
    cells, grid, names = sparse.cells, sparse.labels, template.features.names
    if names and sparse.names:
        places = places_by_name(names, sparse.names)
        if lacking := [name for name, place in zip(names, places, strict=True) if place is None]:
            raise lacking_columns_fault(lacking, sparse.names, "Add or rename columns.")
        if extra := [sparse.names[at] for at in sorted(set(range(cells.shape[1])) - set(places))]:
            grid.warnings.append(
                f"Left out {listed(extra)}, which the dataset in `like` does not have."
            )
        cells = cells[:, places]
        cells.sort_indices()
    elif names and cells.shape[1] > len(names):
        raise other_width_fault(cells.shape[1] + 1, len(names) + 1)
    cells.resize((cells.shape[0], max(cells.shape[1], template.features.count)))
    if options.merge_labels is None:
        grid = replace(grid, columns=[labels_alike(grid, 0, template, options.gaps)])
        is_text = template.has_text_labels
        options = replace(options, categorical=["0"] if is_text else None, merge_labels=not is_text)
    return sparse_table(SparseGrid(cells, names, grid), options, limits)


def _sparse_of_dense(grid: Grid, options: ReadOptions, template: Template, limits: Limits) -> Table:
    if len(grid.columns) <= template.features.count and template.features.names is None:
        raise other_width_fault(len(grid.columns), template.features.count + 1)
    # Sparse rows can have no gaps.
    options = replace(options, missing="drop" if options.missing == "drop" else "reject")
    table = dense_table_like(grid, options, template, limits)
    if table.categories or not isinstance(table.cells, np.ndarray):
        return table
    return replace(table, cells=csr_array(table.cells))


def _spelled_out(sparse: SparseGrid, template: Template, limits: Limits) -> Grid:
    cells, labels = sparse.cells, sparse.labels
    if sparse.names is None:
        cells.resize((cells.shape[0], max(cells.shape[1], template.features.count)))
    check_size(cells.shape[0] * cells.shape[1], cells.shape[1], limits)
    return replace(
        labels,
        columns=[*map(column_of_array, cells.toarray().T), *labels.columns],
        names=sparse.names and [*sparse.names, str(labels.key(0))],
        nominal=frozenset(),
        label=cells.shape[1],
    )
