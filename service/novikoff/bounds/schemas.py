"""The convergence theorem's bound and the evidence behind it, with the dataset's row numbers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, TypedDict

from marshmallow import fields

from novikoff.bounds.explanations import NOT_COVERED, explain_bound, explain_reference
from novikoff.bounds.tables import Bound
from novikoff.datasets import Selection
from novikoff.jobs.tables import Status
from novikoff.learning.margin.evidence import Witness
from novikoff.learning.margin.findings import Certificate, Separator
from novikoff.learning.params import Kernel
from novikoff.runs import LISTED_WEIGHTS, request_field
from novikoff.web.fields import Flag, Real
from novikoff.web.records import shown
from novikoff.web.schemas import Body


class Reference(Body):
    weights = fields.List(Real(), required=True)
    bias = Real(load_default=0.0)


class RunBoundRequest(Body):
    _about = "A known separator. Its margin and bound are given within the request."
    reference = fields.Nested(Reference, load_default=None, metadata={"description": _about})


class DatasetBoundRequest(RunBoundRequest):
    fit_bias = Flag(load_default=True)
    positive_label = request_field("positive_label", load_default=None)
    standardize = Flag(load_default=False)


class BoundView(TypedDict):
    id: Annotated[str | None, "Null for a reference, which is not stored."]
    dataset_id: str
    status: Status
    error: str | None
    separable: bool | None
    radius: Annotated[float | None, "R, rounded up."]
    margin: Annotated[float | None, "What `separator` achieves, rounded down."]
    margin_upper: Annotated[float | None, "No separator achieves more."]
    bound: Annotated[float | None, "R²/γ², rounded up."]
    separator: Annotated[Separator | None, "Of unit length. Past 10,000 features, no weights."]
    support_rows: Annotated[list[int], "The rows where the classes come nearest."]
    witness: Witness | None
    explanation: str | None
    updates: Annotated[int | None, "For a run: its updates so far."]
    applies: Annotated[bool | None, "Whether the theorem covers the run."]
    holds: Annotated[bool | None, "Whether updates ≤ bound."]


def bound_view(bound: Bound) -> BoundView:
    explain = partial(explain_bound, kernel=not Kernel.from_json(bound.terms["kernel"]).is_linear)
    return _view(vars(bound), bound.certificate(), Selection.unpack(bound.selection_blob), explain)


def reference_view(dataset_id: str, found: Certificate, selection: Selection) -> BoundView:
    state: dict[str, object] = {"dataset_id": dataset_id, "status": Status.SUCCEEDED}
    return _view(state, found, selection, explain_reference)


def compare(view: BoundView, updates: int, is_covered: bool, has_row_weights: bool) -> None:
    """Set a run's updates beside the bound."""
    view["updates"] = updates
    if view["explanation"] is not None:
        view["applies"] = is_covered and bool(view["separable"])
        if view["applies"] and view["bound"] is not None:
            view["holds"] = updates <= view["bound"]
        if view["separable"] and not is_covered:
            view["explanation"] += (
                f" {NOT_COVERED}" + " Nor does it cover weighted rows." * has_row_weights
            )


def _view(
    state: dict[str, object],
    found: Certificate | None,
    selection: Selection,
    explain: Callable[[Certificate], str],
) -> BoundView:
    view = dict.fromkeys(BoundView.__annotations__) | state | {"support_rows": []}
    if found:
        found = found.renumbered(selection.numbers)
        view |= vars(found) | {"explanation": explain(found)}
        if found.separator and len(found.separator.weights or ()) > LISTED_WEIGHTS:
            view["separator"] = replace(found.separator, weights=None)
    return shown(BoundView, view)
