"""Say how two runs differ."""

from collections.abc import Iterator, Mapping
from typing import Annotated, TypedDict

import numpy as np

from novikoff.datasets import Dataset
from novikoff.errors import listed
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.encoding import Encoding
from novikoff.learning.params import Label
from novikoff.runs.tables import FIGURES, Run

LISTED = 100
_MEASURED_BY = ("label_index", "respelled_labels", "weight_column", "group_column")
_ANY = {"type": ["object", "array", "string", "number", "boolean", "null"], "items": {}}


class Difference(TypedDict):
    name: str
    value: Annotated[object, "This run's.", _ANY]
    other: Annotated[object, "That of the run in `with`.", _ANY]


class WeightDifference(TypedDict):
    positive_label: Label
    feature: Annotated[str | None, "Null is the bias."]
    value: Annotated[float, "0 where a run lacks the feature."]
    other: float


class Comparison(TypedDict):
    run_id: str
    other_run_id: str
    params: Annotated[list[Difference], "Those that differ, and `dataset_id` if that does."]
    figures: Annotated[list[Difference], "Those that differ."]
    weights: Annotated[list[WeightDifference], f"The {LISTED} that differ most, in that order."]
    warnings: Annotated[list[str], "Why figures or weights cannot be held against each other."]


def compare(run: Run, other: Run, dataset: Dataset, other_dataset: Dataset) -> Comparison:
    params = ({"dataset_id": one.dataset_id, **one.params.to_json()} for one in (run, other))
    obstacle, warnings = _obstacle(run, other), []
    has_same_rows = dataset.origin == other_dataset.origin
    if not has_same_rows:
        warnings.append("The runs have different datasets, so their figures are of different rows.")
    elif any(dataset.detected.get(one) != other_dataset.detected.get(one) for one in _MEASURED_BY):
        warnings.append(
            "The runs have the same file, but read it with other labels, weights or groups, so "
            "their figures measure different things."
        )
    if run.validation and other.validation and run.positive_labels != other.positive_labels:
        warnings.append(
            f"F1, ROC AUC and average precision are about {listed(run.positive_labels)} in one "
            f"run, and {listed(other.positive_labels)} in the other."
        )
    has_units = not (obstacle or run.params.curves)
    if run.params.standardize != other.params.standardize and has_units:
        warnings.append("Only one run is standardized, so their weights are in different units.")
    elif run.params.standardize and not has_same_rows and has_units:
        warnings.append("Each run is standardized by its own rows, so their units may differ.")
    if obstacle:
        warnings.append(f"No weights are compared, since {obstacle}.")
    weights = [] if obstacle else list(_weights(run, other))
    weights.sort(key=lambda one: -abs(one["value"] - one["other"]))
    return Comparison(
        run_id=run.id,
        other_run_id=other.id,
        params=_differences(*params),
        figures=_differences(_figures(run), _figures(other)),
        weights=weights[:LISTED],
        warnings=warnings,
    )


def _differences(ours: Mapping[str, object], theirs: Mapping[str, object]) -> list[Difference]:
    return [
        Difference(name=n, value=ours[n], other=theirs[n]) for n in ours if ours[n] != theirs[n]
    ]


def _figures(run: Run) -> dict[str, object]:
    names = ("status", "converged", "separable", *FIGURES, "train_seconds")
    return {name: getattr(run, name) for name in names} | {
        "updates": sum(one.updates for one in run.classifiers),
        "epochs": max(one.epochs for one in run.classifiers),
    }


def _obstacle(*runs: Run) -> str | None:
    if not all(run.classifiers[0].has_begun for run in runs):
        return "a run has not begun"
    if not all(run.params.kernel.is_linear for run in runs):
        return "a curved boundary has none for its columns"
    if any(run.params.curves for run in runs) and len({run.encoding_blob for run in runs}) > 1:
        return "a run's curves have their own knots and scales. Compare the runs' terms instead"
    if not set.intersection(*({one.classifier for one in run.classifiers} for run in runs)):
        return "the runs have no positive label in common"
    return None


def _weights(run: Run, other: Run) -> Iterator[WeightDifference]:
    theirs = {one.classifier: one for one in other.classifiers}
    names, places = _shared_places(run.encoding(), other.encoding())
    for label, classifier in zip(run.positive_labels, run.classifiers, strict=True):
        if classifier.classifier in theirs:
            width = int(max(one.max() for one in places)) + 2
            both: Floats = np.zeros((2, width))
            for row, at, one in zip(
                both, places, (classifier, theirs[classifier.classifier]), strict=True
            ):
                row[at], row[-1] = one.predictor().weights, one.bias
            gaps = np.abs(both[0] - both[1])
            differing = np.flatnonzero(gaps)
            for at in differing[np.argsort(-gaps[differing], kind="stable")[:LISTED]].tolist():
                feature = None if at == width - 1 else names[at] if names else f"x{at}"
                value, their_value = both[:, at].tolist()
                yield WeightDifference(
                    positive_label=label, feature=feature, value=value, other=their_value
                )


def _shared_places(*encodings: Encoding) -> tuple[list[str] | None, list[Integers]]:
    """Give the features of both, if they have names, and the place of each one's among them."""
    if not any(one.names or one.makes_features for one in encodings):
        return None, [np.arange(one.width) for one in encodings]
    places: dict[str, int] = {}
    found = [
        [places.setdefault(name, len(places)) for name in one.feature_names()] for one in encodings
    ]
    return list(places), list(map(np.array, found))
