"""The figures of one group of an evaluation's rows."""

from dataclasses import replace
from typing import Any, cast

from novikoff.evaluations.groups import Subgroup
from novikoff.evaluations.schemas import GroupFigures
from novikoff.learning.params import Costs
from novikoff.learning.validation.estimates import Estimate, Estimator, Mask

_RATES = ("share_positive", "share_flagged", "precision", "recall", "false_positive_rate")


def group_figures(group: Subgroup, whole: Estimator, costs: Costs | None) -> GroupFigures:
    is_latest = None if whole.is_latest is None else whole.is_latest[group.places]
    own = replace(whole, answers=whole.answers.at(group.places), is_latest=is_latest)
    estimates = {
        "accuracy": own.accuracy(),
        **dict(zip(_RATES, _rates(own), strict=True)),
        "roc_auc": own.roc_auc(),
        "log_loss": own.log_loss(),
        "cost": own.cost(costs) if costs else None,
    }
    figures: dict[str, Any] = {"value": group.value, "kind": group.kind}
    if group.band:
        figures["band"] = group.band
    figures["n_rows"] = own.answers.n_rows
    for name, estimate in estimates.items():
        figures[name], figures[f"{name}_interval"] = estimate or (None, None)
    return cast(GroupFigures, figures)


def _rates(own: Estimator) -> list[Estimate | None]:
    """Give those of `_RATES`, which only a lone classifier has."""
    answers = own.answers
    if answers.positive is None:
        return [None] * len(_RATES)
    has_label, is_flagged = (
        answers.actual == answers.positive,
        answers.predicted == answers.positive,
    )

    def share(is_so: Mask, among: Mask) -> Estimate | None:
        chosen = own.among(among)
        return chosen.share(is_so[among]) if chosen else None

    return [
        own.share(has_label),
        own.share(is_flagged),
        share(has_label, among=is_flagged),
        share(is_flagged, among=has_label),
        share(is_flagged, among=~has_label),
    ]
