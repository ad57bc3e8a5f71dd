"""Rows to predict and their answers, and the names of models."""

from marshmallow import fields, validate

from novikoff.datasets import FileQuery
from novikoff.runs import ClassifierQuery
from novikoff.web.fields import NUMBERS, LabelField, Shaped, Text, Undecoded, Whole, between
from novikoff.web.schemas import Body, Reply, doc, next_field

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
    classifier = LabelField(load_default=None, metadata=doc("The same as the query parameter."))


class Predictions(Reply):
    labels = fields.List(
        LabelField(allow_none=True), metadata=doc("Null for a rest of several labels.")
    )
    scores = Shaped(
        {"type": "array", "items": NUMBERS}, metadata=doc("One per row and classifier.")
    )
    distances = Shaped(
        {"type": "array", "items": {"type": "array", "items": {"type": ["number", "null"]}}},
        metadata=doc("score/‖w‖, or null where w = 0."),
    )


class _Switch(Body):
    if_version = Whole(
        load_default=None,
        validate=between(0),
        metadata=doc("Refuse unless this is the current version. 0 means that the name is new."),
    )


class PointRequest(_Switch):
    run_id = Text(required=True, metadata=doc("A run that can predict."))


class RollbackRequest(_Switch):
    version = Whole(
        load_default=None,
        validate=between(1),
        metadata=doc("By default, the one before the current one."),
    )


class ModelVersion(Reply):
    name = fields.String()
    version = fields.Integer(metadata=doc("Never used twice for one name."))
    run_id = fields.String()
    available = fields.Boolean(metadata=doc("False once its run is deleted."))
    created_at = fields.DateTime()


class ModelPage(Reply):
    models = fields.List(fields.Nested(ModelVersion))
    next = next_field()


class VersionPage(Reply):
    versions = fields.List(fields.Nested(ModelVersion))
    next = next_field()


class NamedPredictQuery(PredictQuery):
    version = fields.Integer(validate=between(1), metadata=doc("By default, the current one."))


class NamedPredictions(Predictions):
    version = fields.Integer(metadata=doc("The version that gave this answer."))
    run_id = fields.String()
