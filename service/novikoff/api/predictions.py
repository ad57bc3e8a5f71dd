"""The route that predicts with a run, and what predicting by name shares with it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from flask import Response, jsonify, request

from novikoff.api import bodies
from novikoff.api.current import context, service
from novikoff.api.datasets import FILE, FILE_CONTENT, file_options, is_json_object
from novikoff.api.routing import Routes, View
from novikoff.api.schemas import predictions as schemas
from novikoff.errors import InvalidError
from novikoff.ingest.bodies import npy
from novikoff.ingest.bodies.arrays import cells_of
from novikoff.ingest.bodies.json_rows import read_rows
from novikoff.ingest.bodies.json_values import decode_object
from novikoff.ingest.reading import read_file_rows
from novikoff.learning.arrays import Features
from novikoff.operations.labels import label_text
from novikoff.operations.predictions import Model

routes = Routes("predictions", "Labels, scores and distances for new rows.")

NPY = "application/x-npy"

ModelAt = Callable[[int | None, str | None], Model]
"""Gives the model for a step and a classifier."""

_BODY = schemas.PredictRequest()
_EXAMPLES = {
    "by position": {"value": {"features": [[4, 4], [0, 1]]}},
    "by name, at a step": {"value": {"features": [{"x0": 4, "x1": 4}], "step": 3}},
}
_JSON_CONTENT = {"application/json": {"schema": schemas.PredictRequest, "examples": _EXAMPLES}}


def takes_rows(view: View) -> View:
    content = _JSON_CONTENT | FILE_CONTENT | {NPY: {"schema": FILE}}
    view = routes.doc(requestBody={"required": True, "content": content})(view)
    return routes.alt_response(200, schema=FILE, content_type=NPY)(view)


@routes.operation("POST", "/v1/runs/<run_id>/predict", problems=(400, 404, 409, 411, 413))
@takes_rows
@routes.arguments(schemas.PredictQuery, location="query")
@routes.response(
    200,
    schemas.Predictions,
    example={"labels": [1, -1], "scores": [[5], [-2]], "distances": [[3.5355], [-1.4142]]},
)
def predict(query: dict[str, Any], run_id: str) -> Response:
    """Predict with a run

    Send rows as JSON, as a .npy array, or as a file like the one that it was trained on.
    A cancelled run predicts from its last checkpoint. A pending or failed run cannot predict.
    """
    return answer(partial(service().models.get, run_id), query)


def answer(model_at: ModelAt, query: dict[str, Any], **more: Any) -> Response:
    """Predict the request's rows. `more` is added to an answer in JSON."""
    output, as_array = query.pop("output", None), _accepts_npy()
    model, cells = model_and_rows(model_at, query)
    if as_array:
        array = model.tensor(output or "labels", model.scores(cells))
        return Response(npy.write_npy(array, context().limits), mimetype=NPY)
    if output is not None:
        raise InvalidError(f"output: it picks the array of a .npy answer. Send `Accept: {NPY}`.")
    return jsonify(model.predict(cells) | more)


def model_and_rows(model_at: ModelAt, query: dict[str, Any]) -> tuple[Model, Features]:
    step, classifier = query.pop("step", None), query.pop("classifier", None)
    limits = context().limits
    if request.mimetype == NPY:
        return _with_array(bodies.self_delimiting_body(), model_at(step, classifier), query)
    with bodies.upload() as upload:
        is_array = upload.file.read(len(npy.MAGIC)) == npy.MAGIC
        upload.file.seek(0)
        if is_array:
            return _with_array(upload.file.read(), model_at(step, classifier), query)
        if not is_json_object(upload, query):
            model = model_at(step, classifier)
            options = file_options(query)
            return model, read_file_rows(upload.file, upload.name, options, model.columns, limits)
        body = _BODY.load(decode_object(upload.file.read()))
    if body["classifier"] is not None:
        classifier = label_text(body["classifier"])
    model = model_at(step if body["step"] is None else body["step"], classifier)
    return model, read_rows(body["features"], model.columns, limits)


def _with_array(body: bytes, model: Model, options: dict[str, Any]) -> tuple[Model, Features]:
    fills_missing = options.pop("missing", None) != "reject"
    if options:
        raise InvalidError(f"{next(iter(options))}: this option does not apply to a .npy array.")
    array = npy.read_npy(body, model.columns, context().limits)
    return model, cells_of(array, model.columns, fills_missing)


def _accepts_npy() -> bool:
    # Parsing the header takes a good part of a one-row request.
    if NPY not in request.headers.get("Accept", "").lower():
        return False
    return request.accept_mimetypes.best_match(["application/json", NPY]) == NPY
