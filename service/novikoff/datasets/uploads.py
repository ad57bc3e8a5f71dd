"""Tell what an upload is, and read it into a table."""

import re
from collections.abc import Collection
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from novikoff.datasets.schemas import JsonDataset, NewDataset
from novikoff.datasets.tables import Dataset
from novikoff.errors import InvalidError
from novikoff.ingest.bodies.json_dataset import read_dataset
from novikoff.ingest.bodies.json_values import decode_object
from novikoff.ingest.like.reading import read_file_like, read_json_like
from novikoff.ingest.like.template import Template
from novikoff.ingest.options import SPECIAL_USES, ReadOptions
from novikoff.ingest.reading import read_file
from novikoff.ingest.table import Columns, Table
from novikoff.web import current
from novikoff.web.bodies import Upload
from novikoff.web.current import context
from novikoff.web.fields import MAX_NAME_LENGTH
from novikoff.web.routing import FILE

FILE_CONTENT = {
    "text/csv": {"schema": {"type": "string"}, "example": "x1,x2,label\n3,3,1\n4,3,1\n1,1,-1\n"},
    "application/octet-stream": {"schema": FILE},
    "multipart/form-data": {
        "schema": {"type": "object", "properties": {"file": FILE}, "required": ["file"]}
    },
}
_FOR_JSON_WITH_LIKE = ("drop", "keep", "categorical")
_OWN_FIELD = re.compile(
    rb'{\s*"(features|labels|feature_names|row_weights|dataset_id|step|classifier)"\s*:'
)


@dataclass(frozen=True)
class NewTable:
    """Rows that have been read, and are yet to be stored."""

    table: Table
    name: str | None
    sha256: str


def read_upload(
    upload: Upload, sha256: Future[str], name: str | None, like: str | None = None, **options: Any
) -> NewTable:
    template, limits = None if like is None else _template(like), context().limits
    for_json = {*SPECIAL_USES, "one_label", *(_FOR_JSON_WITH_LIKE if template else ())}
    if is_json_object(upload, [option for option in options if option not in for_json]):
        given: JsonDataset = NewDataset().load(decode_object(upload.file.read()))
        how = ReadOptions(**{use: vars(given)[use] for use in SPECIAL_USES} | options)
        return NewTable(_json_table(given, how, template), given.name or name, sha256.result())
    if template:
        table = read_file_like(upload.file, upload.name, file_options(**options), template, limits)
    else:
        table = read_file(upload.file, upload.name, file_options(**options), limits)
    _note_if_ungrouped(table, options.get("group_column"), template)
    name = name or (upload.name and upload.name.replace("\0", "")[:MAX_NAME_LENGTH])
    return NewTable(table, name, sha256.result())


def read_json(given: JsonDataset, one_label: bool) -> NewTable:
    how = ReadOptions(one_label=one_label, **{name: vars(given)[name] for name in SPECIAL_USES})
    return NewTable(_json_table(given, how), given.name, given.sha256)


def _json_table(given: JsonDataset, how: ReadOptions, template: Template | None = None) -> Table:
    rows, limits = (given.features, given.labels, given.feature_names), context().limits
    if template:
        table = read_json_like(*rows, given.row_weights, how, template, limits)
    else:
        table = read_dataset(*rows, limits, how, given.row_weights)
    _note_if_ungrouped(table, how.group_column, template)
    return table


def _note_if_ungrouped(table: Table, group_column: str | None, template: Template | None) -> None:
    """So that its ids do not become the groups when it is joined with others."""
    is_inherited = group_column is None and template and "ungrouped" in template.detected
    if table.ids is not None and (group_column == "" or is_inherited):
        table.detected["ungrouped"] = True


def _template(dataset_id: str) -> Template:
    dataset = context().database.load(Dataset, dataset_id)
    features = Columns(
        dataset.n_features,
        dataset.feature_names,
        dataset.categories_by_column,
        tuple(dataset.text_columns),
        dataset.sparse,
        detected=dataset.detected,
    )
    return Template(dataset.id, features, dataset.label_values, dataset.optional_columns)


def file_options(**options: Any) -> ReadOptions:
    charset = current.request().mimetype_params.get("charset")
    return ReadOptions(**{"encoding": charset, **options})


def is_json_object(upload: Upload, options: Collection[str]) -> bool:
    """Tell the API's own object from a file of JSON records, which is an array."""
    request = current.request()
    if "format" in options or request.environ.get("HTTP_CONTENT_ENCODING"):
        return False
    start = upload.file.read(1024).lstrip(b"\xef\xbb\xbf \t\r\n")
    upload.file.seek(0)
    # Without a header, curl sends JSON as a form.
    untyped = request.mimetype in ("", "application/x-www-form-urlencoded")
    if start.startswith(b"[") or not (request.is_json or (untyped and _OWN_FIELD.match(start))):
        return False
    if options:
        raise InvalidError(
            f"{next(iter(options))}: this option is for files, but the body is a JSON object."
        )
    return True
