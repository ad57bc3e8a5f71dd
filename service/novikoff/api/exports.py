"""The route that hands a model over."""

from typing import Any

from flask import Response, jsonify

from novikoff.api.current import context, service
from novikoff.api.datasets import FILE
from novikoff.api.routing import Routes
from novikoff.api.schemas import exports as schemas
from novikoff.operations.exports import as_json
from novikoff.operations.onnx_export import as_onnx

routes = Routes("exports", "Models that predict without this service.")

_BINARY = "application/octet-stream"


@routes.operation("GET", "/v1/runs/<run_id>/export", problems=(404, 409))
@routes.alt_response(200, schema=FILE, content_type=_BINARY)
@routes.arguments(schemas.ExportQuery, location="query")
@routes.response(200, schemas.ExportedModel)
def export_run(query: dict[str, Any], run_id: str) -> Response:
    """Export a run's model, with its preprocessing

    Both formats are in double precision. ONNX is refused for a run with category columns.
    """
    form, model, limits = query["format"], service().models.get(run_id), context().limits
    if form == "json":
        response = jsonify(as_json(model, run_id, limits))
    else:
        response = Response(as_onnx(model, run_id, limits), mimetype=_BINARY)
    response.headers.set("Content-Disposition", "attachment", filename=f"{run_id}.{form}")
    return response
