"""Runs, as they are listed and shown."""

from marshmallow import fields, pre_dump, validate

from novikoff.learning.loop.checkpoint import Stop
from novikoff.learning.params import DECLARATIONS
from novikoff.learning.rules.rule import Pace, Rule
from novikoff.runs import tables as stored
from novikoff.runs.param_fields import is_number, response_fields
from novikoff.runs.views import shown_alphas, shown_weights
from novikoff.web.fields import INTEGERS, NUMBERS, LabelField, Shaped, Text, one_of
from novikoff.web.schemas import STATUS, PageQuery, Reply, Strict, doc, next_field


class ClassifierQuery(Strict):
    classifier = Text(metadata=doc("Its positive label. Needed only where a run has several."))


class RunsQuery(PageQuery):
    dataset_id = Text()
    status = Text(validate=STATUS)
    converged = fields.Boolean()
    separable = fields.Boolean()


SummaryParams = Reply.from_dict(response_fields(in_lists=True), name="SummaryParams")
Params = Reply.from_dict(response_fields(), name="Params")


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
    positive_label = LabelField()
    bias = fields.Float()
    updates = fields.Integer()
    epochs = fields.Integer()
    training_errors = fields.Integer(allow_none=True, metadata=doc("Rows with y·score ≤ 0."))
    stop_reason = fields.String(
        allow_none=True, validate=validate.OneOf([stop.value for stop in Stop])
    )
    separable = fields.Boolean(allow_none=True, metadata=doc("From checked evidence, else null."))
    oscillation = fields.Nested(Oscillation, allow_none=True)


class AlphasSchema(Reply):
    rows = Shaped(INTEGERS, metadata=doc("The rows with α > 0."))
    values = Shaped(NUMBERS)


class Classifier(ClassifierSummary):
    alphas = fields.Nested(AlphasSchema, allow_none=True, metadata=doc("For the dual form."))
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
    labels = fields.List(LabelField())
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

    @pre_dump
    def _arrange(self, run: stored.Run, **_: object) -> dict[str, object]:
        started, finished, classifiers = run.started_at, run.finished_at, run.classifiers
        return vars(run) | {
            "params": run.params.to_json(),
            "progress": {
                "epoch": max(one.epochs for one in classifiers),
                "max_epochs": run.params.max_epochs,
                "updates": sum(one.updates for one in classifiers),
            },
            "timings": {
                "train_seconds": run.train_seconds,
                "queue_seconds": started and (started - run.created_at).total_seconds(),
                "total_seconds": finished and (finished - run.created_at).total_seconds(),
            },
            "classifiers": [self._classifier(run, one) for one in classifiers],
        }

    def _classifier(self, run: stored.Run, classifier: stored.Classifier) -> dict[str, object]:
        return vars(classifier) | {"positive_label": run.labels[classifier.label_code]}


class RunSchema(RunSummary):
    params = fields.Nested(Params)
    classifiers = fields.List(fields.Nested(Classifier))

    def _classifier(self, run: stored.Run, classifier: stored.Classifier) -> dict[str, object]:
        predictor = classifier.predictor() if classifier.predictor_blob else None
        alphas = predictor and predictor.alphas
        return super()._classifier(run, classifier) | {
            "weights": predictor and shown_weights(predictor.weights),
            "alphas": alphas and shown_alphas(alphas, run.selection),
        }


class RunPage(Reply):
    runs = fields.List(fields.Nested(RunSummary))
    next = next_field()


class NumericParameter(Reply):
    name = fields.String()
    minimum = fields.Float(
        allow_none=True, metadata=doc("No lower value is taken, and perhaps not this one.")
    )


class RuleDescription(Reply):
    name = fields.String(metadata=doc("The value of `algorithm` that chooses it."))
    title = fields.String()
    description = fields.String()
    parameters = fields.List(
        fields.String(),
        metadata=doc("Those that it takes of the parameters that not all rules do."),
    )
    numeric_parameters = fields.List(
        fields.Nested(NumericParameter), metadata=doc("Those of `parameters` that are numbers.")
    )
    orders = fields.List(fields.String(), metadata=doc("The values of `order` that it takes."))
    pace = fields.String(validate=one_of(Pace), metadata=doc("When it takes a step."))
    corrects_only_mistakes = fields.Boolean(metadata=doc("If false, it also steps on other rows."))
    objective = fields.String(
        attribute="objective.name",
        dump_default=None,
        allow_none=True,
        metadata=doc("The figure of an epoch, with include=loss, whose settling stops it."),
    )
    is_dual = fields.Boolean(metadata=doc("Whether it keeps an α for each row."))
    has_theorem = fields.Boolean(metadata=doc("Whether the convergence theorem can cover it."))

    @pre_dump
    def _arrange(self, rule: Rule, **_: object) -> dict[str, object]:
        numbers = {name: DECLARATIONS[name] for name in rule.parameters if is_number(name)}
        return vars(rule) | {
            "orders": rule.orders,
            "numeric_parameters": [
                {"name": name, "minimum": about.least if about.above is None else about.above}
                for name, about in numbers.items()
            ],
        }


class RuleList(Reply):
    rules = fields.List(fields.Nested(RuleDescription))
