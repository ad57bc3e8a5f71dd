"""Routes that read a trace."""

from typing import Any

from flask import Response, jsonify, make_response

from novikoff.api import streams
from novikoff.api.current import context
from novikoff.api.routing import (
    PENDING_HEADERS,
    Routes,
    View,
    answer_for_work,
    page_limit,
    wait_seconds,
)
from novikoff.api.schemas import traces as schemas
from novikoff.api.schemas.bounds import Bound
from novikoff.api.schemas.encoded_rows import EncodedRowPage, EncodedRowsQuery
from novikoff.operations import trace_reads
from novikoff.operations.bounds import BoundPendingError
from novikoff.operations.encoded_rows import read_encoded_rows

routes = Routes("traces", "The state after every update, replayed from the stored log.")

_STEP = {"step": 3, "epoch": 2, "row": 2, "label": -1, "score": 4, "weights": [1, 1], "bias": -1}


def _or_a_stream(view: View) -> View:
    for media_type in streams.MEDIA_TYPES.values():
        schema = {"type": "string"} | ({"format": "binary"} if "parquet" in media_type else {})
        view = routes.alt_response(200, schema=schema, content_type=media_type)(view)
    return view


@routes.operation("GET", "/v1/runs/<run_id>/trace", problems=(404,), waits=True)
@routes.alt_response(
    202, schema=Bound, description="The theorem waits for this bound", headers=PENDING_HEADERS
)
@_or_a_stream
@routes.arguments(schemas.TraceQuery, location="query")
@routes.response(
    200,
    schemas.StepPage,
    example={"total_steps": 7, "steps": [_STEP], "next": "4", "complete": True},
)
def get_trace(query: dict[str, Any], run_id: str) -> Response:
    """Read steps

    A trace can be tailed: until `complete`, `next` stays non-null for an open range.
    """
    form, limit = query.pop("format"), page_limit(query)
    try:
        selection = trace_reads.select_steps(context(), run_id, wait=wait_seconds(), **query)
    except BoundPendingError as pending:
        bound = Bound().dump(pending.view)
        return make_response(*answer_for_work(bound, f"/v1/bounds/{bound['id']}"))
    return _answer(selection, form, limit, run_id)


@routes.operation("GET", "/v1/runs/<run_id>/epochs", problems=(404,))
@_or_a_stream
@routes.arguments(schemas.EpochsQuery, location="query")
@routes.response(200, schemas.EpochPage)
def get_epochs(query: dict[str, Any], run_id: str) -> Response:
    """Read epochs"""
    form, limit = query.pop("format"), page_limit(query)
    return _answer(trace_reads.select_epochs(context(), run_id, **query), form, limit, run_id)


@routes.operation("GET", "/v1/runs/<run_id>/weights", problems=(404, 409))
@routes.arguments(schemas.WeightsQuery, location="query")
@routes.response(200, schemas.WeightPage)
def get_weights(query: dict[str, Any], run_id: str) -> Response:
    """Page through the non-zero weights, with their feature names"""
    limit = page_limit(query)
    return jsonify(trace_reads.read_weights(context(), run_id, limit, **query))


@routes.operation("GET", "/v1/runs/<run_id>/features", problems=(404, 409))
@routes.arguments(schemas.FeaturesQuery, location="query")
@routes.response(200, schemas.FeaturePage)
def get_features(query: dict[str, Any], run_id: str) -> Response:
    """Page through the names of the encoded features, in the order of the weights"""
    limit = page_limit(query)
    return jsonify(trace_reads.read_features(context(), run_id, limit, **query))


@routes.operation("GET", "/v1/runs/<run_id>/rows", problems=(404, 409))
@routes.arguments(EncodedRowsQuery, location="query")
@routes.response(200, EncodedRowPage)
def get_encoded_rows(query: dict[str, Any], run_id: str) -> Response:
    """Page through the training rows, in the units of the weights

    They are filled in, one-hot encoded and standardized as the run had them.
    """
    limit = page_limit(query)
    return jsonify(read_encoded_rows(context(), run_id, limit, **query))


def _answer(selection: trace_reads.Selection, form: str, limit: int, run_id: str) -> Response:
    things = f"{selection.key}s"
    if form != "json":
        return streams.respond(selection, form, f"{run_id}-{things}")
    page = selection.page(limit, context().limits.page_bytes)
    return jsonify(
        {
            f"total_{things}": selection.total,
            things: page.items,
            "next": page.next,
            "complete": selection.complete,
        }
    )
