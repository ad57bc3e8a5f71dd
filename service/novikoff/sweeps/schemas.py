"""The request that starts a sweep, and a sweep as it is shown."""

from datetime import datetime
from typing import Annotated, Any, TypedDict

from marshmallow import ValidationError, fields, validate

from novikoff.jobs.tables import Status
from novikoff.learning.params import DECLARATIONS, MOST_FOLDS
from novikoff.learning.validation.figures import Metric
from novikoff.runs import copies_field, request_field
from novikoff.sweeps.tables import Candidate, HeavyFeature
from novikoff.web.current import context
from novikoff.web.fields import POSITIVE, Real, Text, Whole, name_field, tags_field
from novikoff.web.records import page_of
from novikoff.web.schemas import Body, PageQuery

# The sweep does its own validation, and each candidate trains from the start.
_SWEPT = [name for name in DECLARATIONS if name not in ("validation", "patience", "continue_from")]


class _Values(fields.List[Any]):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> list[Any]:
        limit = context().limits.sweep_candidates
        if isinstance(value, list) and not 0 < len(value) <= limit:
            raise ValidationError(
                f"Give 1 to {limit:,} values, the limit on a sweep's candidates "
                "(NOVIKOFF_MAX_SWEEP_CANDIDATES)."
            )
        return super()._deserialize(value, *args, **kwargs)


SweepBase = Body.from_dict({name: request_field(name) for name in _SWEPT}, name="SweepBase")
# Figures for different positive labels could not be compared.
SweepGrid = Body.from_dict(
    {name: _Values(request_field(name)) for name in _SWEPT if name != "positive_label"},
    name="SweepGrid",
)


def _nested(schema: Any, description: str) -> fields.Nested:
    return fields.Nested(schema, load_default=None, metadata={"description": description})


class SweepRequest(Body):
    dataset_id = Text(required=True)
    name = name_field("Any text to know it and its best run by.")
    tags = tags_field(load_default=dict)
    base = _nested(
        SweepBase, "Training fields for every candidate. They override the sweep's choices."
    )
    grid = _nested(SweepGrid, "Every combination is a candidate. By default the sweep chooses.")
    folds = Whole(
        "By default 5, or as many as the rows can fill. Without a grid, many rows get one.",
        2,
        MOST_FOLDS,
        load_default=None,
    )
    split = Text("`last` goes by row order.", choices=("stratified", "last"), load_default=None)
    copies = copies_field(load_default=None)
    metric = Text(
        "What the winner is best at. By default log_loss, or accuracy with a grid and no "
        "costs. Accuracy chooses by luck where a label is rare.",
        choices=Metric,
        load_default=None,
    )
    seed = Whole("For the folds, and by default the candidates.", 0, 2**63 - 1, load_default=0)
    max_seconds = Real(
        "The time for its candidates and its best run. When it runs short, the best so far "
        "wins. To finish its first candidate, it may overrun by about 20% plus a second. It "
        "fails if none has a figure by then.",
        load_default=600.0,
        validate=[POSITIVE, validate.Range(max=10**7, error="Must be at most {max}.")],
    )


class SweepsQuery(PageQuery):
    dataset_id = Text()


class SweepProgress(TypedDict):
    finished: Annotated[int, "The candidates that have a mean, or have failed."]
    total: Annotated[int, "Without a grid, it grows as a worker chooses them."]
    seconds: Annotated[float, "Spent on them."]


class SweepSummary(TypedDict):
    id: str
    name: str | None
    dataset_id: str
    status: Annotated[Status, "It is `running` until its best run has ended too."]
    error: str | None
    metric: Metric
    folds: Annotated[int, "Fewer than asked for if the rows fill no more. 1 is one held-out part."]
    seed: int
    max_seconds: float
    progress: SweepProgress
    best_run_id: Annotated[str | None, "Null until it is chosen, and once it is deleted."]
    explanation: str | None
    warnings: Annotated[list[str], "Those of its best run."]
    created_at: datetime
    finished_at: datetime | None


class SweepView(SweepSummary):
    candidates: Annotated[list[Candidate], "The best first, and those without a mean last."]
    heaviest_features: Annotated[
        list[HeavyFeature], "The best run's or, for a kernel alone, the best other candidate's."
    ]


SweepPage = page_of("SweepPage", "sweeps", SweepSummary)
