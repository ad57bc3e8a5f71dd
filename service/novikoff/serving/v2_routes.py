"""The Open Inference Protocol (KServe V2) over the named models."""

import re
from collections.abc import Callable, Mapping
from functools import partial, update_wrapper
from importlib import metadata
from typing import Any

import msgspec
from flask import Response, jsonify, request
from numpy.typing import NDArray

from novikoff.db import schema
from novikoff.errors import InvalidError, MalformedError, NotFoundError, quoted
from novikoff.ingest.bodies import tensors
from novikoff.ingest.bodies.arrays import cells_of, check_shape
from novikoff.ingest.bodies.json_values import decode_object
from novikoff.serving import naming
from novikoff.serving import v2_schemas as schemas
from novikoff.serving.caches import NamedModels, Served
from novikoff.web import bodies
from novikoff.web.current import context
from novikoff.web.records import schema_of
from novikoff.web.routing import Routes, View

routes = Routes("inference", "The Open Inference Protocol (KServe V2), over the named models.")

JSON_LENGTH = "Inference-Header-Content-Length"

_REQUEST = schemas.InferRequest()
_ERROR = {
    "description": "Any error",
    "content": {"application/json": {"schema": schema_of(schemas.InferenceError)}},
}
_EXAMPLE = {"inputs": [{"name": "features", "shape": [1, 2], "datatype": "FP64", "data": [4, 4]}]}
_BODY = {
    "required": True,
    "content": {"application/json": {"schema": schemas.InferRequest, "example": _EXAMPLE}},
}
_MODEL = "/v2/models/<name>"
_VERSION = f"{_MODEL}/versions/<version>"


def _operation(method: str, rule: str, name: str = "") -> Callable[[View], View]:
    def register(view: View) -> View:
        # A copy, as one function may serve two paths.
        documented = routes.doc(responses={"default": _ERROR})(update_wrapper(partial(view), view))
        documented.__name__ = name or view.__name__
        routes.operation(method, rule)(documented)
        return view

    return register


@_operation("GET", "/v2")
def get_server_metadata() -> schemas.ServerMetadata:
    """Describe the server"""
    version = metadata.version("novikoff")
    return {"name": "novikoff", "version": version, "extensions": ["binary_tensor_data"]}


@_operation("GET", "/v2/health/live")
def get_server_live() -> schemas.ServerLive:
    """Say that the process answers"""
    return {"live": True}


@_operation("GET", "/v2/health/ready")
def get_server_ready() -> schemas.ServerReady:
    """Say that the database answers, and has the current schema"""
    schema.check_current(context().database)
    return {"ready": True}


@_operation("GET", _VERSION, "get_version_metadata")
@_operation("GET", _MODEL)
def get_model_metadata(name: str, version: str | None = None) -> schemas.ModelMetadata:
    """Describe a model's tensors"""
    model = _served(name, version).model
    cell_type = "BYTES" if model.columns.categories else "FP64"
    return {
        "name": name,
        "versions": [str(version) for version in naming.available_versions(context(), name)],
        "platform": "novikoff",
        "inputs": [{"name": "features", "datatype": cell_type, "shape": [-1, model.columns.count]}],
        "outputs": [
            {"name": "labels", "datatype": tensors.datatype_of(model.typed_answers), "shape": [-1]},
            {"name": "scores", "datatype": "FP64", "shape": [-1, len(model.predictors)]},
        ],
    }


@_operation("GET", f"{_VERSION}/ready", "get_version_ready")
@_operation("GET", f"{_MODEL}/ready")
def get_model_ready(name: str, version: str | None = None) -> schemas.ModelReady:
    """Say that a model can infer"""
    _served(name, version)
    return {"name": name, "ready": True}


@_operation("POST", f"{_VERSION}/infer", "infer_with_version")
@_operation("POST", f"{_MODEL}/infer")
@routes.doc(requestBody=_BODY)
@routes.response(200, schemas.InferResponse)
def infer(name: str, version: str | None = None) -> Response:
    """Infer with a model

    Tensors may also be sent and asked for in binary, as the extension `binary_tensor_data` has it.
    """
    text, binary = _parts(bodies.self_delimiting_body())
    served = _served(name, version)
    asked: schemas.Inference = _REQUEST.load(decode_object(text))
    model, (given,) = served.model, asked["inputs"]
    check_shape(given["shape"], model.columns, context().limits)
    scored = model.scores(cells_of(_array(given, binary), model.columns))

    reply: dict[str, object] = {"model_name": name, "model_version": str(served.version)}
    if asked["id"] is not None:
        reply["id"] = asked["id"]
    outputs: list[Mapping[str, object]] = []
    reply["outputs"], binaries = outputs, []
    for output, as_binary in _wanted(asked).items():
        array = model.tensor(output, scored)
        tensor = {"name": output, "datatype": tensors.datatype_of(array), "shape": array.shape}
        if as_binary:
            binaries.append(tensors.binary_tensor(array))
            outputs.append(tensor | {"parameters": {"binary_data_size": len(binaries[-1])}})
        else:
            outputs.append(tensor | {"data": array.ravel().tolist()})
    if not binaries:
        return jsonify(reply)
    head = msgspec.json.encode(reply)
    return Response(
        b"".join([head, *binaries]),
        headers={JSON_LENGTH: str(len(head))},
        mimetype="application/octet-stream",
    )


def _served(name: str, version: str | None) -> Served:
    if version is not None and not re.fullmatch("[1-9][0-9]{0,17}", version):
        raise NotFoundError(f"There is no version {quoted(version)}. Versions count from 1.")
    return context().instance(NamedModels).get(name, None if version is None else int(version))


def _parts(body: bytes) -> tuple[bytes, memoryview]:
    """Split a body into its JSON and the binary data after it."""
    length = request.headers.get(JSON_LENGTH, str(len(body)))
    if not re.fullmatch("[0-9]{1,18}", length) or int(length) > len(body):
        raise MalformedError(
            f"{JSON_LENGTH}: {quoted(length)} is not the length of the JSON in a body of "
            f"{len(body):,} bytes."
        )
    return body[: int(length)], memoryview(body)[int(length) :]


def _array(given: schemas.InputTensor, binary: memoryview) -> NDArray[Any]:
    size = (given["parameters"] or {}).get("binary_data_size")
    if (size is None) == (given["data"] is None):
        raise InvalidError("inputs[0]: give either `data` or the parameter `binary_data_size`.")
    if (size or 0) != len(binary):
        raise InvalidError(
            f"inputs[0]: binary_data_size is {quoted(size)[:60]}, but {len(binary):,} bytes follow "
            f"the JSON, whose length the header {JSON_LENGTH} must give."
        )
    if given["data"] is not None:
        return tensors.read_json_tensor(given["data"], given["datatype"], given["shape"])
    return tensors.read_binary_tensor(binary, given["datatype"], given["shape"])


def _wanted(asked: schemas.Inference) -> dict[str, bool]:
    """Say for each output to send whether it goes in binary."""
    usual = (asked["parameters"] or {}).get("binary_data_output") is True
    wanted = {}
    for output in asked["outputs"] or ():
        parameters = output["parameters"] or {}
        # Ignoring these would give an answer that the client misreads.
        for extension in sorted(parameters.keys() & {"classification", "shared_memory_region"}):
            raise InvalidError(
                f"outputs: the parameter {extension} is not supported. Leave it out."
            )
        wanted[output["name"]] = parameters.get("binary_data", usual) is True
    return wanted or dict.fromkeys(schemas.OUTPUTS, usual)
