"""The route that predicts."""

from typing import Any

from flask import Response, jsonify

from novikoff.api.current import context, service
from novikoff.api.routing import Routes
from novikoff.api.schemas import predictions as schemas
from novikoff.api.schemas.traces import ClassifierQuery
from novikoff.formats.json_rows import read_rows
from novikoff.operations.labels import label_text

routes = Routes("predictions", "Labels, scores and distances for new rows.")

_EXAMPLES = {
    "by position": {"value": {"features": [[4, 4], [0, 1]]}},
    "by name, at a step": {"value": {"features": [{"x0": 4, "x1": 4}], "step": 3}},
}


@routes.operation("POST", "/v1/runs/<run_id>/predict", problems=(400, 404, 409, 413))
@routes.arguments(ClassifierQuery, location="query")
@routes.arguments(schemas.PredictRequest, examples=_EXAMPLES)
@routes.response(
    200,
    schemas.Predictions,
    example={"labels": [1, -1], "scores": [[5], [-2]], "distances": [[3.5355], [-1.4142]]},
)
def predict(query: dict[str, Any], body: dict[str, Any], run_id: str) -> Response:
    """Predict with a run

    A cancelled run predicts from its last checkpoint. A pending or failed run cannot predict.
    """
    named = body["classifier"]
    classifier = query.get("classifier") if named is None else label_text(named)
    model = service().models.get(run_id, body["step"], classifier)
    return jsonify(model.predict(read_rows(body["features"], model.columns, context().limits)))
