"""How well a run does on a dataset."""

from typing import Any

from marshmallow import fields, pre_dump, validate

from novikoff.evaluations import tables as stored
from novikoff.evaluations.measuring import LISTED_ROWS, Figures
from novikoff.web.fields import INTEGERS, POSITIVE, LabelField, Real, Shaped, Text
from novikoff.web.schemas import STATUS, Body, Reply, doc, next_field


class EvaluateRequest(Body):
    dataset_id = Text(required=True, metadata=doc("A dataset with the run's columns."))
    max_seconds = Real(
        load_default=300.0,
        validate=[POSITIVE, validate.Range(max=86_400, error="Must be at most {max}.")],
        metadata=doc("How long it may take from this request on."),
    )


class LabelRates(Reply):
    label = LabelField(allow_none=True)
    count = fields.Integer(metadata=doc("The rows that have it."))
    precision = fields.Float(allow_none=True, metadata=doc("Null if it is never predicted."))
    recall = fields.Float(allow_none=True, metadata=doc("Null if no row has it."))
    f1 = fields.Float(allow_none=True, metadata=doc("Null if both are."))


class ClassifierLosses(Reply):
    positive_label = LabelField()
    loss = fields.Float(allow_none=True, metadata=doc("L."))
    distance_loss = fields.Float(allow_none=True, metadata=doc("L/‖w‖, or null where w = 0."))


class _State(Reply):
    id = fields.String()
    run_id = fields.String()
    dataset_id = fields.String()
    status = fields.String(validate=STATUS)
    error = fields.String(allow_none=True)
    n_rows = fields.Integer()
    evaluated_rows = fields.Integer(metadata=doc("How many of them are done."))
    created_at = fields.DateTime()

    @pre_dump
    def _flatten(self, evaluation: stored.Evaluation, **_: object) -> dict[str, object]:
        return {**vars(evaluation), **(evaluation.figures or {})}


class Evaluation(_State):
    accuracy = fields.Float()
    labels = fields.List(
        LabelField(allow_none=True),
        metadata=doc("In sort order. Null, first, is a rest of several."),
    )
    confusion = Shaped(
        {"type": "array", "items": INTEGERS},
        metadata=doc("[i][j] counts the rows that have labels[i] and are predicted labels[j]."),
    )
    per_label = fields.List(fields.Nested(LabelRates))
    loss = fields.Float(allow_none=True, metadata=doc("Summed over the classifiers."))
    distance_loss = fields.Float(allow_none=True, metadata=doc("Summed over the classifiers."))
    classifiers = fields.List(fields.Nested(ClassifierLosses))
    unseen_labels = fields.List(
        LabelField(), metadata=doc("The dataset's labels that the run lacks.")
    )
    wrong_rows = Shaped(INTEGERS, metadata=doc(f"The first {LISTED_ROWS} that are mispredicted."))


class EvaluationJob(Evaluation):
    """It has the figures only once it has succeeded."""

    def on_bind_field(self, field_name: str, field_obj: fields.Field[Any]) -> None:
        field_obj.required = field_name not in Figures.__annotations__


class EvaluationPage(Reply):
    evaluations = fields.List(fields.Nested(EvaluationJob))
    next = next_field()
