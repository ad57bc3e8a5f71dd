"""Scorings, going in and coming out."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, TypedDict

from marshmallow import validate

from novikoff.datasets import FileQuery
from novikoff.jobs.tables import Status
from novikoff.predicting.drift import Drift
from novikoff.scorings.tables import Scoring
from novikoff.web.fields import (
    CELL,
    POSITIVE,
    Flag,
    QueryReal,
    QueryWhole,
    Real,
    Text,
    Whole,
    name_field,
    object_of,
)
from novikoff.web.prediction_query import PredictionQuery
from novikoff.web.records import page_of, shown
from novikoff.web.schemas import Body, PageQuery, limit_field

DEFAULT_SECONDS = 3600.0
_MOST_REASONS = 10
_MODEL, _RUN = "The name of the model to score with.", "A run, in place of `model`."
_VERSION = "With `model`. By default, the current one."
_REASONS = "How many reasons each row is to get."
_SECONDS = f"How long it may work. By default, {DEFAULT_SECONDS:,.0f}."
_AT_MOST_A_DAY = [POSITIVE, validate.Range(max=86_400, error="Must be at most {max}.")]
_NAME = "Any text to know it by. By default, the file's name."


class ScoringQuery(PredictionQuery, FileQuery):
    model = Text(_MODEL)
    run_id = Text(_RUN)
    version = QueryWhole(_VERSION, least=1)
    reasons = QueryWhole(_REASONS, least=0, most=_MOST_REASONS)
    max_seconds = QueryReal(_SECONDS, validate=_AT_MOST_A_DAY)
    name = name_field(_NAME)
    file_name = name_field("For a file that is the body itself. Its ending hints at its format.")


class ScoringRequest(Body):
    dataset_id = Text("The dataset to score. Its labels play no part.", required=True)
    model = Text(_MODEL)
    run_id = Text(_RUN)
    version = Whole(_VERSION, least=1)
    reasons = Whole(_REASONS, least=0, most=_MOST_REASONS)
    top = Whole("The same as the query parameter.", least=1)
    min_probability = Real("The same as the query parameter.", least=0, most=1)
    strict = Flag("The same as the query parameter.")
    max_seconds = Real(_SECONDS, validate=_AT_MOST_A_DAY)
    name = name_field(_NAME)


class ScoringsQuery(PageQuery):
    model = Text("Only those that were asked of this model.")
    run_id = Text("Only those that this run scored.")


class ScoredRowsQuery(PageQuery):
    limit = limit_field(1000)
    format = Text(
        "`csv` and `parquet` stream them all.",
        choices=("json", "csv", "parquet"),
        load_default="json",
    )


class ScoringView(TypedDict):
    id: str
    name: str | None
    status: Status
    error: str | None
    run_id: Annotated[str, "The run that scores all its rows."]
    model: str | None
    version: Annotated[int | None, "The model's version when the scoring was asked for."]
    dataset_id: str | None
    progress: Annotated[float, "From 0 to 1."]
    n_rows: Annotated[int, "The rows so far, those that failed among them."]
    n_failed: Annotated[int, "The rows that have an `error` in place of a label."]
    n_warned: Annotated[int, "The rows that have a label and a `warning`."]
    warnings: list[str]
    drift: Annotated[Drift | None, "Null until it has succeeded, or if the run has no summary."]
    created_at: datetime


class ScoredRowPage(TypedDict):
    rows: Annotated[
        list[dict[str, object]],
        "Each has the columns of the CSV file.",
        {"type": "array", "items": object_of(CELL)},
    ]
    next: str | None


ScoringPage = page_of("ScoringPage", "scorings", ScoringView)


def scoring_view(scoring: Scoring) -> Mapping[str, object]:
    return shown(ScoringView, vars(scoring))
