"""Routes for datasets."""

import re
from typing import Any

from flask import Response, jsonify, request
from webargs.multidictproxy import MultiDictProxy

from novikoff.api import bodies, retries
from novikoff.api.current import context
from novikoff.api.routing import LOCATION, Routes, page_limit
from novikoff.api.schemas import datasets as schemas
from novikoff.api.schemas.fields import MAX_NAME_LENGTH
from novikoff.errors import InvalidError
from novikoff.ingest.bodies.json_dataset import read_dataset
from novikoff.ingest.bodies.json_values import decode_object
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.reading import read_file
from novikoff.ingest.table import Table
from novikoff.operations import datasets
from novikoff.operations.idempotency import Ticket

routes = Routes("datasets", "Labelled rows. A dataset never changes.")

FILE = {"type": "string", "format": "binary"}
FILE_CONTENT = {
    "text/csv": {"schema": {"type": "string"}, "example": "x1,x2,label\n3,3,1\n4,3,1\n1,1,-1\n"},
    "application/octet-stream": {"schema": FILE},
    "multipart/form-data": {
        "schema": {"type": "object", "properties": {"file": FILE}, "required": ["file"]}
    },
}
_OWN_FIELD = re.compile(rb'{\s*"(features|labels|feature_names|step|classifier)"\s*:')
_JSON_CONTENT = {"application/json": {"schema": schemas.NewDataset, "example": schemas.EXAMPLE}}


@routes.operation("POST", "/v1/datasets", problems=(400, 404, 411, 413), creates=True)
@routes.doc(requestBody={"required": True, "content": _JSON_CONTENT | FILE_CONTENT})
@routes.arguments(schemas.UploadQuery, location="query")
@routes.response(201, schemas.Dataset, headers=LOCATION)
def create_dataset(query: dict[str, Any]) -> tuple[datasets.View, dict[str, str]]:
    """Add a dataset

    Send JSON, or a file: as the multipart part `file`, or as the body itself.
    """
    with bodies.upload() as upload:
        sha256 = upload.sha256()
        if upload.form:
            form = schemas.UploadQuery(partial=True)
            query |= form.load(MultiDictProxy(upload.form, form))
        dataset_id = retries.once(
            lambda ticket: _add(upload, sha256, query, ticket), sha256, upload.name, query
        )
    return datasets.get_dataset(context(), dataset_id), {"Location": f"/v1/datasets/{dataset_id}"}


@routes.operation("GET", "/v1/datasets")
@routes.arguments(schemas.DatasetsQuery, location="query")
@routes.response(200, schemas.DatasetPage)
def list_datasets(query: dict[str, Any]) -> dict[str, Any]:
    """List datasets, newest first"""
    page = datasets.list_datasets(context(), query.get("cursor"), page_limit(query))
    return {"datasets": page.items, "next": page.next}


@routes.operation("GET", "/v1/datasets/<dataset_id>", problems=(404,))
@routes.response(200, schemas.Dataset)
def get_dataset(dataset_id: str) -> datasets.View:
    """Get a dataset"""
    return datasets.get_dataset(context(), dataset_id)


@routes.operation("GET", "/v1/datasets/<dataset_id>/rows", problems=(404,))
@routes.arguments(schemas.RowsQuery, location="query")
@routes.response(200, schemas.RowPage)
def get_rows(query: dict[str, Any], dataset_id: str) -> Response:
    """Page through a dataset's rows"""
    page = datasets.read_rows(
        context(), dataset_id, query.get("cursor"), page_limit(query), query.get("row")
    )
    return jsonify(rows=page.items, next=page.next)


@routes.operation("DELETE", "/v1/datasets/<dataset_id>", problems=(404, 409))
@routes.response(204)
def delete_dataset(dataset_id: str) -> Response:
    """Delete a dataset and its bounds

    Refused while any run uses it.
    """
    datasets.delete_dataset(context(), dataset_id)
    return Response(status=204)


def table_of(given: dict[str, Any], one_label_will_do: bool = False) -> Table:
    return read_dataset(
        given["features"],
        given["labels"],
        given["feature_names"],
        context().limits,
        one_label_will_do,
    )


def file_options(query: dict[str, Any]) -> ReadOptions:
    query.setdefault("encoding", request.mimetype_params.get("charset"))
    return ReadOptions(**query)


def _add(upload: bodies.Upload, sha256: str, query: dict[str, Any], ticket: Ticket | None) -> str:
    name, one_label = query.pop("name"), query.pop("one_label", False)
    if is_json_object(upload, query):
        given = schemas.NewDataset().load(decode_object(upload.file.read()))
        table, name = table_of(given, one_label), given["name"] or name
    else:
        options = file_options(query | {"one_label": one_label})
        table = read_file(upload.file, upload.name, options, context().limits)
        name = name or (upload.name and upload.name.replace("\0", "")[:MAX_NAME_LENGTH])
    return datasets.add_dataset(context(), table, name, sha256, ticket)


def is_json_object(upload: bodies.Upload, options: dict[str, Any]) -> bool:
    """Tell the API's own object from a file of JSON records, which is an array."""
    if "format" in options or request.content_encoding:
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
