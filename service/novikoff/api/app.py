"""Put the application together."""

import json
from collections.abc import Callable
from typing import Any

import msgspec
import yaml
from flask import Flask, Response
from flask.json.provider import JSONProvider

from novikoff.api import (
    access,
    bodies,
    bounds,
    datasets,
    evaluations,
    exports,
    health,
    holding,
    inference,
    materializations,
    metrics,
    models,
    predictions,
    problems,
    recording,
    runs,
    spec,
    traces,
)
from novikoff.api.current import Service
from novikoff.api.shortcut import Shortcut
from novikoff.operations.context import Context
from novikoff.settings import Settings


class _Json(JSONProvider):
    """Writes floats exactly and fast, and what is not finite as null."""

    def dumps(self, obj: Any, **_: Any) -> str:
        return msgspec.json.encode(obj).decode()

    def loads(self, s: str | bytes, **_: Any) -> Any:
        return msgspec.json.decode(s)

    def response(self, *args: Any, **kwargs: Any) -> Response:
        body = msgspec.json.encode(self._prepare_response_obj(args, kwargs))
        return Response(body + b"\n", mimetype="application/json")


class _Flask(Flask):
    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """Nothing here is async, and Flask would check a dozen functions for it per request."""
        return func


def create_app(settings: Settings) -> Flask:
    """Build the application. Nothing connects to the database until a request needs it."""
    app = _Flask("novikoff", static_folder=None)
    app.json = _Json(app)
    app.config["MAX_CONTENT_LENGTH"] = settings.limits.body_bytes
    app.extensions["novikoff"] = service = Service(Context(settings))
    app.wsgi_app = Shortcut(service, app.wsgi_app)  # type: ignore[method-assign]
    app.after_request(bodies.close_if_unread)
    problems.install(app)
    recording.install(app)
    access.install(app)
    holding.install(app)
    spec.install(
        app,
        [
            datasets.routes,
            runs.routes,
            predictions.routes,
            traces.routes,
            bounds.routes,
            models.routes,
            inference.routes,
            evaluations.routes,
            exports.routes,
            materializations.routes,
            health.routes,
            metrics.routes,
        ],
    )
    return app


def openapi_yaml() -> str:
    document = create_app(Settings()).test_client().get("/openapi.json").data
    return yaml.safe_dump(json.loads(document), sort_keys=False, allow_unicode=True, width=100)
