"""Reads an uploaded file: as a dataset to train on, or as rows to predict."""

from dataclasses import replace
from typing import IO, Any

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.bodies.json_dataset import read_dataset
from novikoff.ingest.bodies.json_rows import read_rows
from novikoff.ingest.bodies.json_values import decode_value
from novikoff.ingest.formats.arff import read_arff
from novikoff.ingest.formats.compression import unpacked
from novikoff.ingest.formats.delimited import read_delimited
from novikoff.ingest.formats.detection import detect_format
from novikoff.ingest.formats.json_records import RequestFields, read_json, read_json_lines
from novikoff.ingest.formats.libsvm import read_libsvm
from novikoff.ingest.formats.npz import read_npz
from novikoff.ingest.formats.parquet import read_parquet
from novikoff.ingest.formats.sparse import refuse_column_options
from novikoff.ingest.formats.text import decoded
from novikoff.ingest.formats.xlsx import read_xlsx
from novikoff.ingest.grid import Grid, SparseGrid
from novikoff.ingest.messages import listed
from novikoff.ingest.options import DECIMALS, FORMATS, INDEX_BASES, MISSING, ReadOptions
from novikoff.ingest.predict_rows import match, match_sparse
from novikoff.ingest.table import Cells, Columns, Table
from novikoff.ingest.training_table import tabulate, tabulate_sparse
from novikoff.limits import Limits

Content = Grid | SparseGrid | RequestFields

_CHOICES = {"format": FORMATS, "missing": MISSING, "decimal": DECIMALS, "index_base": INDEX_BASES}
_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".arff": "arff", ".libsvm": "libsvm"}


def read_file(
    file: IO[bytes], file_name: str | None, options: ReadOptions, limits: Limits
) -> Table:
    """`file` must be seekable, and is left open."""
    content, detected = _read(file, file_name, options, limits, None)
    if isinstance(content, Grid):
        table = tabulate(content, options, limits)
    elif isinstance(content, SparseGrid):
        table = tabulate_sparse(content, options, limits)
    else:
        table = _request_dataset(content, options, limits)
    return replace(table, detected=detected | table.detected)


def read_file_rows(
    file: IO[bytes], file_name: str | None, options: ReadOptions, columns: Columns, limits: Limits
) -> Cells:
    """One row for each row of the file. Sparse columns give sparse cells, dense ones dense."""
    content, _ = _read(file, file_name, options, limits, columns)
    if isinstance(content, Grid):
        return match(content, options, columns, limits)
    if isinstance(content, SparseGrid):
        return match_sparse(content, columns, limits)
    names = _feature_names(content)
    if names is not None and columns.names is not None and names != columns.names:
        raise InvalidError(
            f"feature_names is {listed(names)}, but the run was trained on "
            f"{listed(columns.names)}. Give those, in that order.",
            field="feature_names",
        )
    return read_rows(content["features"], columns, limits)


def _read(
    file: IO[bytes],
    file_name: str | None,
    options: ReadOptions,
    limits: Limits,
    known: Columns | None,
) -> tuple[Content, dict[str, Any]]:
    _check_options(options)
    with unpacked(file, limits) as plain:
        kind = options.format or detect_format(plain, options.encoding, limits)
        if options.format is None and kind == "csv":
            kind = _hinted(file_name) or kind
        detected: dict[str, Any] = {"format": kind, "gzip": plain is not file}
        if kind == "xlsx":
            return read_xlsx(plain, options, limits, known), detected
        if kind == "npz":
            return read_npz(plain, options, limits), detected
        if kind == "parquet":
            return read_parquet(plain, options, limits), detected
        detected["encoding"] = options.encoding or "utf-8"
        with decoded(plain, options.encoding) as text:
            if kind == "arff":
                return read_arff(text, options, limits), detected
            if kind == "libsvm":
                return read_libsvm(text, options, limits, known), detected
            if kind == "json":
                return read_json(text, options, limits, known), detected
            if kind == "jsonl":
                return read_json_lines(text, options, limits, known), detected
            return read_delimited(text, options, limits, known), detected


def _hinted(file_name: str | None) -> str | None:
    """A fault in its first line hides a file's format. Its name then leads to the right message."""
    name = (file_name or "").lower().removesuffix(".gz")
    return next((kind for suffix, kind in _SUFFIXES.items() if name.endswith(suffix)), None)


def _check_options(options: ReadOptions) -> None:
    for name, choices in _CHOICES.items():
        value = getattr(options, name)
        if value is not None and value not in choices:
            raise InvalidError(
                f"{name} is {quoted(value)}. Give one of {listed(choices)}.", field=name
            )
    if not 0 <= (options.skip_lines or 0) < 2**31:
        raise InvalidError("skip_lines is out of range. Give 0 or more.", field="skip_lines")


def _request_dataset(fields: RequestFields, options: ReadOptions, limits: Limits) -> Table:
    refuse_column_options(options, 'a file of "features" and "labels"')
    table = read_dataset(
        fields["features"],
        fields["labels"],
        _feature_names(fields),
        limits,
        bool(options.one_label),
    )
    if unused := sorted(fields.keys() - {"features", "labels", "feature_names", "name"}):
        table.warnings.append(f"The fields {listed(unused)} are left out.")
    return table


def _feature_names(fields: RequestFields) -> list[str] | None:
    raw = fields.get("feature_names")
    names = None if raw is None else decode_value(raw, "feature_names")
    if names is None or (isinstance(names, list) and all(isinstance(n, str) for n in names)):
        return names
    raise InvalidError("feature_names must be an array of strings.", field="feature_names")
