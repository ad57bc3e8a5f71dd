"""Routes for scorings."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

import sqlalchemy as sa
from flask import Response
from webargs.multidictproxy import MultiDictProxy

from novikoff.datasets import FILE_CONTENT, Dataset, file_options, is_json_object
from novikoff.db.tables import new_id
from novikoff.errors import ConflictError, InvalidError
from novikoff.ingest.bodies.json_values import decode_object
from novikoff.ingest.compression import size_of
from novikoff.ingest.options import ReadOptions
from novikoff.jobs.model import cancel
from novikoff.jobs.tables import PENDING, Status
from novikoff.predicting.answer_columns import Wanted, check_wanted
from novikoff.predicting.writing import as_csv, as_parquet
from novikoff.scorings import schemas, storing
from novikoff.scorings.dataset_parts import aligned
from novikoff.scorings.job import SCORE
from novikoff.scorings.results import records_from, tables_from
from novikoff.scorings.schemas import ScoringView, scoring_view
from novikoff.scorings.tables import Scoring
from novikoff.serving import Models, NamedModels
from novikoff.web import bodies, waiting
from novikoff.web.bodies import Upload
from novikoff.web.current import context
from novikoff.web.downloads import PARQUET, download, in_pieces
from novikoff.web.fields import MAX_NAME_LENGTH
from novikoff.web.idempotency import Ticket, create_once
from novikoff.web.paging import newest_first, number_cursor, paged
from novikoff.web.routing import FILE, Routes

routes = Routes("scorings", "A model's answers for every row of a file or a dataset.")
_JSON_CONTENT = {"application/json": {"schema": schemas.ScoringRequest}}


@routes.operation("POST", "/v1/scorings", (400, 404, 409, 411, 413), waits=True, creates=True)
@routes.doc(requestBody={"required": True, "content": _JSON_CONTENT | FILE_CONTENT})
@routes.query(schemas.ScoringQuery)
@routes.work_response(ScoringView, "scoring")
def create_scoring(**asked: Any) -> Response:
    """Score a file or a dataset

    Send a file, as the multipart part `file` or as the body itself, with `model` or `run_id` in
    the query. Or send JSON that names a dataset. A row that cannot be read gets its error, and the
    others are scored, so check `n_failed`. A large file goes quicker as the body than as a form.

    The file is deleted soon after the scoring ends. The rows stay, even if their run is deleted,
    until the scoring is deleted or pruned.
    """
    with bodies.upload() as upload, upload.hashing() as sha256:
        if upload.form:
            form = schemas.ScoringQuery(partial=True)
            asked |= form.load(MultiDictProxy(upload.form, form))
        asked = {name: value for name, value in asked.items() if value is not None}
        scoring_id = create_once(lambda ticket: _add(upload, asked, ticket), sha256, asked)
    waiting.wait_for(Scoring, scoring_id)
    return waiting.work_answer(_view(scoring_id), "scorings")


def _add(upload: Upload, asked: dict[str, Any], ticket: Ticket | None) -> str:
    options = _those_of(ReadOptions, asked)
    if is_dataset := is_json_object(upload, options):
        body = schemas.ScoringRequest().load(decode_object(upload.file.read()))
        asked = asked | {name: value for name, value in body.items() if value is not None}
    if ("model" in asked) == ("run_id" in asked):
        raise InvalidError("model: it is required, or else run_id, but not both.")
    if "model" in asked:
        served = context().instance(NamedModels).get(asked["model"], asked.get("version"))
        model, version = served.model, served.version
    elif "version" in asked:
        raise InvalidError("version: it goes with `model`, and a run has none. Leave it out.")
    else:
        model, version = context().instance(Models).get(asked["run_id"]), None
    check_wanted(model, wanted := Wanted(**_those_of(Wanted, asked)))

    file_name = asked.get("file_name") or (upload.name or "").replace("\0", "")[:MAX_NAME_LENGTH]
    scoring = Scoring(
        id=new_id(),
        name=asked.get("name") or file_name or None,
        run_id=model.run_id,
        model=asked.get("model"),
        version=version,
        options=asdict(file_options(**options)) | {"file_name": file_name},
        wanted=asdict(wanted),
        max_seconds=asked.get("max_seconds", schemas.DEFAULT_SECONDS),
    )
    if is_dataset:
        scoring.dataset_id = asked["dataset_id"]
        aligned(model, context().database.load(Dataset, asked["dataset_id"]))
    else:
        scoring.file_bytes = size_of(upload.file)
    return storing.add_scoring(
        context(), SCORE, scoring, None if is_dataset else upload.file, ticket
    )


def _those_of(record: Any, asked: dict[str, Any]) -> dict[str, Any]:
    return {one.name: asked[one.name] for one in fields(record) if one.name in asked}


@routes.operation("GET", "/v1/scorings")
@routes.query(schemas.ScoringsQuery)
@routes.response(200, schemas.ScoringPage)
def list_scorings(limit: int, cursor: str | None = None, **equal: str) -> Response:
    """List scorings, newest first"""
    query = sa.select(Scoring).filter_by(hidden_since=None, **equal)
    return newest_first(query, scoring_view, cursor, limit).answer("scorings")


@routes.operation("GET", "/v1/scorings/<scoring_id>", problems=(404,), waits=True)
@routes.response(200, ScoringView)
def get_scoring(scoring_id: str) -> Mapping[str, object]:
    """Get a scoring"""
    waiting.wait_for(Scoring, scoring_id)
    return _view(scoring_id)


@routes.operation("GET", "/v1/scorings/<scoring_id>/rows", problems=(404, 409, 429))
@routes.alt_response(200, schema={"type": "string"}, content_type="text/csv")
@routes.alt_response(200, schema=FILE, content_type=PARQUET)
@routes.query(schemas.ScoredRowsQuery)
@routes.response(200, schemas.ScoredRowPage)
def get_scored_rows(
    scoring_id: str, format: str, limit: int, cursor: str | None = None
) -> Response:
    """Page through a scoring's rows, or download them

    They come in the order in which they were sent. The scoring must have succeeded.
    """
    scoring = context().database.load(Scoring, scoring_id)
    if scoring.status != Status.SUCCEEDED:
        advice = f"Wait for it: GET /v1/scorings/{scoring_id} with the header `Prefer: wait=60`."
        advice = advice if scoring.status in PENDING else scoring.error or "Send it again."
        raise ConflictError(
            f"The scoring's status is {scoring.status}, so it has no rows. {advice}"
        )
    if format == "json":
        records = records_from(context(), scoring, number_cursor(cursor, 0))
        return paged(((record["row"], record) for record in records), limit).answer("rows")
    if cursor is not None:
        raise InvalidError(f"cursor: it is for pages of JSON, and {format} gives all rows.")
    tables, name = tables_from(context(), scoring, 0), f"{scoring_id}.{format}"
    if format == "csv":
        return download(in_pieces(as_csv(tables), end=b""), "text/csv", name)
    return download(as_parquet(tables), PARQUET, name)


@routes.operation("POST", "/v1/scorings/<scoring_id>/cancel", problems=(404,))
@routes.response(200, ScoringView)
def cancel_scoring(scoring_id: str) -> Mapping[str, object]:
    """Cancel a scoring

    One that has ended stays as it is.
    """
    cancel(context(), Scoring, scoring_id)
    return _view(scoring_id)


@routes.operation("DELETE", "/v1/scorings/<scoring_id>", problems=(404,))
@routes.response(204)
def delete_scoring(scoring_id: str) -> Response:
    """Delete a scoring, with its rows

    A pending one is stopped.
    """
    storing.delete_scoring(context(), scoring_id)
    return Response(status=204)


def _view(scoring_id: str) -> Mapping[str, object]:
    return scoring_view(context().database.load(Scoring, scoring_id))


ROUTES = [routes]
