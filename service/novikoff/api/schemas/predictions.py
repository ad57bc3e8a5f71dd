"""Rows to predict, and the answers."""

from marshmallow import fields, validate

from novikoff.api.schemas.common import Body, Reply, doc
from novikoff.api.schemas.datasets import FileQuery
from novikoff.api.schemas.fields import NUMBERS, Label, Shaped, Text, Undecoded, Whole, between
from novikoff.api.schemas.traces import ClassifierQuery

_VALUE = {"type": ["number", "string", "boolean", "null"]}
_ROW = {
    "anyOf": [
        {"type": "array", "items": _VALUE},
        {"type": "object", "additionalProperties": _VALUE},
    ]
}


class PredictQuery(ClassifierQuery, FileQuery):
    step = fields.Integer(validate=between(0), metadata=doc("Use this step's weights."))
    missing = Text(validate=validate.OneOf(["mean", "reject"]))
    output = Text(
        validate=validate.OneOf(["labels", "scores", "distances"]),
        metadata=doc("With `Accept: application/x-npy`, the array to send; by default, labels."),
    )


class PredictRequest(Body):
    features = Undecoded(
        {"type": "array", "items": _ROW},
        required=True,
        metadata=doc("Rows, each an array in the dataset's order or an object by feature name."),
    )
    step = Whole(load_default=None, validate=between(0), metadata=doc("Use this step's weights."))
    classifier = Label(load_default=None, metadata=doc("The same as the query parameter."))


class Predictions(Reply):
    labels = fields.List(Label(allow_none=True), metadata=doc("Null for a rest of several labels."))
    scores = Shaped(
        {"type": "array", "items": NUMBERS}, metadata=doc("One per row and classifier.")
    )
    distances = Shaped(
        {"type": "array", "items": {"type": "array", "items": {"type": ["number", "null"]}}},
        metadata=doc("score/‖w‖, or null where w = 0."),
    )
