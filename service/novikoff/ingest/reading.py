"""Reads an uploaded file: as a dataset to train on, or as rows to predict."""

from dataclasses import replace
from typing import IO

import numpy as np

from novikoff.errors import InvalidError, listed
from novikoff.ingest.bodies.json_dataset import read_dataset
from novikoff.ingest.bodies.json_rows import read_rows_and_ids
from novikoff.ingest.bodies.json_values import decode_value
from novikoff.ingest.columns.missing import with_marked_gaps
from novikoff.ingest.columns.row_ids import Ids
from novikoff.ingest.compression import unpacked
from novikoff.ingest.detection import READERS, detect_format
from novikoff.ingest.file_format import BinaryFormat, Content, ReadContext, RequestFields
from novikoff.ingest.grid import Grid, SparseGrid
from novikoff.ingest.options import (
    SPECIAL_USES,
    ReadOptions,
)
from novikoff.ingest.predict_rows import dense_rows, find_ids, find_places, read_ids, sparse_rows
from novikoff.ingest.table import Columns, Detected, Table
from novikoff.ingest.text import decoded
from novikoff.ingest.training_table import dense_table, sparse_table
from novikoff.learning.cells import Cells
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
    return replace(table, detected=detected | table.detected)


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
    return rows_and_ids(content, options, columns, limits)


def options_for_run(options: ReadOptions, columns: Columns) -> ReadOptions:
    """Gaps are spelled as in the training file, unless the caller says otherwise."""
    if options.missing_values is not None:
        return options
    return replace(options, missing_values=columns.detected.get("missing_values"))


def rows_and_ids(
    content: Content, options: ReadOptions, columns: Columns, limits: Limits
) -> tuple[Cells, Ids | None]:
    if isinstance(content, Grid):
        places, ids = find_places(content, options, columns), find_ids(content, options, columns)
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
    return read_rows_and_ids(content["features"], columns, limits, options.id_column)


def read_content(
    file: IO[bytes], file_name: str | None, context: ReadContext
) -> tuple[Content, Detected]:
    options = context.options
    if not 0 <= (options.skip_lines or 0) < 2**31:
        raise InvalidError("skip_lines is out of range. Give 0 or more.", field="skip_lines")
    with unpacked(file, context.limits) as plain:
        name = options.format or detect_format(plain, file_name, context)
        reader = READERS[name]
        detected = Detected(format=name, gzip=plain is not file)
        if isinstance(reader, BinaryFormat):
            content = reader.read(plain, context)
        else:
            detected["encoding"] = options.encoding or "utf-8"
            with decoded(plain, options.encoding) as text:
                content = reader.read(text, context)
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
