"""The route that predicts."""

from typing import Any

from flask import Response, jsonify

from novikoff.api import bodies
from novikoff.api.current import context, service
from novikoff.api.datasets import FILE_CONTENT, file_options, is_json_object
from novikoff.api.routing import Routes
from novikoff.api.schemas import predictions as schemas
from novikoff.formats.json_rows import read_rows
from novikoff.formats.json_values import decode_object
from novikoff.formats.reading import read_file_rows
from novikoff.learning.arrays import Features
from novikoff.operations.labels import label_text
from novikoff.operations.predictions import Model

routes = Routes("predictions", "Labels, scores and distances for new rows.")

_BODY = schemas.PredictRequest()
_EXAMPLES = {
    "by position": {"value": {"features": [[4, 4], [0, 1]]}},
    "by name, at a step": {"value": {"features": [{"x0": 4, "x1": 4}], "step": 3}},
}


_JSON_CONTENT = {"application/json": {"schema": schemas.PredictRequest, "examples": _EXAMPLES}}


@routes.operation("POST", "/v1/runs/<run_id>/predict", problems=(400, 404, 409, 411, 413))
@routes.doc(requestBody={"required": True, "content": _JSON_CONTENT | FILE_CONTENT})
@routes.arguments(schemas.PredictQuery, location="query")
@routes.response(
    200,
    schemas.Predictions,
    example={"labels": [1, -1], "scores": [[5], [-2]], "distances": [[3.5355], [-1.4142]]},
)
def predict(query: dict[str, Any], run_id: str) -> Response:
    """Predict with a run

    Send rows as JSON, or a file like the one that it was trained on.
    A cancelled run predicts from its last checkpoint. A pending or failed run cannot predict.
    """
    model, cells = model_and_rows(run_id, query)
    return jsonify(model.predict(cells))


def model_and_rows(run_id: str, query: dict[str, Any]) -> tuple[Model, Features]:
    step, classifier = query.pop("step", None), query.pop("classifier", None)
    models, limits = service().models, context().limits
    with bodies.upload() as upload:
        if not is_json_object(upload, query):
            model = models.get(run_id, step, classifier)
            options = file_options(query)
            return model, read_file_rows(upload.file, upload.name, options, model.columns, limits)
        body = _BODY.load(decode_object(upload.file.read()))
    if body["classifier"] is not None:
        classifier = label_text(body["classifier"])
    model = models.get(run_id, step if body["step"] is None else body["step"], classifier)
    return model, read_rows(body["features"], model.columns, limits)
