"""Routes that read a trace, and that put its steps where SQL can read them."""

from itertools import compress
from typing import Any
from urllib.parse import quote

from flask import Response, jsonify

from novikoff.bounds import BoundView, bound_view
from novikoff.datasets import label_text
from novikoff.db.tables import find
from novikoff.runs import ClassifierQuery, Run
from novikoff.traces import corrections, schemas, streams
from novikoff.traces.features import read_encoded_rows, read_features, read_weights
from novikoff.traces.materializing import request_steps
from novikoff.traces.ranges import BoundPendingError, TraceRange, select_epochs, select_steps
from novikoff.traces.tables import Materialization
from novikoff.web import waiting
from novikoff.web.current import context
from novikoff.web.idempotency import create_once
from novikoff.web.records import shown
from novikoff.web.routing import Routes, View

routes = Routes("traces", "The state after every update, replayed from the stored log.")

_STEP = {"step": 3, "epoch": 2, "row": 2, "label": -1, "score": 4, "weights": [1, 1], "bias": -1}
_NAMED_LETTERS = 40
_PAGE = {"total_steps": 7, "steps": [_STEP], "next": "4", "complete": True}


def _or_a_stream(view: View) -> View:
    for media_type in streams.MEDIA_TYPES.values():
        schema = {"type": "string"} | ({"format": "binary"} if "parquet" in media_type else {})
        view = routes.alt_response(200, schema=schema, content_type=media_type)(view)
    return view


@routes.operation("GET", "/v1/runs/<run_id>/trace", problems=(404,), waits=True)
@routes.pending_response(BoundView, "The theorem waits for this bound")
@_or_a_stream
@routes.query(schemas.TraceQuery)
@routes.response(200, schemas.StepPage, example=_PAGE)
def get_trace(run_id: str, format: str, limit: int, **query: Any) -> Response:
    """Read steps

    A trace can be tailed: until `complete`, `next` stays non-null for an open range.
    A download has the range as it stood when the request began, with a column `w_<feature>` for
    each weight. In CSV, text that a spreadsheet would take for a formula gets a leading `'`. With a
    solver, each iteration is a step whose `row`, `label` and `score` are null.

    `include=loss` costs a pass over the rows for each step, and gives null for a streamed run.
    `include=theorem` waits for the bound as long as `Prefer: wait` says, or else 5 seconds, and
    then answers 202.
    """
    try:
        span = select_steps(context(), run_id, **query)
    except BoundPendingError as pending:
        return waiting.work_answer(bound_view(pending.bound), "bounds")
    return _answer(span, format, limit, run_id, query.get("classifier"))


@routes.operation("GET", "/v1/runs/<run_id>/epochs", problems=(404,))
@_or_a_stream
@routes.query(schemas.EpochsQuery)
@routes.response(200, schemas.EpochPage)
def get_epochs(run_id: str, format: str, limit: int, **query: Any) -> Response:
    """Read epochs"""
    span = select_epochs(context(), run_id, **query)
    return _answer(span, format, limit, run_id, query.get("classifier"))


@routes.operation("GET", "/v1/runs/<run_id>/weights", problems=(404, 409))
@routes.query(schemas.WeightsQuery)
def get_weights(run_id: str, **query: Any) -> schemas.WeightPage:
    """Page through the non-zero weights, with their feature names"""
    return read_weights(context(), run_id, **query)


@routes.operation("GET", "/v1/runs/<run_id>/features", problems=(404, 409))
@routes.query(schemas.FeaturesQuery)
def get_features(run_id: str, **query: Any) -> schemas.FeaturePage:
    """Page through the names of the encoded features, in the order of the weights"""
    return read_features(context(), run_id, **query)


@routes.operation("GET", "/v1/runs/<run_id>/rows", problems=(404, 409))
@routes.query(schemas.EncodedRowsQuery)
def get_encoded_rows(run_id: str, **query: Any) -> schemas.EncodedRowPage:
    """Page through the training rows, in the units of the weights

    They are filled in, one-hot encoded and standardized as the run had them.
    """
    return read_encoded_rows(context(), run_id, **query)


def _answer(
    span: TraceRange, form: str, limit: int, run_id: str, classifier: str | None
) -> Response:
    things = f"{span.key}s"
    if form != "json":
        # A header takes only ASCII, and a browser undoes these escapes.
        label = classifier and quote(classifier[:_NAMED_LETTERS], safe="")
        extent = None if span.last is None else f"{span.first}-to-{span.last}"
        return streams.respond(span, form, "-".join(filter(None, [run_id, label, things, extent])))
    page = span.page(limit, context().limits.page_bytes)
    content = {f"total_{things}": span.total, things: page.items, "next": page.next}
    return jsonify(content | {"complete": span.complete})


materializations = Routes(
    "materializations", "Steps of any run as plain rows of the table `trace_steps`."
)

_EXAMPLES = {"every other step": {"value": {"from_step": 0, "to_step": 100, "every": 2}}}


@materializations.operation(
    "POST", "/v1/runs/<run_id>/trace/materialize", (400, 404, 409), waits=True, creates=True
)
@materializations.query(ClassifierQuery, as_kwargs=False)
@materializations.body(schemas.MaterializeRequest, required=False, examples=_EXAMPLES)
@materializations.work_response(schemas.MaterializationView, "work")
def materialize_trace(query: dict[str, str], run_id: str, **body: Any) -> Response:
    """Write a range of steps into `trace_steps`

    Asking for the same steps again gives the same job, and takes it up again if it has failed.
    """
    label = body["classifier"]
    body["classifier"] = query.get("classifier") if label is None else label_text(label)
    work_id = create_once(
        lambda ticket: request_steps(context(), run_id, ticket=ticket, **body), body
    )
    return waiting.work_answer(get_materialization(work_id), "materializations")


@materializations.operation("GET", "/v1/materializations/<materialization_id>", (404,), waits=True)
def get_materialization(materialization_id: str) -> schemas.MaterializationView:
    """Get the state of a materialization"""
    waiting.wait_for(Materialization, materialization_id)
    with context().database.read() as session:
        work = find(session, Materialization, materialization_id)
        run = find(session, Run, work.run_id)
    labels = list(compress(run.positive_labels, work.counts))
    more = {"classifiers": labels, "to_step": work.to_step, "total_steps": work.total_steps}
    return shown(schemas.MaterializationView, vars(work) | more)


ROUTES = [routes, corrections.routes, materializations]
