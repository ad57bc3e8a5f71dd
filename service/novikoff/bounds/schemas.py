"""The convergence theorem's bound and the evidence behind it, with the dataset's row numbers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, NotRequired, TypedDict

from marshmallow import fields

from novikoff.bounds.explanations import (
    NOT_COVERED,
    explain_bound,
    explain_mistakes,
    explain_reference,
)
from novikoff.bounds.tables import Bound
from novikoff.datasets import Dataset, RowIds, Selection, row_ids
from novikoff.jobs.tables import Status
from novikoff.learning.margin.findings import Certificate, MistakeBound, Separator
from novikoff.learning.params import Kernel
from novikoff.runs import LISTED_WEIGHTS, request_field
from novikoff.web.current import context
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


class WitnessView(TypedDict):
    rows: list[int]
    ids: NotRequired[RowIds]
    coefficients: Annotated[
        list[float],
        "λ ≥ 0 with Σλ = 1 and Σλz = 0. They are rounded. To check them exactly, solve for λ "
        "on these rows, which has one solution.",
    ]


class MistakeBoundView(TypedDict):
    """Freund and Schapire's bound on the perceptron's updates, which needs no separability."""

    per_epoch: Annotated[float | None, "((R + D)/γ)², for one epoch in any order."]
    radius: Annotated[float, "R, rounded up."]
    margin: Annotated[float, "γ."]
    deviation: Annotated[float, "D, the length of the shortfalls max(0, γ − y·score), rounded up."]
    separator: Annotated[Separator, "Of unit length. Past 10,000 features, no weights."]
    epochs: NotRequired[Annotated[int, "For a run that it covers: k, its epochs so far."]]
    bound: NotRequired[Annotated[float | None, "((R + √k·D)/γ)²."]]
    holds: NotRequired[Annotated[bool, "Whether updates ≤ bound."]]


class BoundView(TypedDict):
    id: Annotated[str | None, "Null for a reference, which is not stored."]
    dataset_id: str
    status: Status
    error: str | None
    separable: Annotated[
        bool | None,
        "Null if neither a separator nor a witness was confirmed. `margin_upper` still holds, "
        "and `explanation` says what would help.",
    ]
    radius: Annotated[float | None, "R, rounded up."]
    margin: Annotated[float | None, "What `separator` achieves, rounded down."]
    margin_upper: Annotated[float | None, "No separator achieves more."]
    bound: Annotated[
        float | None,
        "R²/γ², rounded up. Null if it overflows, or if an RBF margin is too narrow to measure.",
    ]
    separator: Annotated[Separator | None, "Of unit length. Past 10,000 features, no weights."]
    support_rows: Annotated[list[int], "The rows where the classes come nearest."]
    support_ids: NotRequired[RowIds]
    witness: Annotated[WitnessView | None, "Rows that no hyperplane gets right at once."]
    mistake_bound: Annotated[MistakeBoundView | None, "For rows that are not separable."]
    explanation: str | None
    updates: Annotated[int | None, "For a run: its updates so far."]
    applies: Annotated[
        bool | None,
        "Whether the theorem covers the run: a perceptron or its dual form, from zero, with "
        "no class or row weights, on separable rows.",
    ]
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
            weighted = " Nor does it cover weighted rows." if has_row_weights else ""
            view["explanation"] += f" {NOT_COVERED}{weighted}"


def compare_mistakes(view: BoundView, found: MistakeBound, updates: int, epochs: int) -> None:
    assert view["mistake_bound"] is not None
    limit = found.after(epochs)
    view["mistake_bound"] |= {"epochs": epochs, "bound": limit, "holds": updates <= limit}
    view["explanation"] = f"{view['explanation']} {explain_mistakes(found, epochs, updates)}"


def listed(separator: Separator) -> Separator:
    is_wide = separator.weights is not None and len(separator.weights) > LISTED_WEIGHTS
    return replace(separator, weights=None) if is_wide else separator


def _view(
    state: dict[str, object],
    found: Certificate | None,
    selection: Selection,
    explain: Callable[[Certificate], str],
) -> BoundView:
    view = dict.fromkeys(BoundView.__required_keys__) | state | {"support_rows": []}
    if found:
        found = found.renumbered(selection.numbers)
        view |= vars(found) | {"explanation": explain(found)}
        view["separator"] = found.separator and listed(found.separator)
        if mistakes := found.mistake_bound:
            view["mistake_bound"] = replace(mistakes, separator=listed(mistakes.separator))
        if found.separable is None and not found.complete:  # 0.1.0 stored rows that prove nothing.
            view["support_rows"] = []
    return _with_ids(shown(BoundView, view))


def _with_ids(view: BoundView) -> BoundView:
    if (
        view["support_rows"]
        and (dataset := context().database.load(Dataset, view["dataset_id"])).has_ids
    ):
        view["support_ids"] = row_ids(context(), dataset, view["support_rows"])
        if witness := view["witness"]:
            witness["ids"] = row_ids(context(), dataset, witness["rows"])
    return view
