"""A run's parameters: what they default to, what they must fit, and the recipe that they make."""

from typing import Any

import numpy as np

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.table import Label
from novikoff.learning.arrays import Floats
from novikoff.learning.clashes import clashes
from novikoff.learning.recipe import (
    DEFAULT_TOLERANCE,
    Algorithm,
    Kernel,
    KernelType,
    Order,
    PredictorKind,
    Recipe,
)
from novikoff.limits import Limits
from novikoff.operations.labels import code_by_text, code_of, counterparts, label_problem, labels_of
from novikoff.storage.models import Dataset

Params = dict[str, Any]

DEFAULTS: Params = {
    "algorithm": "perceptron",
    # ADALINE's default depends on the rows, so a worker fills it in.
    "learning_rate": None,
    "fit_bias": True,
    "max_epochs": 1000,
    "max_seconds": 3600.0,
    "positive_label": None,
    "order": "cyclic",
    "seed": 0,
    "kernel": {"type": "linear"},
    "predictor": "last",
    "standardize": False,
    "tolerance": None,
    "class_weight": None,
    "initial_weights": None,
    "initial_bias": None,
    "continue_from": None,
}


def with_defaults(given: Params) -> Params:
    params = DEFAULTS | given
    if params["algorithm"] == Algorithm.ADALINE:
        if params["tolerance"] is None:
            params["tolerance"] = DEFAULT_TOLERANCE
    elif params["learning_rate"] is None:
        params["learning_rate"] = 1.0
    return params


def kernel_of(described: dict[str, Any]) -> Kernel:
    settings = {name: value for name, value in described.items() if name != "type"}
    return Kernel(KernelType(described["type"]), **settings)


def recipe_of(params: Params) -> Recipe:
    return Recipe(
        Algorithm(params["algorithm"]),
        params["learning_rate"],
        params["fit_bias"],
        Order(params["order"]),
        params["seed"],
        kernel_of(params["kernel"]),
        PredictorKind(params["predictor"]),
        params["tolerance"],
    )


def check_clashes(params: Params, continues_on_other_rows: bool = False) -> None:
    found = list(
        clashes(
            recipe_of(params),
            initial_weights=params["initial_weights"] is not None,
            initial_bias=float(np.any(params["initial_bias"])),
            continues_on_other_rows=continues_on_other_rows,
        )
    )
    if found:
        raise InvalidError(
            " ".join(f"{' and '.join(clash.fields)} clash. {clash.message}" for clash in found),
            fields=sorted({field for clash in found for field in clash.fields}),
        )


def check_standardizing(dataset: Dataset, standardize: bool, limits: Limits) -> None:
    if standardize and dataset.sparse and dataset.n_rows * dataset.n_features > limits.cells:
        raise InvalidError(
            "standardize: centring would fill in every zero of this sparse dataset, which makes "
            f"more than the limit of {limits.cells:,} cells. Omit standardize."
        )


def starts(params: Params, classifiers: int, width: int) -> list[tuple[Floats | None, float]]:
    """Give each classifier's first weights and bias. One value given serves them all."""
    weights, biases = params["initial_weights"], params["initial_bias"]
    if weights is None or not (weights and isinstance(weights[0], list)):
        weights = [weights] * classifiers
    if not isinstance(biases, list):
        biases = [biases or 0.0] * classifiers
    for name, values in (("initial_weights", weights), ("initial_bias", biases)):
        if len(values) != classifiers:
            raise InvalidError(
                f"{name}: there must be one for all classifiers or one for each, so "
                f"{classifiers}, not {len(values)}."
            )
    for one in weights:
        if one is not None and len(one) != width:
            raise InvalidError(
                f"initial_weights: there must be one per encoded feature, so {width}, "
                f"not {len(one)}."
            )
    return [
        (None if one is None else np.array(one, np.float64), bias)
        for one, bias in zip(weights, biases, strict=True)
    ]


def class_weights(params: Params, labels: list[Label], dataset: Dataset) -> Floats | None:
    """Give the multiplier of η for each of `labels`, or None if they are all 1."""
    asked, weights = params["class_weight"], np.ones(len(labels))
    if asked == "balanced":
        counts = np.zeros(len(labels))
        codes = counterparts(labels, labels_of(dataset))
        for code, entry in zip(codes, dataset.labels, strict=True):
            counts[code] = entry["count"]
        groups = np.arange(len(labels))
        if params["positive_label"] is not None:
            groups = (groups == code_of(labels, params["positive_label"])).astype(np.int64)
        sizes = np.bincount(groups, counts)
        weights = dataset.n_rows / (np.count_nonzero(sizes) * np.maximum(sizes, 1)[groups])
    elif asked:
        for text, weight in asked.items():
            code = code_by_text(labels, text)
            if code is None:
                raise label_problem(dataset, f"class_weight: no row has the label {quoted(text)}.")
            weights[code] = weight
    return None if (weights == 1).all() else weights
