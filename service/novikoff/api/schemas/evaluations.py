"""How well a run does on a dataset."""

from marshmallow import fields

from novikoff.api.schemas.common import Body, Reply, doc
from novikoff.api.schemas.fields import INTEGERS, Label, Shaped, Text
from novikoff.operations.evaluation import LISTED_ROWS


class EvaluateRequest(Body):
    dataset_id = Text(required=True, metadata=doc("A dataset with the run's columns."))


class LabelRates(Reply):
    label = Label(allow_none=True)
    count = fields.Integer(metadata=doc("The rows that have it."))
    precision = fields.Float(allow_none=True, metadata=doc("Null if it is never predicted."))
    recall = fields.Float(allow_none=True, metadata=doc("Null if no row has it."))
    f1 = fields.Float(allow_none=True, metadata=doc("Null if both are."))


class ClassifierLosses(Reply):
    positive_label = Label()
    loss = fields.Float(allow_none=True, metadata=doc("L."))
    distance_loss = fields.Float(allow_none=True, metadata=doc("L/‖w‖, or null where w = 0."))


class Evaluation(Reply):
    run_id = fields.String()
    dataset_id = fields.String()
    n_rows = fields.Integer()
    accuracy = fields.Float()
    labels = fields.List(
        Label(allow_none=True), metadata=doc("In sort order. Null, first, is a rest of several.")
    )
    confusion = Shaped(
        {"type": "array", "items": INTEGERS},
        metadata=doc("[i][j] counts the rows that have labels[i] and are predicted labels[j]."),
    )
    per_label = fields.List(fields.Nested(LabelRates))
    loss = fields.Float(allow_none=True, metadata=doc("Summed over the classifiers."))
    distance_loss = fields.Float(allow_none=True, metadata=doc("Summed over the classifiers."))
    classifiers = fields.List(fields.Nested(ClassifierLosses))
    unseen_labels = fields.List(Label(), metadata=doc("The dataset's labels that the run lacks."))
    wrong_rows = Shaped(INTEGERS, metadata=doc(f"The first {LISTED_ROWS} that are mispredicted."))
