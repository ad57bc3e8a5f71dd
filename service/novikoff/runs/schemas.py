"""Runs and rules, as they are listed and shown."""

from datetime import datetime
from typing import Annotated, NotRequired, TypedDict

import numpy as np
from marshmallow import Schema, fields, validate

from novikoff.datasets import Selection
from novikoff.jobs.tables import Status
from novikoff.learning.duality import Duality
from novikoff.learning.loop.checkpoint import Stop
from novikoff.learning.params import DECLARATIONS, Label
from novikoff.learning.predictor import Alphas
from novikoff.learning.rules import RULES
from novikoff.learning.rules.rule import Pace, Rule
from novikoff.learning.trace.oscillation import Oscillation
from novikoff.learning.validation.estimates import CostFigures
from novikoff.learning.validation.figures import label_rates
from novikoff.learning.validation.reliability import Reliability
from novikoff.learning.validation.thresholds import ThresholdTable
from novikoff.runs.param_fields import is_number, response_schema
from novikoff.runs.tables import FIGURES, ChosenThreshold, Run, ValidationFigures
from novikoff.web.fields import MAX_NAME_LENGTH, MAX_TAGS, QueryFlag, Text, object_of, tags_field
from novikoff.web.records import Cursor, Reply, fields_of, shown
from novikoff.web.schemas import Body, PageQuery, Strict

# Past this many features, weights are only given by name or page by page.
LISTED_WEIGHTS = 10_000


class ClassifierQuery(Strict):
    classifier = Text("Its positive label. Needed only where a run has several.")


class RunsQuery(PageQuery):
    dataset_id = Text()
    status = Text(choices=Status)
    converged = QueryFlag()
    separable = QueryFlag()
    algorithm = Text(choices=RULES)
    q = Text(
        "Part of the name, in any letter case. Or the id, or its last 6 or more characters.",
        load_default="",
        validate=validate.Length(max=MAX_NAME_LENGTH),
    )
    tag = fields.List(
        Text(validate=validate.Regexp("[^:]+:", error="Must be key:value.")),
        load_default=list,
        validate=validate.Length(max=MAX_TAGS),
        metadata={"description": "`key:value`. Repeat it for runs that have several."},
    )
    sort = Text(
        "From low to high, or with `-` from high to low. Runs without the figure come last.",
        choices=[sign + name for name in ("created_at", *FIGURES) for sign in ("", "-")],
        load_default="-created_at",
    )
    total = QueryFlag("Also count all the runs that match.", load_default=False)


class RunChange(Body):
    name = Text(allow_none=True, validate=validate.Length(max=MAX_NAME_LENGTH))
    tags = tags_field()


class ComparisonQuery(Strict):
    other_id = Text("The other run's id.", required=True, data_key="with")


class ProgressView(TypedDict):
    epoch: Annotated[int, "Of the classifier that has come furthest."]
    max_epochs: int
    updates: Annotated[int, "Of all classifiers together."]


class Timings(TypedDict):
    train_seconds: float
    validation_seconds: Annotated[float, "What its folds took beyond that."]
    queue_seconds: float | None
    total_seconds: float | None


class ClassifierSummary(TypedDict):
    positive_label: Label
    bias: float
    updates: int
    epochs: int
    training_errors: Annotated[
        int | None,
        "Rows with y·score ≤ 0. With several logits, the rows that it wrongly wins or loses.",
    ]
    stop_reason: Annotated[
        Stop | None,
        "`converged` is an epoch with no update. `tolerance` counts as converged, but claims "
        "no separation. `stalled` is a solver that rounding keeps from its tolerance.",
    ]
    separable: Annotated[
        bool | None,
        "From checked evidence, else null. A run with validation, or a logistic one, has it "
        "only if it is quick to find. Its bound searches on.",
    ]
    objective: Annotated[Duality | None, "For a rule that proves how near the best it is."]
    oscillation: Annotated[
        Oscillation | None,
        "Its last 100 epochs or its cycle, if it did not converge. A solver has none.",
    ]


class AlphasView(TypedDict):
    rows: Annotated[list[int], "The rows with α > 0."]
    values: list[float]


class ClassifierView(ClassifierSummary):
    alphas: Annotated[AlphasView | None, "For the dual form."]
    weights: Annotated[
        list[float] | None,
        "Null before training, with a non-linear kernel, and past 10,000 features.",
    ]


def _validation(name: str, *tables: type) -> type[Schema]:
    shown = fields_of(ValidationFigures)
    about = shown["threshold"].metadata
    shown["threshold"] = fields.Nested(
        ThresholdView, required=True, allow_none=True, metadata=about
    )
    for table in tables:
        shown |= fields_of(table)
    return Reply.from_dict(shown, name=name)


ThresholdView = Reply.from_dict(
    fields_of(ChosenThreshold) | fields_of(CostFigures, required=False), name="ChosenThreshold"
)
_ENDED = "Once a run that asked for it has ended."


class _Run(TypedDict):
    id: str
    name: str | None
    tags: Annotated[dict[str, str], object_of({"type": "string"})]
    dataset_id: str
    labels: list[Label]
    status: Status
    error: str | None
    progress: ProgressView
    timings: Timings
    converged: bool | None
    separable: bool | None
    training_accuracy: Annotated[
        float | None, "That of its predictor, on the rows that it learned from."
    ]
    explanation: Annotated[str | None, "Why it stopped, and what to try."]
    warnings: list[str]
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class RunSummary(_Run):
    params: Annotated[object, response_schema("SummaryParams", in_lists=True)]
    validation: Annotated[ValidationFigures | None, _ENDED, _validation("ValidationSummary")]
    classifiers: list[ClassifierSummary]


class RunView(_Run):
    params: Annotated[object, response_schema("Params")]
    validation: Annotated[
        ValidationFigures | None,
        _ENDED,
        _validation("ValidationFigures", Reliability, ThresholdTable),
    ]
    classifiers: list[ClassifierView]


class RunPage(TypedDict):
    runs: list[RunSummary]
    next: Cursor
    total: NotRequired[Annotated[int, "With `total=true`."]]


def run_summary(run: Run) -> RunSummary:
    return shown(RunSummary, _arranged(run, [{} for _ in run.classifiers]))


def run_view(run: Run) -> RunView:
    details: list[dict[str, object]] = [{"weights": None, "alphas": None} for _ in run.classifiers]
    for classifier, detail in zip(run.classifiers, details, strict=True):
        if predictor := classifier.predictor_blob and classifier.predictor():
            if predictor.weights is not None and len(predictor.weights) <= LISTED_WEIGHTS:
                detail["weights"] = predictor.weights.tolist()
            detail["alphas"] = predictor.alphas and alphas_view(predictor.alphas, run.selection)
    return shown(RunView, _arranged(run, details))


def alphas_view(alphas: Alphas, selection: Selection) -> AlphasView:
    return {"rows": selection.numbers(alphas.rows.tolist()), "values": alphas.values.tolist()}


def _with_labels_named(run: Run) -> ValidationFigures | None:
    """The figures that 0.2.0 stored do not say which label they are about."""
    figures, positives = run.validation, run.positive_labels
    if figures is None or figures.get("per_label"):
        return figures
    return {
        **figures,
        "positive_label": positives[0] if len(positives) == 1 else None,
        "per_label": label_rates(figures["labels"], np.array(figures["confusion"])),
    }


def _arranged(run: Run, details: list[dict[str, object]]) -> dict[str, object]:
    started, finished, classifiers = run.started_at, run.finished_at, run.classifiers
    return vars(run) | {
        "params": run.params.to_json(),
        "validation": _with_labels_named(run),
        "progress": {
            "epoch": max(one.epochs for one in classifiers),
            "max_epochs": run.params.max_epochs,
            "updates": sum(one.updates for one in classifiers),
        },
        "timings": {
            "train_seconds": run.train_seconds,
            "validation_seconds": run.validation_seconds,
            "queue_seconds": started and (started - run.created_at).total_seconds(),
            "total_seconds": finished and (finished - run.created_at).total_seconds(),
        },
        "classifiers": [
            vars(one) | {"positive_label": run.labels[one.label_code]} | detail
            for one, detail in zip(classifiers, details, strict=True)
        ],
    }


class NumericParameter(TypedDict):
    name: str
    minimum: Annotated[float | None, "No lower value is taken, and perhaps not this one."]


class RuleDescription(TypedDict):
    name: Annotated[str, "The value of `algorithm` that chooses it."]
    title: str
    description: str
    parameters: Annotated[list[str], "Those that it takes of the parameters that only some do."]
    numeric_parameters: Annotated[list[NumericParameter], "Those of `parameters` that are numbers."]
    orders: Annotated[list[str], "The values of `order` that it takes, its default first."]
    pace: Annotated[Pace, "When it takes a step."]
    corrects_only_mistakes: Annotated[bool, "If false, it also steps on other rows."]
    objective: Annotated[str | None, "The figure of an epoch's loss whose settling stops it."]
    is_dual: Annotated[bool, "Whether it keeps an α for each row."]
    has_theorem: Annotated[bool, "Whether the convergence theorem can cover it."]


class RuleList(TypedDict):
    rules: list[RuleDescription]


def rule_description(rule: Rule) -> RuleDescription:
    numbers = [
        {"name": name, "minimum": about.least if about.above is None else about.above}
        for name, about in DECLARATIONS.items()
        if name in rule.parameters and is_number(name)
    ]
    more = {"orders": rule.orders, "objective": rule.objective and rule.objective.name}
    return shown(RuleDescription, vars(rule) | more | {"numeric_parameters": numbers})
