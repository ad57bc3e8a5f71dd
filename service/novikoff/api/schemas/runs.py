"""Training requests, and runs."""

from typing import Any

from marshmallow import ValidationError, fields, validate, validates_schema

from novikoff.api.schemas.common import STATUS, Body, Reply, doc, next_field, page_query
from novikoff.api.schemas.datasets import NewDataset
from novikoff.api.schemas.fields import (
    NUMBERS,
    POSITIVE,
    Flag,
    Label,
    Real,
    Shaped,
    Text,
    Whole,
    between,
    name_field,
)
from novikoff.learning.training import Stop


def positive_label_field() -> Label:
    return Label(load_default=None, metadata=doc("Take just this label against the rest."))


class TrainRequest(Body):
    dataset_id = Text(load_default=None)
    dataset = fields.Nested(
        NewDataset, load_default=None, metadata=doc("A new dataset, in place of `dataset_id`.")
    )
    name = name_field("Any text to know the run by.")
    learning_rate = Real(load_default=1.0, validate=POSITIVE)
    fit_bias = Flag(load_default=True, metadata=doc("If false, b stays 0."))
    max_epochs = Whole(load_default=1000, validate=between(1))
    max_seconds = Real(
        load_default=3600.0,
        validate=POSITIVE,
        metadata=doc("Training time, over all attempts. The one stop that is not reproducible."),
    )
    positive_label = positive_label_field()

    @validates_schema
    def _one_dataset(self, data: dict[str, Any], **_: Any) -> None:
        if (data["dataset_id"] is None) == (data["dataset"] is None):
            raise ValidationError("Give either dataset_id or dataset, and not both.")


class RunsQuery(page_query(100)):  # type: ignore[misc]
    dataset_id = Text()
    status = Text(validate=STATUS)
    converged = fields.Boolean()
    separable = fields.Boolean()


class Params(Reply):
    learning_rate = fields.Float()
    fit_bias = fields.Boolean()
    max_epochs = fields.Integer()
    max_seconds = fields.Float()
    positive_label = Label(allow_none=True)


class Progress(Reply):
    epoch = fields.Integer(metadata=doc("Of the classifier that has come furthest."))
    max_epochs = fields.Integer()
    updates = fields.Integer(metadata=doc("Of all classifiers together."))


class Timings(Reply):
    train_seconds = fields.Float()
    queue_seconds = fields.Float(allow_none=True)
    total_seconds = fields.Float(allow_none=True)


class Cycle(Reply):
    period_epochs = fields.Integer()
    period_updates = fields.Integer()


class UpdatesPerEpoch(Reply):
    min = fields.Integer()
    mean = fields.Float()
    max = fields.Integer()


class WeightNormRange(Reply):
    min = fields.Float(allow_none=True)
    max = fields.Float(allow_none=True)


class CorrectedRow(Reply):
    row = fields.Integer()
    updates = fields.Integer()


class Oscillation(Reply):
    cycle = fields.Nested(Cycle, allow_none=True)
    window_epochs = fields.Integer(metadata=doc("How many of the last epochs this describes."))
    updates_per_epoch = fields.Nested(UpdatesPerEpoch)
    weight_norm = fields.Nested(WeightNormRange)
    rows = fields.List(fields.Nested(CorrectedRow), metadata=doc("The most corrected first."))


class ClassifierSummary(Reply):
    positive_label = Label()
    bias = fields.Float()
    updates = fields.Integer()
    epochs = fields.Integer()
    training_errors = fields.Integer(allow_none=True, metadata=doc("Rows with y·score ≤ 0."))
    stop_reason = fields.String(
        allow_none=True, validate=validate.OneOf([stop.value for stop in Stop])
    )
    separable = fields.Boolean(allow_none=True, metadata=doc("From checked evidence, else null."))
    oscillation = fields.Nested(Oscillation, allow_none=True)


class Classifier(ClassifierSummary):
    weights = Shaped(
        NUMBERS,
        allow_none=True,
        metadata=doc("Null before training starts, and past 10,000 features."),
    )


class RunSummary(Reply):
    id = fields.String()
    name = fields.String(allow_none=True)
    dataset_id = fields.String()
    params = fields.Nested(Params)
    labels = fields.List(Label())
    status = fields.String(validate=STATUS)
    error = fields.String(allow_none=True)
    progress = fields.Nested(Progress)
    timings = fields.Nested(Timings)
    converged = fields.Boolean(allow_none=True)
    separable = fields.Boolean(allow_none=True)
    training_accuracy = fields.Float(allow_none=True)
    explanation = fields.String(allow_none=True, metadata=doc("Why it stopped, and what to try."))
    classifiers = fields.List(fields.Nested(ClassifierSummary))
    created_at = fields.DateTime()
    started_at = fields.DateTime(allow_none=True)
    finished_at = fields.DateTime(allow_none=True)


class Run(RunSummary):
    classifiers = fields.List(fields.Nested(Classifier))


class RunPage(Reply):
    runs = fields.List(fields.Nested(RunSummary))
    next = next_field()
