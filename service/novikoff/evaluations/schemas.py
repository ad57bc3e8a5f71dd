"""How well a run does on a dataset."""

from datetime import datetime
from typing import Annotated, NotRequired, TypedDict

from marshmallow import validate

from novikoff.datasets import RowIds
from novikoff.evaluations.groups import GroupKind
from novikoff.jobs.tables import Status
from novikoff.learning.params import Label
from novikoff.learning.validation.estimates import CostFigures
from novikoff.learning.validation.figures import Quality
from novikoff.learning.validation.reliability import Reliability
from novikoff.web.fields import POSITIVE, Real, Text
from novikoff.web.records import Reply, fields_of, page_of
from novikoff.web.schemas import Body

LISTED_ROWS = 100
# Postgres could not index a much longer one.
_LONGEST_NAME = 500


class EvaluateRequest(Body):
    dataset_id = Text("A dataset with the run's columns.", required=True)
    by = Text(
        "A column of the dataset, which need not be a feature. The answer gains `groups`. On "
        "the dataset that a run has held rows out of, only those rows are measured: see "
        "`is_held_out`. To compare by a column that training dropped, upload the rows with "
        "`like` and `keep`.",
        load_default=None,
        allow_none=True,
        validate=validate.Length(1, _LONGEST_NAME),
    )
    max_seconds = Real(
        "How long it may take from this request on.",
        load_default=300.0,
        validate=[POSITIVE, validate.Range(max=86_400, error="Must be at most {max}.")],
    )


class ClassifierLosses(TypedDict):
    positive_label: Label
    loss: Annotated[float | None, "L."]
    distance_loss: Annotated[float | None, "L/‖w‖, or null where w = 0."]


_Interval = list[float] | None


class GroupFigures(TypedDict):
    """Each interval is that of its figure on new rows of the group, at 95%."""

    value: Annotated[Label | None, "The rows' cell, or words for several. Null is a gap."]
    kind: Annotated[
        GroupKind,
        "`band` is a range of values, and `other` all the rarer ones. Over 12 different "
        "numbers or dates go into up to 10 bands of about equal size. Of many other values, "
        "the 50 commonest get a group each.",
    ]
    band: NotRequired[Annotated[list[float], "Its least and greatest value. Dates are seconds."]]
    n_rows: int
    accuracy: float
    accuracy_interval: list[float]
    share_positive: Annotated[
        float | None, "Of rows that have the positive label. Null with several classifiers."
    ]
    share_positive_interval: _Interval
    share_flagged: Annotated[float | None, "Of rows that are given it. Likewise."]
    share_flagged_interval: _Interval
    precision: Annotated[float | None, "Likewise, and null if no row is flagged."]
    precision_interval: _Interval
    recall: Annotated[float | None, "Likewise, and null if no row has the label."]
    recall_interval: _Interval
    false_positive_rate: Annotated[float | None, "Likewise, and null if every row has it."]
    false_positive_rate_interval: _Interval
    roc_auc: Annotated[float | None, "With several classifiers, their mean."]
    roc_auc_interval: _Interval
    log_loss: float | None
    log_loss_interval: _Interval
    cost: Annotated[float | None, "Of a row, if the run's threshold has costs."]
    cost_interval: _Interval


class Figures(Quality, Reliability):
    threshold: NotRequired[Annotated[CostFigures, "If the run's threshold has costs."]]
    groups: NotRequired[Annotated[list[GroupFigures], "With `by`."]]
    is_held_out: NotRequired[
        Annotated[
            bool,
            "With `by`. True on the run's own dataset, or the same file uploaded again, if the run "
            "has folds or a fraction. All figures and `n_rows` are then of its held-out rows, each "
            "as it was answered by a fit that had not seen it.",
        ]
    ]
    loss: Annotated[float | None, "Summed over the classifiers."]
    distance_loss: Annotated[float | None, "Summed over the classifiers."]
    classifiers: list[ClassifierLosses]
    unseen_labels: Annotated[list[Label], "The dataset's labels that the run lacks."]
    wrong_rows: Annotated[list[int], f"The first {LISTED_ROWS} that are mispredicted."]
    wrong_ids: NotRequired[RowIds]
    seen_rows: NotRequired[
        Annotated[int, "The rows that the run trained on, or on a copy of them or their group."]
    ]
    sampled_rows: NotRequired[
        Annotated[
            int,
            "For a dataset that does not fit in memory. `roc_auc`, `average_precision`, the "
            "tables, `threshold`, `groups`, `seen_rows` and the interval's width are of a sample "
            "of so many rows. The other figures are of all rows.",
        ]
    ]
    warnings: NotRequired[list[str]]


class _EvaluationState(TypedDict):
    id: str
    run_id: str
    dataset_id: str
    by: str | None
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
