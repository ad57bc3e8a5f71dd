"""The routes that hand a model over."""

from flask import Response, jsonify

from novikoff.exports import schemas
from novikoff.exports.json_export import as_json
from novikoff.exports.onnx_export import as_onnx, can_write_onnx
from novikoff.serving import Models
from novikoff.web.current import context
from novikoff.web.routing import FILE, Routes

routes = Routes("exports", "Models that predict without this service.")

_BINARY = "application/octet-stream"


@routes.operation("GET", "/v1/runs/<run_id>/export", problems=(404, 409))
@routes.alt_response(200, schema=FILE, content_type=_BINARY)
@routes.query(schemas.ExportQuery)
@routes.response(200, schemas.ExportedModel)
def export_run(run_id: str, format: str) -> Response:
    """Export a run's model, with its preprocessing

    Both formats are in double precision. ONNX is refused for a run with text columns.
    """
    model, limits = context().instance(Models).get(run_id), context().limits
    if format == "json":
        response = jsonify(as_json(model, limits))
    else:
        response = Response(as_onnx(model, limits), mimetype=_BINARY)
    response.headers.set("Content-Disposition", "attachment", filename=f"{run_id}.{format}")
    return response


@routes.operation("GET", "/v1/runs/<run_id>/export/formats", problems=(404, 409))
def list_export_formats(run_id: str) -> schemas.ExportFormats:
    """List the formats in which a run's model can be exported"""
    model = context().instance(Models).get(run_id)
    return {"formats": ["json", "onnx"] if can_write_onnx(model) else ["json"]}


ROUTES = [routes]
