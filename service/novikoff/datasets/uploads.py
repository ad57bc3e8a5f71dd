"""Tell what an upload is, and read it into a table."""

import re
from collections.abc import Collection
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

from novikoff.datasets.schemas import JsonDataset, NewDataset
from novikoff.errors import InvalidError
from novikoff.ingest.bodies.json_dataset import read_dataset
from novikoff.ingest.bodies.json_values import decode_object
from novikoff.ingest.options import SPECIAL_USES, ReadOptions
from novikoff.ingest.reading import read_file
from novikoff.ingest.table import Table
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
    upload: Upload, sha256: Future[str], name: str | None, one_label: bool = False, **options: Any
) -> NewTable:
    uses = {option: options[option] for option in SPECIAL_USES if option in options}
    if is_json_object(upload, [option for option in options if option not in uses]):
        given: JsonDataset = replace(NewDataset().load(decode_object(upload.file.read())), **uses)
        return NewTable(read_json(given, one_label).table, given.name or name, sha256.result())
    how = file_options(one_label=one_label, **options)
    table = read_file(upload.file, upload.name, how, context().limits)
    name = name or (upload.name and upload.name.replace("\0", "")[:MAX_NAME_LENGTH])
    return NewTable(table, name, sha256.result())


def read_json(given: JsonDataset, one_label: bool) -> NewTable:
    how = ReadOptions(one_label=one_label, **{name: vars(given)[name] for name in SPECIAL_USES})
    table = read_dataset(
        given.features, given.labels, given.feature_names, context().limits, how, given.row_weights
    )
    return NewTable(table, given.name, given.sha256)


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
