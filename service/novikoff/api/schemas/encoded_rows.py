"""A run's rows, in the units of its weights."""

from marshmallow import fields

from novikoff.api.schemas.common import Reply, doc, next_field, page_query
from novikoff.api.schemas.fields import Label, Listed, Shaped, between
from novikoff.api.schemas.traces import ClassifierQuery


class EncodedRowsQuery(ClassifierQuery, page_query(1000)):  # type: ignore[misc]
    every = fields.Integer(
        load_default=1, validate=between(1), metadata=doc("Keep row 0 and each n-th after it.")
    )
    row = fields.List(
        fields.Integer(validate=between(0)), metadata=doc("Only these rows. Repeat it for several.")
    )
    features = Listed(metadata=doc("Give only these features, at any width."))
    step = fields.Integer(
        validate=between(0),
        metadata=doc("Add each row's score at this step. Only this needs `classifier`."),
    )


class EncodedFeature(Reply):
    index = fields.Integer(metadata=doc("Its place among the weights."))
    name = fields.String()
    centre = fields.Float(metadata=doc("A value is (cell − centre)/scale."))
    scale = fields.Float()


class EncodedRow(Reply):
    row = fields.Integer()
    features = Shaped({"type": "array", "items": {"type": ["number", "null"]}})
    label = Label()
    score = fields.Float(allow_none=True, metadata=doc("With `step`.") | {"optional": True})


class EncodedRowPage(Reply):
    width = fields.Integer(metadata=doc("How many features the run has."))
    features = fields.List(
        fields.Nested(EncodedFeature),
        metadata=doc("Those that each row gives. Past 10,000, only those asked for."),
    )
    rows = fields.List(fields.Nested(EncodedRow))
    next = next_field()
