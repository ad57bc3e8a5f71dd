"""A model that is taken elsewhere."""

from marshmallow import fields, validate

from novikoff.runs import KernelSchema
from novikoff.web.fields import INTEGERS, NUMBERS, LabelField, Shaped, Text
from novikoff.web.schemas import Reply, Strict, doc


class ExportQuery(Strict):
    format = Text(load_default="json", validate=validate.OneOf(["json", "onnx"]))


class CategoryColumn(Reply):
    column = fields.Integer()
    values = fields.List(
        fields.String(allow_none=True),
        metadata=doc("Each becomes a feature of 0 or 1. Null stands for a missing cell."),
    )


class ExportedEncoding(Reply):
    n_columns = fields.Integer()
    column_names = fields.List(fields.String(), allow_none=True)
    means = Shaped(NUMBERS, allow_none=True, metadata=doc("By column, for a missing number."))
    fills_gaps = fields.Boolean(metadata=doc("If false, the service refuses a missing number."))
    categories = fields.List(fields.Nested(CategoryColumn))
    width = fields.Integer(metadata=doc("How many features the columns become."))
    centre = Shaped(NUMBERS, allow_none=True, metadata=doc("A feature is (x − centre)/scale."))
    scale = Shaped(NUMBERS, allow_none=True)


class SparseVector(Reply):
    indices = Shaped(INTEGERS)
    values = Shaped(NUMBERS)


class ExportedClassifier(Reply):
    positive_label = LabelField()
    bias = fields.Float()
    weights = Shaped(
        NUMBERS, allow_none=True, metadata=doc("Null with a kernel, and past 10,000 features.")
    )
    sparse_weights = fields.Nested(
        SparseVector, allow_none=True, metadata=doc("Past 10,000 features, the non-zero weights.")
    )
    support = fields.List(
        fields.Nested(SparseVector), allow_none=True, metadata=doc("The dual form's encoded rows.")
    )
    coefficients = Shaped(NUMBERS, allow_none=True, metadata=doc("α·y for each of those."))


class ExportedModel(Reply):
    format_version = fields.Integer()
    run_id = fields.String()
    labels = fields.List(LabelField())
    negative_label = LabelField(
        allow_none=True, metadata=doc("A lone classifier's answer where its score is not above 0.")
    )
    encoding = fields.Nested(ExportedEncoding)
    kernel = fields.Nested(KernelSchema, allow_none=True, metadata=doc("Null if it is linear."))
    classifiers = fields.List(fields.Nested(ExportedClassifier))
