"""The messages of the Open Inference Protocol."""

from collections.abc import Mapping
from typing import Annotated, Any, NotRequired, TypedDict

import msgspec
from marshmallow import ValidationError, fields, validate

from novikoff.ingest.bodies.tensors import DATATYPES
from novikoff.learning.params import Label
from novikoff.web.fields import CELL, Text, Undecoded, Whole, object_of
from novikoff.web.schemas import Body

OUTPUTS = ["labels", "scores", "probabilities"]

_DATA = {"type": "array", "items": {"anyOf": [CELL, {"type": "array", "items": CELL}]}}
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


def _parameters(about: str) -> fields.Dict:
    return fields.Dict(load_default=None, metadata={"description": f"{about} Others are ignored."})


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
    _only = validate.Equal("features", error='The model\'s one input is called "features".')
    name = Text(required=True, validate=_only)
    shape = fields.List(Whole(least=0), required=True, metadata={"description": "[rows, columns]"})
    datatype = Text(
        "JSON numbers are rounded to it. A model with categories or text takes `BYTES`.",
        choices=DATATYPES,
        required=True,
    )
    parameters = _parameters("`binary_data_size` takes the place of `data`.")
    data = Undecoded(_DATA, "Flat, or row by row. Null is a missing cell.", load_default=None)


class InferRequestedOutput(Body):
    name = Text(
        "`scores` are rows × classifiers, and `probabilities` rows × labels, if the run has them.",
        choices=OUTPUTS,
        required=True,
    )
    parameters = _parameters("`binary_data` asks for it in binary.")


class InferRequest(Body):
    id = Text("Is sent back.", load_default=None)
    model_name = Text("KServe's client sends it. The path counts.", load_default=None)
    parameters = _parameters(
        "`binary_data_output` asks for all outputs in binary. `strict` refuses the rows that "
        "would get a warning."
    )
    inputs = _Tensors(
        InferInput,
        required=True,
        validate=validate.Length(equal=1, error='Must be one tensor, called "features".'),
    )
    outputs = _Tensors(
        InferRequestedOutput,
        load_default=None,
        metadata={"description": "By default, all that it has."},
    )


class TensorMetadata(TypedDict):
    name: str
    datatype: str
    shape: list[int]


class InferOutput(TensorMetadata):
    data: Annotated[list[Label], "Flat."]


class InferResponse(TypedDict):
    model_name: str
    model_version: str
    id: NotRequired[str]
    parameters: NotRequired[
        Annotated[object, "`warnings` names the columns with odd cells.", object_of(True)]
    ]
    outputs: list[InferOutput]


class ServerMetadata(TypedDict):
    name: str
    version: str
    extensions: list[str]


class InputColumn(TypedDict):
    name: str
    categories: Annotated[list[str] | None, "Null for a column of numbers, dates or text."]
    text: NotRequired[Annotated[bool, "True for a column of free text."]]
    date: NotRequired[Annotated[bool, "True for a column of dates."]]
    optional: NotRequired[
        Annotated[bool, "True for the last columns, if they may all be left out."]
    ]


class ModelMetadata(TypedDict):
    name: str
    versions: Annotated[list[str], "Those whose run still exists."]
    platform: str
    inputs: list[TensorMetadata]
    outputs: list[TensorMetadata]
    columns: Annotated[
        list[InputColumn] | None, "Those of `features`, in order. Null past 10,000 unnamed ones."
    ]
    labels: Annotated[list[Label], "In the order of the columns of `probabilities`."]


class ServerLive(TypedDict):
    live: bool


class ServerReady(TypedDict):
    ready: bool


class ModelReady(ServerReady):
    name: str


class InferenceError(TypedDict):
    error: str
