"""Selections from a trace."""

from typing import Any

from marshmallow import fields, validate

from novikoff.api.schemas.common import Reply, Strict, doc, next_field, page_query
from novikoff.api.schemas.fields import NUMBERS, Label, Listed, Shaped, Text, between
from novikoff.api.schemas.runs import Alphas


class ClassifierQuery(Strict):
    classifier = Text(metadata=doc("Its positive label. Needed only where a run has several."))


class _SelectionQuery(ClassifierQuery, page_query(1000)):  # type: ignore[misc]
    every = fields.Integer(
        load_default=1,
        validate=between(1),
        metadata=doc("Keep the first and each n-th after it, before any other filter."),
    )
    format = Text(
        load_default="json",
        validate=validate.OneOf(["json", "ndjson", "csv", "parquet"]),
        metadata=doc("All but `json` stream the whole selection, whatever `limit` is."),
    )


class TraceQuery(_SelectionQuery):
    from_step = fields.Integer(load_default=1, validate=between(0), metadata=doc("0 is the start."))
    to_step = fields.Integer(validate=between(0), metadata=doc("Inclusive."))
    epoch = fields.Integer(validate=between(1), metadata=doc("Only the steps of this epoch."))
    row = fields.Integer(validate=between(0), metadata=doc("Only the steps on this row."))
    include = Listed(["theorem", "loss"], metadata=doc("Figures that are computed when read."))
    features = Listed(metadata=doc("Give only these features' weights, at any width."))


class EpochsQuery(_SelectionQuery):
    from_epoch = fields.Integer(load_default=1, validate=between(1))
    to_epoch = fields.Integer(validate=between(1), metadata=doc("Inclusive."))
    include = Listed(["loss"], metadata=doc("Figures that are computed when read."))


class WeightsQuery(ClassifierQuery, page_query(1000)):  # type: ignore[misc]
    step = fields.Integer(validate=between(0), metadata=doc("By default, the run's predictor."))


def _optional(description: str) -> dict[str, Any]:
    return {"allow_none": True, "metadata": doc(description) | {"optional": True}}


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
    label = Label(allow_none=True)
    score = fields.Float(allow_none=True, metadata=doc("The row's score before the update."))
    weights = Shaped(NUMBERS, allow_none=True, metadata=doc("After the update."))
    bias = fields.Float()
    alphas = fields.Nested(Alphas, **_optional("In the dual form."))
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


FeaturesQuery = page_query(10_000)


class FeaturePage(Reply):
    width = fields.Integer(metadata=doc("How many encoded features there are."))
    features = fields.List(fields.String(), metadata=doc("A category's is `column=value`."))
    next = next_field()
