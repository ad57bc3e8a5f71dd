"""Requests for parts of a trace, and their answers."""

from datetime import datetime
from typing import Annotated, NotRequired, TypedDict

from novikoff.datasets import RowId
from novikoff.jobs.tables import Status
from novikoff.learning.params import Label
from novikoff.learning.trace.theorem import Theorem
from novikoff.runs import AlphasView, ClassifierQuery
from novikoff.web.fields import (
    CommaList,
    LabelField,
    QueryFlag,
    QueryWhole,
    Text,
    Whole,
    row_numbers,
)
from novikoff.web.records import Cursor
from novikoff.web.schemas import Body, PageQuery, limit_field


class _ClassifierPageQuery(ClassifierQuery, PageQuery):
    limit = limit_field(1000)


class UpdatesQuery(ClassifierQuery, PageQuery):
    pass


class _RangeQuery(_ClassifierPageQuery):
    every = QueryWhole("Keep the first and each n-th, before other filters.", 1, load_default=1)
    format = Text(
        "All but `json` stream the whole range, whatever `limit` is.",
        choices=("json", "ndjson", "csv", "parquet"),
        load_default="json",
    )


class TraceQuery(_RangeQuery):
    from_step = QueryWhole("0 is the start.", least=0, load_default=1)
    to_step = QueryWhole("Inclusive.", least=0)
    epoch = QueryWhole("Only the steps of this epoch.", least=1)
    row = QueryWhole("Only the steps on this row.", least=0)
    include = CommaList("Figures that are computed when read.", ["theorem", "loss"])
    features = CommaList("Give only these features' weights, at any width.")


class EpochsQuery(_RangeQuery):
    from_epoch = QueryWhole(least=1, load_default=1)
    to_epoch = QueryWhole("Inclusive.", least=1)
    include = CommaList("Figures that are computed when read.", ["loss"])


class WeightsQuery(_ClassifierPageQuery):
    step = QueryWhole("By default, the run's predictor.", least=0)
    heaviest = QueryFlag("Give the largest first, whatever their sign.", load_default=False)


class FeaturesQuery(PageQuery):
    limit = limit_field(10_000)


class EncodedRowsQuery(_ClassifierPageQuery):
    every = QueryWhole("Keep row 0 and each n-th after it.", least=1, load_default=1)
    row = row_numbers("Only these rows. Repeat it for several.")
    features = CommaList("Give only these features, at any width.")
    step = QueryWhole("Add each row's score at this step. Only this needs `classifier`.", least=0)


class MaterializeRequest(Body):
    from_step = Whole("0 is the start.", least=0, load_default=1)
    to_step = Whole("Inclusive. By default, the newest.", least=0, load_default=None)
    every = Whole("Keep each n-th step.", least=1, load_default=1)
    classifier = LabelField("Its positive label. By default, all.", load_default=None)


class _WithLoss(TypedDict):
    loss: NotRequired[Annotated[float | None, "With include=loss: L."]]
    distance_loss: NotRequired[Annotated[float | None, "With include=loss: L/‖w‖."]]
    training_errors: NotRequired[Annotated[int | None, "With include=loss: rows with y·score ≤ 0."]]
    primal: NotRequired[Annotated[float | None, "For a solver: the objective. Null at step 0."]]
    dual: NotRequired[Annotated[float | None, "For a solver: no weights get it below this."]]


class StepView(_WithLoss):
    step: int
    epoch: int
    row: int | None
    id: NotRequired[RowId]
    label: Label | None
    score: Annotated[float | None, "The row's score before the update."]
    weights: Annotated[list[float] | None, "After the update."]
    bias: float
    alphas: NotRequired[Annotated[AlphasView | None, "In the dual form."]]
    theorem: NotRequired[Annotated[object | None, "With include=theorem, if it applies.", Theorem]]


class StepPage(TypedDict):
    total_steps: int
    steps: list[StepView]
    next: Cursor
    complete: Annotated[bool, "Whether the run has ended."]


class Epoch(_WithLoss):
    epoch: int
    updates: int
    weight_norm: Annotated[float | None, "‖w‖ at its end, without the bias."]
    validation_accuracy: NotRequired[
        Annotated[float | None, "With held-out rows: this classifier's, had it stopped here."]
    ]
    mean_squared_error: NotRequired[Annotated[float | None, "With include=loss, for ADALINE."]]


class EpochPage(TypedDict):
    total_epochs: int
    epochs: list[Epoch]
    next: Cursor
    complete: Annotated[bool, "Whether the run has ended."]


class Weight(TypedDict):
    index: int
    feature: str
    weight: float


class WeightPage(TypedDict):
    step: int | None
    width: Annotated[int, "How many weights there are, zeros included."]
    bias: float
    weights: list[Weight]
    next: Cursor


class FeaturePage(TypedDict):
    width: Annotated[int, "How many encoded features there are."]
    features: Annotated[list[str], "A category's is `column=value`, and a word's `column:word`."]
    next: Cursor


class EncodedFeature(TypedDict):
    index: Annotated[int, "Its place among the weights."]
    name: str
    centre: Annotated[float, "A value is (cell − centre)/scale."]
    scale: float


class EncodedRow(TypedDict):
    row: int
    id: NotRequired[RowId]
    features: list[float | None]
    label: Label
    score: NotRequired[Annotated[float | None, "With `step`."]]


class EncodedRowPage(TypedDict):
    width: Annotated[int, "How many features the run has."]
    features: Annotated[list[EncodedFeature], "Those of each row. Past 10,000, those asked for."]
    rows: list[EncodedRow]
    next: Cursor


class MaterializationView(TypedDict):
    id: str
    run_id: str
    status: Status
    error: str | None
    classifiers: Annotated[list[Label], "Those that have steps in the range."]
    from_step: int
    to_step: Annotated[int | None, "The last to be written, if any is."]
    every: int
    total_steps: Annotated[int, "Over all those classifiers."]
    written_steps: Annotated[int, "How many of them the job has been through."]
    created_at: datetime
