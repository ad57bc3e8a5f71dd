"""Routes that read a trace, and that put its steps where SQL can read them."""

from typing import Any

from flask import Response, jsonify, make_response

from novikoff.bounds import BoundSchema, BoundView
from novikoff.datasets import label_text
from novikoff.db.tables import find
from novikoff.runs import ClassifierQuery, Run
from novikoff.traces import schemas, streams
from novikoff.traces.features import read_encoded_rows, read_features, read_weights
from novikoff.traces.materializing import request_steps
from novikoff.traces.ranges import BoundPendingError, TraceRange, select_epochs, select_steps
from novikoff.traces.tables import Materialization
from novikoff.traces.trace import Record
from novikoff.web import waiting
from novikoff.web.current import context
from novikoff.web.idempotency import create_once
from novikoff.web.routing import PENDING_HEADERS, Routes, View, WorkAnswer

routes = Routes("traces", "The state after every update, replayed from the stored log.")

_STEP = {"step": 3, "epoch": 2, "row": 2, "label": -1, "score": 4, "weights": [1, 1], "bias": -1}


def _or_a_stream(view: View) -> View:
    for media_type in streams.MEDIA_TYPES.values():
        schema = {"type": "string"} | ({"format": "binary"} if "parquet" in media_type else {})
        view = routes.alt_response(200, schema=schema, content_type=media_type)(view)
    return view


@routes.operation("GET", "/v1/runs/<run_id>/trace", problems=(404,), waits=True)
@routes.alt_response(
    202, schema=BoundSchema, description="The theorem waits for this bound", headers=PENDING_HEADERS
)
@_or_a_stream
@routes.query(schemas.TraceQuery)
@routes.response(
    200,
    schemas.StepPage,
    example={"total_steps": 7, "steps": [_STEP], "next": "4", "complete": True},
)
def get_trace(run_id: str, format: str, limit: int, **query: Any) -> Response:
    """Read steps

    A trace can be tailed: until `complete`, `next` stays non-null for an open range.
    """
    try:
        span = select_steps(context(), run_id, **query)
    except BoundPendingError as pending:
        view = BoundView.of(pending.bound)
        how = waiting.status_and_headers(view.status, f"/v1/bounds/{view.id}")
        return make_response(BoundSchema().dump(view), *how)
    return _answer(span, format, limit, run_id)


@routes.operation("GET", "/v1/runs/<run_id>/epochs", problems=(404,))
@_or_a_stream
@routes.query(schemas.EpochsQuery)
@routes.response(200, schemas.EpochPage)
def get_epochs(run_id: str, format: str, limit: int, **query: Any) -> Response:
    """Read epochs"""
    return _answer(select_epochs(context(), run_id, **query), format, limit, run_id)


@routes.operation("GET", "/v1/runs/<run_id>/weights", problems=(404, 409))
@routes.query(schemas.WeightsQuery)
@routes.response(200, schemas.WeightPage)
def get_weights(run_id: str, **query: Any) -> Response:
    """Page through the non-zero weights, with their feature names"""
    return jsonify(read_weights(context(), run_id, **query))


@routes.operation("GET", "/v1/runs/<run_id>/features", problems=(404, 409))
@routes.query(schemas.FeaturesQuery)
@routes.response(200, schemas.FeaturePage)
def get_features(run_id: str, **query: Any) -> Response:
    """Page through the names of the encoded features, in the order of the weights"""
    return jsonify(read_features(context(), run_id, **query))


@routes.operation("GET", "/v1/runs/<run_id>/rows", problems=(404, 409))
@routes.query(schemas.EncodedRowsQuery)
@routes.response(200, schemas.EncodedRowPage)
def get_encoded_rows(run_id: str, **query: Any) -> Response:
    """Page through the training rows, in the units of the weights

    They are filled in, one-hot encoded and standardized as the run had them.
    """
    return jsonify(read_encoded_rows(context(), run_id, **query))


def _answer(span: TraceRange, form: str, limit: int, run_id: str) -> Response:
    things = f"{span.key}s"
    if form != "json":
        return streams.respond(span, form, f"{run_id}-{things}")
    page = span.page(limit, context().limits.page_bytes)
    return jsonify(
        {
            f"total_{things}": span.total,
            things: page.items,
            "next": page.next,
            "complete": span.complete,
        }
    )


materializations = Routes(
    "materializations", "Steps of any run as plain rows of the table `trace_steps`."
)

_EXAMPLES = {"every other step": {"value": {"from_step": 0, "to_step": 100, "every": 2}}}


@materializations.operation(
    "POST", "/v1/runs/<run_id>/trace/materialize", (400, 404, 409), waits=True, creates=True
)
@materializations.query(ClassifierQuery, as_kwargs=False)
@materializations.body(schemas.MaterializeRequest, required=False, examples=_EXAMPLES)
@materializations.work_response(schemas.Materialization, "work")
def materialize_trace(query: dict[str, str], run_id: str, **body: Any) -> WorkAnswer:
    """Write a range of steps into `trace_steps`

    Asking for the same steps again gives the same job, and takes it up again if it has failed.
    """
    label = body["classifier"]
    body["classifier"] = query.get("classifier") if label is None else label_text(label)
    work_id = create_once(
        lambda ticket: request_steps(context(), run_id, ticket=ticket, **body), body
    )
    view = _awaited_materialization(work_id)
    return view, *waiting.status_and_headers(view["status"], f"/v1/materializations/{work_id}")


@materializations.operation(
    "GET", "/v1/materializations/<materialization_id>", problems=(404,), waits=True
)
@materializations.response(200, schemas.Materialization)
def get_materialization(materialization_id: str) -> Record:
    """Get the state of a materialization"""
    return _awaited_materialization(materialization_id)


def _awaited_materialization(work_id: str) -> Record:
    waiting.wait_for(Materialization, work_id)
    with context().database.read() as session:
        work = find(session, Materialization, work_id)
        run = find(session, Run, work.run_id)
    counted = zip(run.classifiers, work.counts, strict=True)
    labels = [run.labels[one.label_code] for one, count in counted if count]
    return vars(work) | {
        "classifiers": labels,
        "to_step": work.to_step,
        "total_steps": work.total_steps,
    }


ROUTES = [routes, materializations]
