"""Requests for parts of a trace, and their answers."""

from collections.abc import Mapping
from typing import Any

from marshmallow import fields, validate

from novikoff.runs import AlphasSchema, ClassifierQuery
from novikoff.web.fields import NUMBERS, CommaList, LabelField, Shaped, Text, Whole, between
from novikoff.web.schemas import STATUS, Body, PageQuery, Reply, doc, limit_field, next_field


class _ClassifierPageQuery(ClassifierQuery, PageQuery):
    limit = limit_field(1000)


def _optional(description: str) -> Mapping[str, Any]:
    return {"allow_none": True, "metadata": doc(description, optional=True)}


class _RangeQuery(_ClassifierPageQuery):
    every = fields.Integer(
        load_default=1,
        validate=between(1),
        metadata=doc("Keep the first and each n-th after it, before any other filter."),
    )
    format = Text(
        load_default="json",
        validate=validate.OneOf(["json", "ndjson", "csv", "parquet"]),
        metadata=doc("All but `json` stream the whole range, whatever `limit` is."),
    )


class TraceQuery(_RangeQuery):
    from_step = fields.Integer(load_default=1, validate=between(0), metadata=doc("0 is the start."))
    to_step = fields.Integer(validate=between(0), metadata=doc("Inclusive."))
    epoch = fields.Integer(validate=between(1), metadata=doc("Only the steps of this epoch."))
    row = fields.Integer(validate=between(0), metadata=doc("Only the steps on this row."))
    include = CommaList(["theorem", "loss"], metadata=doc("Figures that are computed when read."))
    features = CommaList(metadata=doc("Give only these features' weights, at any width."))


class EpochsQuery(_RangeQuery):
    from_epoch = fields.Integer(load_default=1, validate=between(1))
    to_epoch = fields.Integer(validate=between(1), metadata=doc("Inclusive."))
    include = CommaList(["loss"], metadata=doc("Figures that are computed when read."))


class WeightsQuery(_ClassifierPageQuery):
    step = fields.Integer(validate=between(0), metadata=doc("By default, the run's predictor."))


class Theorem(Reply):
    alignment = fields.Float(allow_none=True, metadata=doc("w·u, for the best separator u."))
    alignment_floor = fields.Float(allow_none=True, metadata=doc("kηγ, rounded down."))
    norm_squared = fields.Float(allow_none=True, metadata=doc("‖w‖², with the bias."))
    norm_squared_ceiling = fields.Float(allow_none=True, metadata=doc("kη²R², rounded up."))
    cosine = fields.Float(allow_none=True, metadata=doc("Of the angle between w and u."))
    cosine_floor = fields.Float(allow_none=True, metadata=doc("√k·γ/R, rounded down."))


class _WithLoss(Reply):
    loss = fields.Float(**_optional("With include=loss: L."))
    distance_loss = fields.Float(**_optional("With include=loss: L/‖w‖."))
    training_errors = fields.Integer(**_optional("With include=loss: rows with y·score ≤ 0."))


class Step(_WithLoss):
    step = fields.Integer()
    epoch = fields.Integer()
    row = fields.Integer(allow_none=True)
    label = LabelField(allow_none=True)
    score = fields.Float(allow_none=True, metadata=doc("The row's score before the update."))
    weights = Shaped(NUMBERS, allow_none=True, metadata=doc("After the update."))
    bias = fields.Float()
    alphas = fields.Nested(AlphasSchema, **_optional("In the dual form."))
    theorem = fields.Nested(
        Theorem, **_optional("With include=theorem; null where it does not apply.")
    )


class StepPage(Reply):
    total_steps = fields.Integer()
    steps = fields.List(fields.Nested(Step))
    next = next_field()
    complete = fields.Boolean(metadata=doc("Whether the run has ended."))


class Epoch(_WithLoss):
    epoch = fields.Integer()
    updates = fields.Integer()
    weight_norm = fields.Float(allow_none=True, metadata=doc("‖w‖ at its end, without the bias."))
    mean_squared_error = fields.Float(**_optional("With include=loss, for ADALINE."))


class EpochPage(Reply):
    total_epochs = fields.Integer()
    epochs = fields.List(fields.Nested(Epoch))
    next = next_field()
    complete = fields.Boolean(metadata=doc("Whether the run has ended."))


class Weight(Reply):
    index = fields.Integer()
    feature = fields.String()
    weight = fields.Float()


class WeightPage(Reply):
    step = fields.Integer(allow_none=True)
    width = fields.Integer(metadata=doc("How many weights there are, zeros included."))
    bias = fields.Float()
    weights = fields.List(fields.Nested(Weight))
    next = next_field()


class FeaturesQuery(PageQuery):
    limit = limit_field(10_000)


class FeaturePage(Reply):
    width = fields.Integer(metadata=doc("How many encoded features there are."))
    features = fields.List(fields.String(), metadata=doc("A category's is `column=value`."))
    next = next_field()


class EncodedRowsQuery(_ClassifierPageQuery):
    every = fields.Integer(
        load_default=1, validate=between(1), metadata=doc("Keep row 0 and each n-th after it.")
    )
    row = fields.List(
        fields.Integer(validate=between(0)), metadata=doc("Only these rows. Repeat it for several.")
    )
    features = CommaList(metadata=doc("Give only these features, at any width."))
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
    label = LabelField()
    score = fields.Float(allow_none=True, metadata=doc("With `step`.", optional=True))


class EncodedRowPage(Reply):
    width = fields.Integer(metadata=doc("How many features the run has."))
    features = fields.List(
        fields.Nested(EncodedFeature),
        metadata=doc("Those that each row gives. Past 10,000, only those asked for."),
    )
    rows = fields.List(fields.Nested(EncodedRow))
    next = next_field()


class MaterializeRequest(Body):
    from_step = Whole(load_default=1, validate=between(0), metadata=doc("0 is the start."))
    to_step = Whole(
        load_default=None, validate=between(0), metadata=doc("Inclusive. By default, the newest.")
    )
    every = Whole(load_default=1, validate=between(1), metadata=doc("Keep each n-th step."))
    classifier = LabelField(load_default=None, metadata=doc("Its positive label. By default, all."))


class Materialization(Reply):
    id = fields.String()
    run_id = fields.String()
    status = fields.String(validate=STATUS)
    error = fields.String(allow_none=True)
    classifiers = fields.List(LabelField(), metadata=doc("Those that have steps in the range."))
    from_step = fields.Integer()
    to_step = fields.Integer(allow_none=True, metadata=doc("The last to be written, if any is."))
    every = fields.Integer()
    total_steps = fields.Integer(metadata=doc("Over all those classifiers."))
    written_steps = fields.Integer(metadata=doc("How many of them the job has been through."))
    created_at = fields.DateTime()
