"""The request that starts an audit, and an audit as it is shown."""

from datetime import datetime
from typing import Annotated, NotRequired, TypedDict

from marshmallow import validate

from novikoff.bounds import MistakeBoundView, WitnessView
from novikoff.datasets import RowId, RowIds
from novikoff.jobs.tables import Status
from novikoff.learning.margin.findings import Separator
from novikoff.learning.params import Label
from novikoff.runs import request_field
from novikoff.web.fields import POSITIVE, Flag, Real, Text, Whole
from novikoff.web.records import page_of
from novikoff.web.schemas import Body, PageQuery, format_field, limit_field


class AuditRequest(Body):
    positive_label = request_field("positive_label", load_default=None)
    fit_bias = Flag("If false, hyperplanes go through the origin.", load_default=True)
    seed = Whole("For the folds and the searches.", 0, 2**63 - 1, load_default=0)
    max_seconds = Real(
        "It improves for this long, unless the two ends meet sooner.",
        load_default=60.0,
        validate=[POSITIVE, validate.Range(max=86_400, error="Must be at most {max}.")],
    )


class AuditsQuery(PageQuery):
    dataset_id = Text()


class SuspectsQuery(PageQuery):
    limit = limit_field(1000)
    format = format_field("`csv` streams them all, whatever `limit` is.")


class SharedWitnessView(WitnessView):
    share: Annotated[float, "The shares of the witnesses that hold a row add up to at most 1."]


class FewestRows(TypedDict):
    at_least: Annotated[int, "No hyperplane gets fewer rows wrong."]
    at_most: Annotated[int, "The number of `rows`."]
    rows: Annotated[
        list[int],
        "Without these, `separator` gets every row right. It allows for the new means that "
        "then fill gaps, but not for the new weights of words.",
    ]
    ids: NotRequired[RowIds]
    separator: Separator
    witnesses: Annotated[
        list[SharedWitnessView], "No fewer than `at_least` rows hold one of each of these."
    ]


class AuditedClassifier(TypedDict):
    positive_label: Label
    fewest_rows: Annotated[FewestRows | None, "Null until its turn has come."]
    mistake_bound: MistakeBoundView | None


class SuspectCounts(TypedDict):
    n_rows: Annotated[int, "How many rows the audit's route `rows` lists."]
    likely_mislabelled: Annotated[int, "Estimated: those with a suspicion of 0.5 or more."]
    overlapping: Annotated[int, "Estimated: the others that look as much like another label."]
    contradicted: Annotated[int, "Proved: those whose label most identical rows do not share."]


class AuditSummary(TypedDict):
    id: str
    dataset_id: str
    status: Status
    error: str | None
    fit_bias: bool
    seed: int
    max_seconds: float
    seconds: Annotated[float, "How much of that time it has had."]
    explanation: str | None
    suspects: Annotated[SuspectCounts | None, "Null until rows have been ranked."]
    created_at: datetime
    finished_at: datetime | None


class AuditView(AuditSummary):
    classifiers: Annotated[list[AuditedClassifier], "What is proved so far."]


class Suspect(TypedDict):
    row: int
    line: Annotated[int | None, "Its line in the file."]
    id: NotRequired[RowId]
    label: Label
    suggested_label: Annotated[Label | None, "The likeliest other one. Null is a rest of several."]
    suspicion: Annotated[
        float,
        "Estimated: the probability that the label is wrong. The row is judged without its "
        "copies and its group. If that leaves under three records of its label, it is not "
        "judged, and its reason says so.",
    ]
    reasons: Annotated[list[str], "Each begins with `Proved` or `Estimated`."]


AuditPage = page_of("AuditPage", "audits", AuditSummary)
SuspectPage = page_of("SuspectPage", "rows", Suspect)
