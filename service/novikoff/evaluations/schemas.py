"""How well a run does on a dataset."""

from datetime import datetime
from typing import Annotated, NotRequired, TypedDict

from marshmallow import validate

from novikoff.datasets import RowIds
from novikoff.jobs.tables import Status
from novikoff.learning.params import Label
from novikoff.learning.validation.figures import Quality
from novikoff.web.fields import POSITIVE, Real, Text
from novikoff.web.records import Reply, fields_of, page_of
from novikoff.web.schemas import Body

LISTED_ROWS = 100


class EvaluateRequest(Body):
    dataset_id = Text("A dataset with the run's columns.", required=True)
    max_seconds = Real(
        "How long it may take from this request on.",
        load_default=300.0,
        validate=[POSITIVE, validate.Range(max=86_400, error="Must be at most {max}.")],
    )


class ClassifierLosses(TypedDict):
    positive_label: Label
    loss: Annotated[float | None, "L."]
    distance_loss: Annotated[float | None, "L/‖w‖, or null where w = 0."]


class Figures(Quality):
    loss: Annotated[float | None, "Summed over the classifiers."]
    distance_loss: Annotated[float | None, "Summed over the classifiers."]
    classifiers: list[ClassifierLosses]
    unseen_labels: Annotated[list[Label], "The dataset's labels that the run lacks."]
    wrong_rows: Annotated[list[int], f"The first {LISTED_ROWS} that are mispredicted."]
    wrong_ids: NotRequired[RowIds]
    seen_rows: NotRequired[
        Annotated[int, "The rows that the run trained on, or on a copy of them or their group."]
    ]
    warnings: NotRequired[list[str]]


class _EvaluationState(TypedDict):
    id: str
    run_id: str
    dataset_id: str
    status: Status
    error: str | None
    n_rows: int
    evaluated_rows: Annotated[int, "How many of them are done."]
    created_at: datetime


class EvaluationView(_EvaluationState, Figures):
    """One that has succeeded. Any other lacks the figures."""


EvaluationJob = Reply.from_dict(
    fields_of(_EvaluationState) | fields_of(Figures, required=False), name="EvaluationJob"
)
EvaluationPage = page_of("EvaluationPage", "evaluations", EvaluationJob)
