"""The Open Inference Protocol (KServe V2) over the named models."""

import math
import re
from collections.abc import Callable, Mapping
from functools import partial, update_wrapper
from importlib import metadata
from itertools import chain
from typing import Any

from flask import Response, request
from numpy.typing import NDArray

from novikoff.datasets import NAMED_FEATURES
from novikoff.db import schema
from novikoff.errors import InvalidError, MalformedError, NotFoundError, quoted
from novikoff.ingest.bodies import tensors
from novikoff.ingest.bodies.arrays import cells_of, check_shape, check_text
from novikoff.ingest.bodies.json_values import decode_object
from novikoff.ingest.table import Columns
from novikoff.predicting.model import Model
from novikoff.predicting.oddities import check_rows
from novikoff.serving import naming
from novikoff.serving import v2_schemas as schemas
from novikoff.serving.caches import NamedModels, Served
from novikoff.serving.prediction import Prediction
from novikoff.serving.streaming import json_pieces, respond, respond_json
from novikoff.serving.usage import Usage
from novikoff.web import bodies
from novikoff.web.current import context
from novikoff.web.keyring import Role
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
        routes.operation(method, rule, role=Role.PREDICT)(documented)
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
    """Describe a model's tensors and columns"""
    model = _served(name, version).model
    cell_type = "BYTES" if model.columns.has_words else "FP64"
    label_type = tensors.DATATYPE_NAMES[model.typed_answers.dtype]
    # A client holds its tensors to this shape, and they may lack the optional columns.
    width = -1 if model.columns.optional else model.columns.count
    chances = schemas.TensorMetadata(
        name="probabilities", datatype="FP64", shape=[-1, len(model.labels)]
    )
    return {
        "name": name,
        "versions": [str(version) for version in naming.available_versions(context(), name)],
        "platform": "novikoff",
        "inputs": [{"name": "features", "datatype": cell_type, "shape": [-1, width]}],
        "outputs": [
            {"name": "labels", "datatype": label_type, "shape": [-1]},
            {"name": "scores", "datatype": "FP64", "shape": [-1, len(model.predictors)]},
            *([chances] if model.calibration else []),
        ],
        "columns": _described(model.columns),
        "labels": model.labels,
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
    A missing cell is then NaN, or "" among `BYTES`. Compressed requests, shared memory and the
    classification extension are refused. What `/v1` answers with 422 gets 400 here.
    """
    text, binary = _parts(bodies.self_delimiting_body())
    served = _served(name, version)
    usage = Usage(served)
    asked: schemas.Inference = _REQUEST.load(decode_object(text))
    model, (given,) = served.model, asked["inputs"]
    check_shape(given["shape"], model.columns, context().limits)
    check_text(array := _array(given, binary), model.columns, context().limits)
    cells, wanted = cells_of(array, model.columns), _wanted(asked, model)
    warnings = check_rows(model, cells, (asked["parameters"] or {}).get("strict") is True)
    prediction = Prediction(model, cells, context().limits)
    usage.record(prediction, bool(warnings))

    def reply() -> dict[str, object]:
        fields: dict[str, object] = {"model_name": name, "model_version": str(served.version)}
        if asked["id"] is not None:
            fields["id"] = asked["id"]
        if warnings:  # The protocol's parameters cannot be lists.
            fields["parameters"] = {"warnings": " ".join(warnings)}
        return fields | {"outputs": [_output(prediction, *one) for one in wanted.items()]}

    if not any(wanted.values()):
        return respond_json(reply(), prediction.is_small)
    arrays = (array for one in wanted if wanted[one] for array in prediction.arrays(one))
    pieces = chain(json_pieces(reply()), map(tensors.binary_tensor, arrays))
    response = respond(pieces, "application/octet-stream", prediction.is_small)
    response.headers[JSON_LENGTH] = str(sum(map(len, json_pieces(reply()))))
    return response


def _output(prediction: Prediction, name: str, as_binary: bool) -> Mapping[str, object]:
    shape, dtype = prediction.shape(name), prediction.dtype(name)
    tensor = {"name": name, "datatype": tensors.DATATYPE_NAMES[dtype], "shape": shape}
    if not as_binary:
        return tensor | {"data": (array.ravel().tolist() for array in prediction.arrays(name))}
    size = math.prod(shape) * dtype.itemsize
    if dtype.hasobject:
        size = sum(len(tensors.binary_tensor(array)) for array in prediction.arrays(name))
    return tensor | {"parameters": {"binary_data_size": size}}


def _described(columns: Columns) -> list[schemas.InputColumn] | None:
    if columns.names is None and columns.count > NAMED_FEATURES:
        return None
    described: list[schemas.InputColumn] = [
        {"name": columns.name(at), "categories": columns.categories.get(at)}
        for at in range(columns.count)
    ]
    for at in columns.texts:
        described[at]["text"] = True
    for at in columns.dates:
        described[at]["date"] = True
    for at in columns.optional:
        described[at]["optional"] = True
    return described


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


def _wanted(asked: schemas.Inference, model: Model) -> dict[str, bool]:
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
    return wanted or dict.fromkeys(schemas.OUTPUTS[: 3 if model.calibration else 2], usual)
