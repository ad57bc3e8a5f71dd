"""Rows to predict and their answers, and the names of models."""

from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from typing import Annotated, NotRequired, TypedDict

from marshmallow import ValidationError, validates_schema

from novikoff.datasets import FileQuery
from novikoff.learning.params import Label
from novikoff.runs import ClassifierQuery
from novikoff.serving.contributions import Contribution
from novikoff.web.fields import (
    ROW,
    CommaList,
    Flag,
    LabelField,
    QueryWhole,
    Text,
    Undecoded,
    Whole,
)
from novikoff.web.prediction_query import PredictionQuery
from novikoff.web.records import page_of
from novikoff.web.schemas import Body


class PredictQuery(PredictionQuery, ClassifierQuery, FileQuery):
    step = QueryWhole("Use this step's weights.", least=0)
    output = Text(
        "With `Accept: application/x-npy`, the array to send; by default, labels. Those keep their "
        "type if one holds them all, and are otherwise text. The others have a row for each row, "
        "and a distance that does not exist is NaN.",
        choices=("labels", "scores", "distances", "probabilities"),
    )
    include = CommaList("More to answer with, in JSON.", ["contributions"])


class NamedPredictQuery(PredictQuery):
    version = QueryWhole("By default, the current one.", least=1)


class PredictRequest(Body):
    features = Undecoded(
        {"type": "array", "items": ROW},
        "Rows, each an array in the dataset's order or an object by feature name. Other names are "
        "passed over, except by a run on sparse rows, where a misspelled one would be lost. Only "
        "null is a missing number. A category matches by its text or, if that can mean only one, "
        "in another letter case, as the same number or as a truth value.",
        load_default=None,
    )
    dataset_id = Text(
        "A stored dataset, in place of `features`. It needs the role `read`.", load_default=None
    )
    step = Whole("Use this step's weights.", least=0, load_default=None)
    classifier = LabelField("The same as the query parameter.", load_default=None)

    @validates_schema
    def _one_source(self, data: Mapping[str, object], **_: object) -> None:
        if (data["features"] is None) == (data["dataset_id"] is None):
            raise ValidationError("It is required, or else dataset_id, but not both.", "features")


class LikelyLabel(TypedDict):
    label: Label
    probability: float


class Predictions(TypedDict):
    ids: NotRequired[Annotated[list[str | None], "The rows' ids, if they have any."]]
    labels: Annotated[list[Label | None], "Null for a rest of several labels."]
    scores: NotRequired[
        Annotated[list[list[float]], "One per row and classifier. Only `top` leaves them out."]
    ]
    distances: NotRequired[Annotated[list[list[float | None]], "score/‖w‖, or null where w = 0."]]
    probabilities: NotRequired[
        Annotated[list[list[float]], "For a run that has them: rows × `probability_labels`."]
    ]
    probability_labels: NotRequired[Annotated[list[Label], "What the probabilities stand for."]]
    top: NotRequired[
        Annotated[
            list[list[LikelyLabel]],
            "If asked for, in place of scores, distances and probabilities. Likeliest first.",
        ]
    ]
    unsure: NotRequired[
        Annotated[list[bool], "For each row, whether its label is below `min_probability`."]
    ]
    contributions: NotRequired[
        Annotated[
            list[list[Contribution]],
            "If included: the ten largest parts of each row's score, in order, and then the rest.",
        ]
    ]
    base_scores: NotRequired[
        Annotated[list[float], "With a row's contributions, this adds up to its score."]
    ]
    explained_labels: NotRequired[
        Annotated[list[Label], "For each row, the label that a contribution above 0 speaks for."]
    ]
    warnings: Annotated[list[str], "About the columns whose cells differ from those of training."]


class NamedPredictions(Predictions):
    version: Annotated[int, "The version that gave this answer."]
    run_id: str


class _Switch(Body):
    if_version = Whole("Refuse unless it is at this version; 0 if it is new.", 0, load_default=None)


class PointRequest(_Switch):
    run_id = Text("One that succeeded, or was cancelled after it began.", required=True)
    force = Flag(
        "Switch although the columns or labels differ, or the guard refuses.", load_default=False
    )


class RollbackRequest(_Switch):
    version = Whole("By default, the one before the current one.", least=1, load_default=None)


class Cause(StrEnum):
    SWITCH = "switch"
    ROLLBACK = "rollback"
    FEEDBACK = "feedback"


class ModelVersionView(TypedDict):
    name: str
    version: Annotated[int, "Never used twice for one name."]
    run_id: str
    available: Annotated[bool, "False once its run is deleted. It can then serve no more."]
    cause: Annotated[Cause | None, "What made it. Null if 0.1.0 did."]
    rollback_to: Annotated[int | None, "For a rollback, the version that it went back to."]
    key: Annotated[str | None, "The name of the key that asked for it."]
    warnings: Annotated[list[str], "How it differs, for its callers, from the one before."]
    created_at: datetime


ModelPage = page_of("ModelPage", "models", ModelVersionView)
VersionPage = page_of("VersionPage", "versions", ModelVersionView)
