"""Routes for named models."""

from functools import partial
from typing import Any

from flask import Response

from novikoff.api import predictions, retries
from novikoff.api.current import context, service
from novikoff.api.routing import Routes, page_limit
from novikoff.api.schemas import models as schemas
from novikoff.operations import naming

routes = Routes("models", "Names that point at runs, so that callers need not know a run's id.")

VERSION_HEADER = "Novikoff-Model-Version"
_HEADERS = {VERSION_HEADER: {"description": "As `version`.", "schema": {"type": "integer"}}}


@routes.operation("GET", "/v1/models")
@routes.arguments(schemas.ModelsQuery, location="query")
@routes.response(200, schemas.ModelPage)
def list_models(query: dict[str, Any]) -> dict[str, Any]:
    """List models by name, each at its current version"""
    page = naming.list_models(context(), query.get("cursor"), page_limit(query))
    return {"models": page.items, "next": page.next}


@routes.operation("PUT", "/v1/models/<name>", problems=(400, 404, 409))
@routes.arguments(schemas.PointRequest)
@routes.response(200, schemas.ModelVersion)
def put_model(body: dict[str, Any], name: str) -> naming.View:
    """Point a name at a run, as a new version

    A name is 1 to 128 ASCII letters, digits, dots, hyphens and underscores, and starts with a
    letter or a digit. If it points at that run already, nothing changes.
    """
    version = naming.point(context(), name, **body)
    service().named.note_change()
    return version


@routes.operation("GET", "/v1/models/<name>", problems=(404,))
@routes.response(200, schemas.ModelVersion)
def get_model(name: str) -> naming.View:
    """Get a model's current version"""
    return naming.get_version(context(), name)


@routes.operation("DELETE", "/v1/models/<name>", problems=(404,))
@routes.response(204)
def delete_model(name: str) -> Response:
    """Delete a name and its history

    Its runs stay.
    """
    naming.delete_model(context(), name)
    service().named.note_change()
    return Response(status=204)


@routes.operation("GET", "/v1/models/<name>/history", problems=(404,))
@routes.arguments(schemas.ModelsQuery, location="query")
@routes.response(200, schemas.VersionPage)
def get_model_history(query: dict[str, Any], name: str) -> dict[str, Any]:
    """List a model's versions, newest first"""
    page = naming.list_versions(context(), name, query.get("cursor"), page_limit(query))
    return {"versions": page.items, "next": page.next}


@routes.operation("POST", "/v1/models/<name>/rollback", problems=(400, 404, 409), creates=True)
@routes.arguments(schemas.RollbackRequest, required=False)
@routes.response(200, schemas.ModelVersion)
def roll_back_model(body: dict[str, Any], name: str) -> naming.View:
    """Point a name at an earlier version's run, as a new version"""
    version = retries.once(
        lambda ticket: str(naming.roll_back(context(), name, ticket=ticket, **body)), body
    )
    service().named.note_change()
    return naming.get_version(context(), name, int(version))


@routes.operation("POST", "/v1/models/<name>/predict", problems=(400, 404, 409, 411, 413))
@predictions.takes_rows
@routes.arguments(schemas.NamedPredictQuery, location="query")
@routes.response(200, schemas.NamedPredictions, headers=_HEADERS)
def predict_by_name(query: dict[str, Any], name: str) -> Response:
    """Predict with the run that a name points at"""
    served = service().named.get(name, query.pop("version", None))
    narrowed = partial(service().models.narrowed, served.model, served.run_id)
    response = predictions.answer(narrowed, query, version=served.version, run_id=served.run_id)
    response.headers[VERSION_HEADER] = str(served.version)
    return response
