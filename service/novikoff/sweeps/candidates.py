"""Choose what to try on a dataset when the caller has given no grid."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from novikoff.context import Context
from novikoff.datasets import Dataset, Selection
from novikoff.jobs.tables import Status
from novikoff.learning.params import DECLARATIONS, Params
from novikoff.learning.rules import BEST_MARGIN, RULES, params_of
from novikoff.learning.rules.clashes import clashes
from novikoff.learning.validation.figures import Metric
from novikoff.runs import EncodedRows, centres_categories, shared_encoding
from novikoff.sweeps.tables import Candidate, Fields, Sweep

# A rough fit ranks candidates as well as a close one, in a fraction of the epochs.
_ROUGHLY = {"tolerance": 0.01, "max_epochs": 300}
# Each list begins with its likeliest value, in case the time runs out.
_LINEAR_COSTS = (0.1, 1.0, 0.01, 10.0)
_CURVES = ((1.0, 1.0), (1.0, 10.0), (0.3, 10.0), (3.0, 1.0), (3.0, 10.0), (0.3, 100.0))
"""Gamma times the features' total variance, and cost."""
_MOST_LANDMARKS, _FEWEST_LANDMARKS = 500, 100
_LANDMARK_CELLS = 3_000_000
# Wider data is nearly always separable, and gains little from a curve.
_WIDEST_CURVED = 2000
# Columns whose deviations are within this factor of each other may well share a unit.
_ALIKE = 4
_STANDARD_ERRORS = 2
_SAMPLE_CELLS = 2_000_000


@dataclass(frozen=True)
class _Scaling:
    standardize: bool
    variance: float
    """Of all features together."""
    cost_unit: float = 1.0


def queued_candidate(fields: Fields) -> Candidate:
    return Candidate(
        params=fields, status=Status.QUEUED, error=None, mean=None, deviation=None, scores=[]
    )


def handicap(scores: list[float | None], straight: list[float | None]) -> float:
    """Of a dozen curves one will lead by luck, so a curve must lead by more than the folds' noise.

    >>> round(handicap([0.9, 0.8, 0.9, 0.8], [0.8, 0.8, 0.8, 0.8]), 3)
    0.058
    """
    leads = [
        a - b for a, b in zip(scores, straight, strict=True) if a is not None and b is not None
    ]
    if len(leads) < 2:
        return 0.0
    return float(_STANDARD_ERRORS * np.std(leads, ddof=1) / math.sqrt(len(leads)))


def is_linear(fields: Fields) -> bool:
    return Params.from_json(fields).kernel.is_linear


def plainest(base: Fields) -> Fields:
    """Give a candidate that can run if any can."""
    curve = {"kernel": {"type": "rbf"}} if base.get("landmarks") else {}
    return _merged({"algorithm": BEST_MARGIN.name} | curve, base)


def choose_candidates(
    context: Context, dataset: Dataset, selection: Selection, sweep: Sweep
) -> list[Fields]:
    """Go by the sizes of the features, and never by their labels' rows. `base` overrides all."""
    encoding = shared_encoding(context, dataset, selection, Params())
    rows = EncodedRows(context, dataset, selection, encoding)
    landmarks = 0
    if encoding.width <= _WIDEST_CURVED and not dataset.text_columns:
        affordable = min(_MOST_LANDMARKS, max(_FEWEST_LANDMARKS, _LANDMARK_CELLS // rows.count))
        landmarks = min(affordable, rows.count, context.limits.cells // dataset.n_rows)
    counts = np.bincount(selection.label_codes(context, dataset), selection.weights)
    has_rest = sweep.base.get("positive_label") is not None and len(counts) > 2
    is_uneven = has_rest or counts.max() > 1.5 * counts.min()
    weightings: list[Fields] = [{}]
    if sweep.metric not in (Metric.ACCURACY, Metric.LOG_LOSS) and is_uneven:
        weightings.insert(0, {"class_weight": "balanced"})
    chosen: list[Fields] = []
    weight = 1.0 if selection.weights is None else float(selection.weights.mean())
    for own, weighting in product(_own_fields(_scalings(rows), landmarks, weight), weightings):
        fields = _merged(own | weighting, sweep.base)
        params = params_of(fields | {"validation": sweep.validation.to_json()})
        if fields not in chosen and not any(clashes(params)):
            chosen.append(fields)
    return chosen[: context.limits.sweep_candidates] or [plainest(sweep.base)]


def _own_fields(scalings: list[_Scaling], landmarks: int, weight: float) -> Iterator[Fields]:
    """A row's cost is multiplied by its weight, so the costs are divided by the mean `weight`."""
    margin = {"algorithm": BEST_MARGIN.name, **_ROUGHLY}
    for cost, scaling in product(_LINEAR_COSTS, scalings):
        yield margin | {
            "standardize": scaling.standardize,
            "cost": _rounded(cost * scaling.cost_unit / weight),
        }
    # Its average is often as good as the best margin, and it does not mind how features are scaled.
    averaged = {"order": "shuffle", "predictor": "averaged", "max_epochs": 20}
    yield {"algorithm": Params.algorithm, "standardize": scalings[0].standardize, **averaged}
    for (gamma, cost), scaling in product(_CURVES if landmarks else (), scalings):
        kernel = {"type": "rbf", "gamma": _rounded(gamma / scaling.variance)}
        curve = {"cost": _rounded(cost / weight), "kernel": kernel, "landmarks": landmarks}
        yield margin | {"standardize": scaling.standardize} | curve


def _merged(own: Fields, base: Fields) -> Fields:
    """Leave out those of our own fields that the caller's rule does not take."""
    rule = RULES[(own | base)["algorithm"]]
    fits = {
        name: value
        for name, value in own.items()
        if name in rule.parameters or not DECLARATIONS[name].refusal or name == "kernel"
    }
    if rule.is_dual:
        fits.pop("landmarks", None)
    elif not is_linear(base):
        fits.setdefault("landmarks", _FEWEST_LANDMARKS)
    return fits | base


def _scalings(rows: EncodedRows) -> list[_Scaling]:
    """Standardize numbers. Leave alone what is on one scale already: words, counts, categories."""
    encoding, dataset = rows.encoding, rows.dataset
    has_numbers = dataset.n_features > len(dataset.categories) + len(dataset.text_columns)
    if dataset.text_columns:
        return [_Scaling(has_numbers, 1.0)]
    every = math.ceil(rows.count * encoding.joined.row_cells / _SAMPLE_CELLS)
    sample = csr_array(rows.whole.features[::every])
    with np.errstate(all="ignore"):
        variances = sample.multiply(sample).mean(axis=0) - sample.mean(axis=0) ** 2
        mean_square = float(sample.multiply(sample).sum()) / sample.shape[0]
    varying = variances[variances > 0]
    margin = params_of({"algorithm": BEST_MARGIN.name})
    centres = centres_categories(dataset, margin, rows.context.limits)
    # The features of a category column that is left as 0 and 1 vary by nearly 1 together.
    standardized = _Scaling(True, max(1, len(varying)) if centres else dataset.n_features)
    if not (len(varying) and 1e-100 < varying.sum() <= mean_square < 1e100):
        return [standardized]
    unit = min(1.0, len(varying) / mean_square)
    as_given = _Scaling(False, float(varying.sum()), 1.0 if not has_numbers else unit)
    if not has_numbers or (dataset.sparse and encoding.width > _WIDEST_CURVED):
        return [as_given]
    is_alike = varying.max() <= _ALIKE**2 * np.median(varying) and mean_square < 20 * varying.sum()
    return [standardized, as_given] if is_alike else [standardized]


def _rounded(number: float) -> float:
    """To two digits, which a person can type, and which no CPU's rounding changes."""
    return float(f"{number:.2g}")
