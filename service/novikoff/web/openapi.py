"""The OpenAPI document."""

from http import HTTPStatus
from importlib.metadata import version
from typing import Any

import flask_smorest
from flask import Flask, Response, jsonify
from marshmallow import fields, validate

from novikoff.web import access, docs_page, problems
from novikoff.web.records import schema_of
from novikoff.web.routing import Routes

_DESCRIPTION = """\
Trains perceptrons and shows its work: the weights after every update, the convergence theorem's
bound, and, for data that is not linearly separable, the rows that prove it.

Errors are RFC 9457 problems. Unknown fields are refused. Work that a worker does answers 202
while it is pending; send `Prefer: wait=N` to be answered once it has ended. The request that
started it then answers 200, however the work ended, and a GET of its `Location` always does.
"1" is no number, and 1 is no boolean. A 429 has `Retry-After`, and has created nothing. Every
answer has an `X-Request-ID`, which is in the log too, and is the request's own if it had one.

If the server has API keys, send one as `Authorization: Bearer KEY`. An operation's
`x-roles` lists the roles whose keys may call it.
"""
_KEY = {
    "type": "http",
    "scheme": "bearer",
    "description": "A stored key, or one of NOVIKOFF_API_KEYS. A server with none asks for none.",
}


class _Api(flask_smorest.Api):  # type: ignore[misc]
    def _register_error_handlers(self) -> None:
        """Leave errors to `problems`. The library's handler drops headers such as Allow."""

    def _register_responses(self) -> None:
        content = {problems.MEDIA_TYPE: {"schema": schema_of(problems.ProblemView)}}
        names = {problems.component_of(n): problems.title_of(n) for n in HTTPStatus if n >= 400}
        for name, phrase in (names | {self.DEFAULT_ERROR_RESPONSE_NAME: "Any other error"}).items():
            response = {"description": phrase, "content": content}
            self.spec.components.response(name, response, lazy=True)


def install(app: Flask, blueprints: list[Routes]) -> None:
    app.config.update(
        API_TITLE="Novikoff",
        API_VERSION=version("novikoff"),
        OPENAPI_VERSION="3.1.0",
        API_SPEC_OPTIONS={"info": {"description": _DESCRIPTION}, "security": [{"key": []}, {}]},
    )
    api = _Api(app)
    api.ma_plugin.converter.add_attribute_function(_mend_property)
    for blueprint in blueprints:
        api.register_blueprint(blueprint)
    api.spec.components.security_scheme("key", _KEY)
    document = api.spec.to_dict()
    # Beside the document itself, so that a proxy may add a prefix.
    document["servers"] = [{"url": "."}]
    tags = {blueprint.tag for blueprint in blueprints}
    document["tags"] = [tag for tag in document["tags"] if tag["name"] in tags]
    for path, operations in document["paths"].items():
        if access.is_open(path):
            operations["get"]["security"] = []
            del operations["get"]["x-roles"]
        for method in operations.keys() - {"parameters"}:
            _put_json_first(operations[method]["responses"])

    @app.get("/openapi.json")
    def openapi() -> Response:
        return jsonify(document)

    docs_page.install(app)


def _put_json_first(responses: dict[str, Any]) -> None:
    """A generated client parses every answer as the first media type that it knows."""
    for response in responses.values():
        if "application/json" in response.get("content", {}):
            response["content"] = {"application/json": None} | response["content"]


def _mend_property(
    _: Any, field: fields.Field[Any], ret: dict[str, Any], **__: Any
) -> dict[str, Any]:
    """Add what apispec leaves out: exclusive minimums, and the shape of our own fields."""
    if shape := getattr(field, "shape", None):
        ret.pop("type", None)
        ret.update({"anyOf": [shape, {"type": "null"}]} if field.allow_none else shape)
    for rule in field.validators:
        if isinstance(rule, validate.Range) and not rule.min_inclusive:
            ret["exclusiveMinimum"] = ret.pop("minimum")
    return {}
