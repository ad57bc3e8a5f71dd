"""Make a Flask application of some routes."""

from typing import Any

import msgspec
from flask import Flask, Response
from flask.json.provider import JSONProvider

from novikoff.context import Context
from novikoff.web import gate, openapi, problems
from novikoff.web.routing import Routes


class _Json(JSONProvider):
    """Writes floats exactly and fast, and what is not finite as null."""

    def dumps(self, obj: Any, **_: Any) -> str:
        return msgspec.json.encode(obj).decode()

    def loads(self, s: str | bytes, **_: Any) -> Any:
        return msgspec.json.decode(s)

    def response(self, *args: Any, **kwargs: Any) -> Response:
        body = msgspec.json.encode(self._prepare_response_obj(args, kwargs))
        return Response(body + b"\n", mimetype="application/json")


def build_app(context: Context, routes: list[Routes]) -> Flask:
    app = gate.GatedApp(context)
    app.json = _Json(app)
    app.config["MAX_CONTENT_LENGTH"] = context.limits.body_bytes
    problems.install(app)
    openapi.install(app, routes)
    return app
