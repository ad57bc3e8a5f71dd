"""Routes that predict, and routes for the names of models."""

from typing import Any

from flask import Response

from novikoff.datasets import FILE_CONTENT
from novikoff.serving import naming, schemas, v2_routes
from novikoff.serving.caches import Models, NamedModels
from novikoff.serving.predicting import CSV, NPY, WARNINGS_HEADER, answer, receiving_rows
from novikoff.serving.schemas import ModelVersionView
from novikoff.serving.usage import Usage
from novikoff.web import current
from novikoff.web.current import context
from novikoff.web.idempotency import create_once
from novikoff.web.keyring import Role
from novikoff.web.routing import FILE, Routes, View
from novikoff.web.schemas import PageQuery

predictions = Routes("predictions", "Labels, scores and distances for new rows.")
routes = Routes("models", "Names that point at runs, so that callers need not know a run's id.")
VERSION_HEADER = "Novikoff-Model-Version"
_VERSION = {VERSION_HEADER: {"description": "As `version`.", "schema": {"type": "integer"}}}
_WARNINGS = {
    WARNINGS_HEADER: {
        "description": "With CSV or .npy, the first `warnings` as a JSON array, if there are any.",
        "schema": {"type": "string"},
    }
}
_EXAMPLES = {
    "by position": {"value": {"features": [[4, 4], [0, 1]]}},
    "by name, at a step": {"value": {"features": [{"x0": 4, "x1": 4}], "step": 3}},
}
_JSON_CONTENT = {"application/json": {"schema": schemas.PredictRequest, "examples": _EXAMPLES}}


def _takes_rows(view: View) -> View:
    content = _JSON_CONTENT | FILE_CONTENT | {NPY: {"schema": FILE}}
    view = routes.doc(requestBody={"required": True, "content": content})(view)
    view = routes.alt_response(200, schema={"type": "string"}, content_type=CSV)(view)
    return routes.alt_response(200, schema=FILE, content_type=NPY)(view)


@predictions.operation(
    "POST", "/v1/runs/<run_id>/predict", (400, 404, 409, 411, 413), role=Role.PREDICT
)
@_takes_rows
@predictions.query(schemas.PredictQuery)
@predictions.response(
    200,
    schemas.Predictions,
    example={
        "labels": [1, -1],
        "scores": [[5], [-2]],
        "distances": [[3.5355], [-1.4142]],
        "warnings": [],
    },
    headers=_WARNINGS,
)
def predict(run_id: str, **query: Any) -> Response:
    """Predict with a run

    Send rows as JSON, as a .npy array, or as a file like the one that it was trained on.
    A run predicts as soon as it is trained, even while it awaits its verdict. A cancelled run
    predicts from its last checkpoint, and a failed one cannot predict.

    An array is rows × columns of numbers, booleans or text, in which NaN is a missing cell. In an
    array of labels, a rest of several is "", or "(rest)" if that is a label. CSV has each row's id,
    label and probabilities, or else its scores. An answer of very many scores is computed while it
    is sent, but any refusal comes before it begins.
    """
    with receiving_rows() as upload:
        return answer(context().instance(Models).get(run_id), upload, {}, None, **query)


@routes.operation("GET", "/v1/models")
@routes.query(PageQuery)
@routes.response(200, schemas.ModelPage)
def list_models(limit: int, cursor: str | None = None) -> Response:
    """List models by name, each at its current version"""
    return naming.list_models(context(), cursor, limit).answer("models")


@routes.operation("GET", "/v1/models/<name>", problems=(404,))
def get_model(name: str) -> ModelVersionView:
    """Get a model's current version"""
    return naming.get_version(context(), name)


@routes.operation("DELETE", "/v1/models/<name>", problems=(404,))
@routes.response(204)
def delete_model(name: str) -> Response:
    """Delete a name, with its history, its guard and its counters

    Its runs stay. Its pending feedback fails.
    """
    naming.delete_model(context(), name)
    context().instance(NamedModels).note_change()
    return Response(status=204)


@routes.operation("GET", "/v1/models/<name>/history", problems=(404,))
@routes.query(PageQuery)
@routes.response(200, schemas.VersionPage)
def get_model_history(name: str, limit: int, cursor: str | None = None) -> Response:
    """List a model's versions, newest first"""
    return naming.list_versions(context(), name, cursor, limit).answer("versions")


@routes.operation("POST", "/v1/models/<name>/rollback", problems=(400, 404, 409), creates=True)
@routes.body(schemas.RollbackRequest, required=False)
def roll_back_model(name: str, **body: int | None) -> ModelVersionView:
    """Point a name at an earlier version's run, as a new version

    Neither a guard nor other columns or labels stand in its way. A second rollback undoes the
    first, so send an `Idempotency-Key` if you might retry.
    """
    key = current.request().caller.name
    version = create_once(
        lambda ticket: str(naming.roll_back(context(), name, key=key, ticket=ticket, **body)), body
    )
    context().instance(NamedModels).note_change()
    return naming.get_version(context(), name, int(version))


@routes.operation("POST", "/v1/models/<name>/predict", (400, 404, 409, 411, 413), role=Role.PREDICT)
@_takes_rows
@routes.query(schemas.NamedPredictQuery)
@routes.response(200, schemas.NamedPredictions, headers=_VERSION | _WARNINGS)
def predict_by_name(name: str, version: int | None = None, **query: Any) -> Response:
    """Predict with the run that a name points at

    It takes and gives what a run's own route does. The API process that made a switch shows it at
    once, and the others within half a second. An answer always comes from the version it names.
    """
    with receiving_rows() as upload:
        served = context().instance(NamedModels).get(name, version)
        more = {"version": served.version, "run_id": served.model.run_id}
        response = answer(served.model, upload, more, Usage(served), **query)
    response.headers.add(VERSION_HEADER, str(served.version))
    return response


ROUTES = [predictions, routes, v2_routes.routes]
