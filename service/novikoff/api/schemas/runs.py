"""Runs, as they are listed and shown."""

from marshmallow import fields, validate

from novikoff.api.schemas.common import STATUS, Reply, doc, next_field, page_query
from novikoff.api.schemas.fields import (
    INTEGERS,
    NUMBERS,
    Label,
    Shaped,
    Text,
)
from novikoff.api.schemas.training import ClassWeight, InitialBias, InitialWeights, Kernel
from novikoff.learning.state import Stop


class RunsQuery(page_query(100)):  # type: ignore[misc]
    dataset_id = Text()
    status = Text(validate=STATUS)
    converged = fields.Boolean()
    separable = fields.Boolean()


class SummaryParams(Reply):
    algorithm = fields.String()
    learning_rate = fields.Float(
        allow_none=True, metadata=doc("Null until a worker sets ADALINE's.")
    )
    fit_bias = fields.Boolean()
    max_epochs = fields.Integer()
    max_seconds = fields.Float()
    positive_label = Label(allow_none=True)
    order = fields.String()
    seed = fields.Integer()
    kernel = fields.Nested(Kernel)
    predictor = fields.String()
    standardize = fields.Boolean()
    tolerance = fields.Float(allow_none=True)
    class_weight = ClassWeight(allow_none=True)
    continue_from = fields.String(allow_none=True)


class Params(SummaryParams):
    initial_weights = InitialWeights(allow_none=True)
    initial_bias = InitialBias(allow_none=True)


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


class Alphas(Reply):
    rows = Shaped(INTEGERS, metadata=doc("The rows with α > 0."))
    values = Shaped(NUMBERS)


class Classifier(ClassifierSummary):
    alphas = fields.Nested(Alphas, allow_none=True, metadata=doc("For the dual form."))
    weights = Shaped(
        NUMBERS,
        allow_none=True,
        metadata=doc("Null before training, with a non-linear kernel, and past 10,000 features."),
    )


class RunSummary(Reply):
    id = fields.String()
    name = fields.String(allow_none=True)
    dataset_id = fields.String()
    params = fields.Nested(SummaryParams)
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
    params = fields.Nested(Params)
    classifiers = fields.List(fields.Nested(Classifier))


class RunPage(Reply):
    runs = fields.List(fields.Nested(RunSummary))
    next = next_field()
