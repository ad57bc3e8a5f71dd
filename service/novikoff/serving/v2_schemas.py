"""The messages of the Open Inference Protocol."""

from collections.abc import Mapping
from typing import Any, TypedDict

import msgspec
from marshmallow import ValidationError, fields, validate

from novikoff.ingest.bodies.tensors import DATATYPES
from novikoff.web.fields import INTEGERS, LABEL, Shaped, Text, Undecoded, Whole, between
from novikoff.web.schemas import Body, Reply, doc

OUTPUTS = ["labels", "scores"]

_ELEMENTS = {"type": "array", "items": LABEL}
_MOST_TENSORS = 16


class _Tensors(fields.Nested):
    """A list of objects whose own fields stay undecoded."""

    def __init__(self, schema: type[Body], **options: Any) -> None:
        super().__init__(schema, many=True, **options)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            items = msgspec.json.decode(value, type=list[msgspec.Raw])
        except msgspec.DecodeError:
            raise ValidationError("Must be an array of objects.") from None
        if len(items) > _MOST_TENSORS:
            raise ValidationError("There are more tensors than the model has.")
        return super()._deserialize(items, *args, **kwargs)


def _parameters(description: str) -> fields.Dict:
    return fields.Dict(load_default=None, metadata=doc(f"{description} Others are ignored."))


class InputTensor(TypedDict):
    shape: list[int]
    datatype: str
    parameters: Mapping[str, object] | None
    data: msgspec.Raw | None


class OutputTensor(TypedDict):
    name: str
    parameters: Mapping[str, object] | None


class Inference(TypedDict):
    """An `InferRequest`, once loaded."""

    id: str | None
    parameters: Mapping[str, object] | None
    inputs: list[InputTensor]
    outputs: list[OutputTensor] | None


class InferInput(Body):
    name = Text(
        required=True,
        validate=validate.Equal("features", error='The model\'s one input is called "features".'),
    )
    shape = fields.List(Whole(validate=between(0)), required=True, metadata=doc("[rows, columns]"))
    datatype = Text(required=True, validate=validate.OneOf(list(DATATYPES)))
    parameters = _parameters("`binary_data_size` takes the place of `data`.")
    data = Undecoded(
        {"type": "array", "items": {"anyOf": [LABEL, _ELEMENTS]}},
        load_default=None,
        metadata=doc("Flat, or row by row."),
    )


class InferRequestedOutput(Body):
    name = Text(required=True, validate=validate.OneOf(OUTPUTS))
    parameters = _parameters("`binary_data` asks for it in binary.")


class InferRequest(Body):
    id = Text(load_default=None, metadata=doc("Is sent back."))
    model_name = Text(load_default=None, metadata=doc("KServe's client sends it. The path counts."))
    parameters = _parameters("`binary_data_output` asks for all outputs in binary.")
    inputs = _Tensors(
        InferInput,
        required=True,
        validate=validate.Length(equal=1, error='Must be one tensor, called "features".'),
    )
    outputs = _Tensors(InferRequestedOutput, load_default=None, metadata=doc("By default, both."))


class TensorMetadata(Reply):
    name = fields.String()
    datatype = fields.String()
    shape = Shaped(INTEGERS)


class InferOutput(TensorMetadata):
    data = Shaped(_ELEMENTS, metadata=doc("Flat."))


class InferResponse(Reply):
    model_name = fields.String()
    model_version = fields.String()
    id = fields.String(metadata={"optional": True})
    outputs = fields.List(fields.Nested(InferOutput))


class ServerMetadata(Reply):
    name = fields.String()
    version = fields.String()
    extensions = fields.List(fields.String())


class ModelMetadata(Reply):
    name = fields.String()
    versions = fields.List(fields.String(), metadata=doc("Those whose run still exists."))
    platform = fields.String()
    inputs = fields.List(fields.Nested(TensorMetadata))
    outputs = fields.List(fields.Nested(TensorMetadata))


class ServerLive(Reply):
    live = fields.Boolean()


class ServerReady(Reply):
    ready = fields.Boolean()


class ModelReady(ServerReady):
    name = fields.String()


class InferenceError(Reply):
    error = fields.String()
