"""Reads an uploaded file: as a dataset to train on, or as rows to predict."""

from dataclasses import replace
from itertools import chain
from typing import IO

import numpy as np

from novikoff.errors import InvalidError, NovikoffError, listed
from novikoff.ingest.bodies.json_dataset import read_dataset
from novikoff.ingest.bodies.json_rows import read_rows_and_ids
from novikoff.ingest.bodies.json_values import decode_value
from novikoff.ingest.columns.missing import with_marked_gaps
from novikoff.ingest.columns.row_ids import Ids
from novikoff.ingest.compression import size_of, unpacked
from novikoff.ingest.detection import READERS, detect_format
from novikoff.ingest.expansion import ExpansionLimit
from novikoff.ingest.file_format import BinaryFormat, Content, ReadContext, RequestFields
from novikoff.ingest.grid import Grid, SparseGrid
from novikoff.ingest.line_numbers import LineNumbers
from novikoff.ingest.long_text import check_columns, check_lines, check_names, check_predicted_text
from novikoff.ingest.optional import OptionalColumn, Written
from novikoff.ingest.options import (
    SPECIAL_USES,
    ReadOptions,
)
from novikoff.ingest.predict_rows import dense_rows, find_ids, find_places, read_ids, sparse_rows
from novikoff.ingest.sample import read_file_counts
from novikoff.ingest.table import Columns, Detected, Table
from novikoff.ingest.text import blocks, decoded
from novikoff.ingest.training_table import dense_table, sparse_table
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.text_length import normalized_length
from novikoff.limits import Limits


def read_file(
    file: IO[bytes], file_name: str | None, options: ReadOptions, limits: Limits
) -> Table:
    """`file` must be seekable, and is left open."""
    content, detected = read_content(file, file_name, ReadContext(options, limits))
    if isinstance(content, Grid):
        table = dense_table(content, options, limits)
    elif isinstance(content, SparseGrid):
        table = sparse_table(content, options, limits)
    else:
        table = _request_dataset(content, options, limits)
    return with_its_text_checked(replace(table, detected=detected | table.detected), file, limits)


def with_its_text_checked(table: Table, file: IO[bytes], limits: Limits) -> Table:
    """A file may hold a text once, but it is stored and split into words for each row."""
    expansion, (numbers, texts) = ExpansionLimit(size_of(file), limits), parts_of(table.cells)
    check_names(() if table.ids is None else table.ids, "id", limits)
    optional = (one.cells.texts() for one in table.optional if one.column["kind"] == "text")
    expansion.check_words(chain(texts.values(), [] if table.ids is None else [table.ids], optional))
    expansion.check_words([] if table.group_texts is None else [table.group_texts])
    names = table.feature_names or []
    columns = {names[at] if names else f"x{at}": at for at in table.categories}

    def is_affordable(reading: OptionalColumn) -> bool:
        at = columns[reading["name"]]
        written = Written.of_feature(numbers, at, table.categories[at])
        lengths = np.array(list(map(normalized_length, written.values)))
        return expansion.allows_words(int(lengths[written.codes].sum()))

    readings = [one for one in table.other_readings if one["kind"] != "text" or is_affordable(one)]
    return replace(table, other_readings=readings)


def read_file_rows(
    file: IO[bytes], file_name: str | None, options: ReadOptions, columns: Columns, limits: Limits
) -> Cells:
    """One row for each row of the file. Sparse columns give sparse cells, dense ones dense."""
    return read_file_rows_and_ids(file, file_name, options, columns, limits)[0]


def read_file_rows_and_ids(
    file: IO[bytes], file_name: str | None, options: ReadOptions, columns: Columns, limits: Limits
) -> tuple[Cells, Ids | None]:
    options = options_for_run(options, columns)
    content, _ = read_content(file, file_name, ReadContext(options, limits, columns))
    cells, ids = rows_and_ids(content, options, columns, limits)
    texts = [*parts_of(cells)[1].values(), *([ids.values] if ids else [])]
    ExpansionLimit(size_of(file), limits).check_words(texts)
    check_predicted_text(parts_of(cells)[1].values(), limits)
    return cells, ids


def options_for_run(options: ReadOptions, columns: Columns) -> ReadOptions:
    """Gaps are spelled as in the training file, unless the caller says otherwise."""
    if options.missing_values is not None:
        return options
    return replace(options, missing_values=columns.detected.get("missing_values"))


def rows_and_ids(
    content: Content,
    options: ReadOptions,
    columns: Columns,
    limits: Limits,
    long_rows: dict[int, str] | None = None,
) -> tuple[Cells, Ids | None]:
    """`long_rows` is for a file that holds the body of a request, as in `read_rows_and_ids`."""
    if isinstance(content, Grid):
        places, ids = find_places(content, options, columns), find_ids(content, options, columns)
        check_columns(content, [] if ids is None else [ids], limits, as_ids=True)
        cells = dense_rows(content, places, options, columns, limits)
        return cells, None if ids is None else read_ids(content, ids)
    if isinstance(content, SparseGrid):
        return sparse_rows(content, columns, limits), None
    names = _feature_names(content)
    group = columns.detected["group_column"] if columns.detected.get("group_is_detected") else None
    used = [name for name in names or () if name != group]
    trained = columns.names, columns.required_names
    if (
        names is not None
        and columns.names is not None
        and not (names in trained or used in trained)
    ):
        raise InvalidError(
            f"feature_names is {listed(names)}, but the run was trained on "
            f"{listed(columns.names)}. Give those, in that order.",
            field="feature_names",
        )
    return read_rows_and_ids(content["features"], columns, limits, options.id_column, long_rows)


def read_content(
    file: IO[bytes], file_name: str | None, context: ReadContext
) -> tuple[Content, Detected]:
    options = context.options
    if options.line_numbers:
        numbers = LineNumbers(options.line_numbers)
        alone = replace(context, options=replace(options, line_numbers=None))
        try:
            piece, found = read_content(file, file_name, alone)
        except NovikoffError as fault:
            raise numbers.in_fault(fault) from None
        counts = read_file_counts(options.file_counts)
        return replace(numbers.in_content(piece), file_counts=counts), found
    if not 0 <= (options.skip_lines or 0) < 2**31:
        raise InvalidError("skip_lines is out of range. Give 0 or more.", field="skip_lines")
    context = replace(context, sent_bytes=context.sent_bytes or size_of(file))
    with unpacked(file, context.limits) as plain:
        name = options.format or detect_format(plain, file_name, context)
        reader = READERS[name]
        detected = Detected(format=name, gzip=plain is not file)
        if isinstance(reader, BinaryFormat):
            content = reader.read(plain, context)
        else:
            if name != "json":
                check_lines(plain, context.limits)
            if name in ("json", "jsonl"):
                context.expansion.check_json(blocks(plain, size_of(plain)))
            elif name != "csv":
                context.expansion.check_parsed(size_of(plain))
            detected["encoding"] = options.encoding or "utf-8"
            with decoded(plain, options.encoding) as text:
                content = reader.read(text, context)
    if not context.trained and isinstance(content, Grid | SparseGrid):
        _check_lengths(content, options, context.limits)
    if options.missing_values is not None:
        detected["missing_values"] = sorted(options.gaps.spellings - {""})
    if isinstance(content, Grid):
        known = context.trained.all_categories if context.trained else ()
        return with_marked_gaps(content, options.gaps, known), detected
    if isinstance(content, SparseGrid):
        if np.isin(content.cells.data, options.gaps.numbers).any():
            raise InvalidError(
                "missing_values names a number that this sparse file holds, but sparse data can "
                "have no gaps. Send it as a dense table.",
                field="missing_values",
            )
        return replace(content, labels=with_marked_gaps(content.labels, options.gaps)), detected
    return content, detected


def _check_lengths(content: Grid | SparseGrid, options: ReadOptions, limits: Limits) -> None:
    """Every column of a dataset is judged by its cells, unless it is dropped."""
    check_names(content.names or (), "column name", limits)
    grid = content if isinstance(content, Grid) else content.labels
    dropped = {at for name in options.drop or () for at in grid.search(name)}
    kept = (at for at in range(len(grid.columns)) if at not in dropped)
    check_columns(grid, (at for at in kept if str(at) not in (options.drop or ())), limits)


def _request_dataset(fields: RequestFields, options: ReadOptions, limits: Limits) -> Table:
    options.refuse_columns('a file of "features" and "labels"', but=SPECIAL_USES)
    if options.missing_values is not None:
        raise InvalidError(
            'missing_values does not apply to a file of "features" and "labels", in which a gap '
            "is null. Leave it out.",
            field="missing_values",
        )
    features, labels, names = fields["features"], fields["labels"], _feature_names(fields)
    table = read_dataset(features, labels, names, limits, options, fields.get("row_weights"))
    used = {"features", "labels", "feature_names", "row_weights", "name"}
    if unused := sorted(fields.keys() - used):
        table.warnings.append(f"The fields {listed(unused)} are left out.")
    return table


def _feature_names(fields: RequestFields) -> list[str] | None:
    raw = fields.get("feature_names")
    names = None if raw is None else decode_value(raw, "feature_names")
    if names is None or (isinstance(names, list) and all(isinstance(n, str) for n in names)):
        return names
    raise InvalidError("feature_names must be an array of strings.", field="feature_names")
