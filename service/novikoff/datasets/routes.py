"""Routes for datasets."""

from typing import Any

from flask import Response
from sqlalchemy.orm import undefer
from webargs.multidictproxy import MultiDictProxy

from novikoff.datasets import deleting, schemas, storing
from novikoff.datasets.download import as_table
from novikoff.datasets.rows import all_rows, page_rows
from novikoff.datasets.schemas import DatasetView, dataset_view
from novikoff.datasets.searching import find_datasets
from novikoff.datasets.tables import Dataset
from novikoff.datasets.uploads import FILE_CONTENT, read_upload
from novikoff.db.tables import find
from novikoff.web import bodies
from novikoff.web.current import context
from novikoff.web.downloads import csv_download
from novikoff.web.idempotency import Ticket, create_once
from novikoff.web.routing import LOCATION, Routes

routes = Routes("datasets", "Labelled rows. A dataset's rows never change.")
_JSON_CONTENT = {"application/json": {"schema": schemas.NewDataset, "example": schemas.EXAMPLE}}


@routes.operation("POST", "/v1/datasets", problems=(400, 404, 411, 413), creates=True)
@routes.doc(requestBody={"required": True, "content": _JSON_CONTENT | FILE_CONTENT})
@routes.query(schemas.UploadQuery)
@routes.response(201, DatasetView, headers=LOCATION)
def create_dataset(**options: Any) -> tuple[DatasetView, int, dict[str, str]]:
    """Add a dataset

    Send JSON, or a file: as the multipart part `file`, or as the body itself. In JSON the types say
    what a cell is, so the options about a file's layout, label and gaps do not apply, and `drop`,
    `keep` and `categorical` apply only with `like`.
    """
    with bodies.upload() as upload, upload.hashing() as sha256:
        if upload.form:
            form = schemas.UploadQuery(partial=True)
            options |= form.load(MultiDictProxy(upload.form, form))

        def add(ticket: Ticket | None) -> str:
            return storing.add_dataset(context(), read_upload(upload, sha256, **options), ticket)

        dataset_id = create_once(add, sha256, upload.name, options)
    return get_dataset(dataset_id), 201, {"Location": f"/v1/datasets/{dataset_id}"}


@routes.operation("GET", "/v1/datasets")
@routes.query(schemas.DatasetsQuery)
def list_datasets(**asked: Any) -> schemas.DatasetPage:
    """Find datasets, newest first unless sorted otherwise"""
    with context().database.read() as session:
        return find_datasets(session, **asked)


@routes.operation("GET", "/v1/datasets/<dataset_id>", problems=(404,))
def get_dataset(dataset_id: str) -> DatasetView:
    """Get a dataset"""
    return dataset_view(context().database.load(Dataset, dataset_id, undefer(Dataset.changes)))


@routes.operation("PATCH", "/v1/datasets/<dataset_id>", problems=(400, 404))
@routes.body(schemas.DatasetChange)
def change_dataset(dataset_id: str, name: str | None) -> DatasetView:
    """Change a dataset's name"""
    with context().database.write() as session:
        loading = [undefer(Dataset.changes)]
        dataset = find(session, Dataset, dataset_id, options=loading, with_for_update=True)
        dataset.name = name
        return dataset_view(dataset)


@routes.operation("GET", "/v1/datasets/<dataset_id>/rows", problems=(404,))
@routes.alt_response(200, schema={"type": "string"}, content_type="text/csv")
@routes.query(schemas.RowsQuery)
@routes.response(200, schemas.RowPage)
def get_rows(
    dataset_id: str,
    format: str,
    limit: int,
    cursor: str | None = None,
    row: list[int] | None = None,
) -> Response:
    """Page through a dataset's rows, or download them

    A download is UTF-8 with commas and decimal points, under the file's own header if it had one.
    It has the ids, groups, weights and optional columns, but no column or line that was left out.
    A number has its shortest form, a missing cell is empty, and a text that a spreadsheet would
    take for a formula gets a leading `'`.
    """
    dataset = context().database.load(Dataset, dataset_id)
    if format == "csv":
        rows = all_rows(context(), dataset, cursor, row)
        return csv_download(as_table(context(), dataset, rows), dataset_id)
    return page_rows(context(), dataset, cursor, limit, row).answer("rows")


@routes.operation("DELETE", "/v1/datasets/<dataset_id>", problems=(404, 409))
@routes.response(204)
def delete_dataset(dataset_id: str) -> Response:
    """Delete a dataset, with its bounds and audits

    Refused while any run uses it.
    """
    deleting.delete_dataset(context(), dataset_id)
    return Response(status=204)


ROUTES = [routes]
