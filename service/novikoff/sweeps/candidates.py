"""Choose what to try on a dataset when the caller has given no grid.

The candidates come in rounds, from the simplest on. Each round builds on the best so far.
"""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from novikoff.jobs.tables import Status
from novikoff.learning.params import DECLARATIONS, Params
from novikoff.learning.repeatable import two_digits
from novikoff.learning.rules import BEST_MARGIN, RULES, logistic, params_of
from novikoff.learning.rules.clashes import clashes
from novikoff.learning.validation.figures import Metric
from novikoff.runs import EncodedRows, shared_encoding
from novikoff.sweeps.judging import least_lead
from novikoff.sweeps.tables import Candidate, Fields, Sweep
from novikoff.sweeps.wide_candidates import wide_candidates
from novikoff.validation import Source

# A rough fit predicts as well as a close one.
ROUGH_TOLERANCE = 0.001
_ROUGHLY = {"algorithm": logistic.RULE.name, "tolerance": ROUGH_TOLERANCE, "max_epochs": 300}
# Each list begins with its likeliest value, in case the time runs out.
_LINE_COSTS, _WIDE_COSTS = (0.1, 1.0, 0.01, 10.0, 300.0), (0.01, 0.1, 0.001, 1.0)
# With this many rows for each feature, the cost matters little.
_AMPLE_ROWS, _AMPLE_COSTS = 50, (0.1, 100.0)
# Shaping takes only a few steps, which leave its scales too small where the labels nearly separate.
_CURVE_COSTS = (1.0, 6.0)
_PAIRS = 25
_LANDMARKS_BESIDE, _LANDMARK_CELLS = 100, 20_000_000
_LANDMARKS_ALONE, _CELLS_ALONE, _KERNEL_COSTS = 500, 2_000_000, (10.0, 100.0, 1000.0)
# In so few columns, a narrow kernel has rows enough near each landmark.
_FEW_COLUMNS, _NARROW = 8, 4
# A kernel alone is dear, and is tried if one beside the curves gained this share, and this much.
_PROMISING_SHARE, _PROMISING_GAIN = 0.03, 0.005
# Wider data is nearly always separable, and gains little from curves or from a kernel.
_WIDEST_SHAPED, _WIDEST_BENT = 300, 2000
_MOST_LABELS_BESIDE_TEXT = 10
_MOST_OPTIONAL = 12
# Any rule but logistic needs the features of curves written out, a thousand or so for each row.
_MOST_ROWS_SPELLED_OUT = 10_000
_SAMPLE_CELLS = 500_000


def queued_candidate(fields: Fields) -> Candidate:
    return Candidate(
        params=fields, status=Status.QUEUED, error=None, mean=None, deviation=None, scores=[]
    )


def plainest(base: Fields) -> Fields:
    """Give a candidate that can run if any can."""
    needed: Fields = {"curves": True} if base.get("pairs") or base.get("monotone") else {}
    if base.get("landmarks"):
        needed["kernel"] = {"type": "rbf"}
    return _merged({"algorithm": logistic.RULE.name} | needed, base)


def next_candidates(source: Source, sweep: Sweep) -> list[Fields]:
    """Give the first round that has yet to be tried, or none at the end. `base` overrides all."""
    tried = [one["params"] for one in sweep.candidates]
    room = source.context.limits.sweep_candidates - len(tried)
    for candidates in _Plan(source, sweep).rounds():
        if new := [fields for fields in candidates if fields not in tried]:
            return [] if _is_nearly_perfect(source, sweep) else new[:room]
    return [] if tried else [plainest(sweep.base)]


def _is_nearly_perfect(source: Source, sweep: Sweep) -> bool:
    means = (sweep.candidates[at]["mean"] or 0 for at in sweep.ranking[:1])
    near = 3 * least_lead(source, sweep)
    return any(Metric(sweep.metric).shortfall(mean) < near for mean in means)


class _Plan:
    def __init__(self, source: Source, sweep: Sweep) -> None:
        self._source, self._sweep, self._dataset = source, sweep, source.dataset
        self._so_far: list[Fields] = []
        weights = source.selection.weights
        self._weight = 1.0 if weights is None else float(weights.mean())
        """A row's weight multiplies its cost, so costs without curves are divided by this."""

    def rounds(self) -> Iterator[list[Fields]]:
        """Go on to a round only once the one before it has its figures."""
        dataset, first = self._dataset, self._lines()
        if self._has_curves():
            # Shaping takes each row for a case of its own, which those of a group are not.
            costs = [*_CURVE_COSTS, 0.1] if dataset.has_groups else _CURVE_COSTS
            first += [_ROUGHLY | {"curves": True, "cost": cost} for cost in costs]
        yield self._round([own | more for own, more in product(first, self._weightings())])
        if self._ranked():
            yield from self._with_optional_columns()
        if self._best_curves():
            yield self._round([self._best_curves() | {"pairs": _PAIRS}])
            yield from self._with_a_kernel()
        elif not dataset.text_columns and self._plain_width() <= _WIDEST_BENT:
            yield self._round(self._kernels_alone(fewest=_LANDMARKS_BESIDE))

    def _has_curves(self) -> bool:
        dataset, count = self._dataset, self._n_numbers()
        if self._sweep.base.keys() & {"pairs", "monotone"} or self._sweep.base.get("curves"):
            return True
        rule = RULES[self._sweep.base.get("algorithm", logistic.RULE.name)]
        if not rule.gives_probabilities and dataset.n_rows > _MOST_ROWS_SPELLED_OUT:
            return False
        if dataset.text_columns:
            has_others = dataset.n_features > len(dataset.text_columns)
            return has_others and len(self._source.positives) <= _MOST_LABELS_BESIDE_TEXT
        return count <= _WIDEST_SHAPED and self._can_fill_in()

    def _lines(self) -> list[Fields]:
        dataset, count = self._dataset, self._n_numbers()
        if dataset.text_columns or (dataset.sparse and count > _WIDEST_SHAPED):
            return wide_candidates(dataset, self._weight)
        line = _ROUGHLY | {"standardize": count > 0 and self._can_fill_in()}
        if count > _WIDEST_SHAPED:
            return [line | self._cost(cost) for cost in _WIDE_COSTS]
        if self._n_rows() > _AMPLE_ROWS * max(100, self._plain_width()):
            return [line | self._cost(cost) for cost in _AMPLE_COSTS]
        # On few rows the penalty leaves logits too timid, while a margin's are fitted to the folds.
        margin = line | {"algorithm": BEST_MARGIN.name} | self._cost(1)
        return [*(line | self._cost(cost) for cost in _LINE_COSTS), margin]

    def _with_optional_columns(self) -> Iterator[list[Fields]]:
        names = [one["name"] for one in self._dataset.usable_columns][:_MOST_OPTIONAL]
        before = self._best_curves() or self._ranked()[0]
        yield (each := self._round([before | {"use": [name]} for name in names]))
        helpful = [fields["use"][0] for fields in each if self._is_better(fields, before)]
        if len(helpful) > 1:
            yield self._round([before | {"use": helpful}])

    def _with_a_kernel(self) -> Iterator[list[Fields]]:
        dataset, before = self._dataset, self._best_curves()
        room = min(_LANDMARK_CELLS, self._source.context.limits.cells) // dataset.n_rows
        if dataset.text_columns or dataset.n_features == 1 or room < _LANDMARKS_BESIDE:
            return
        kernel = {"kernel": _rbf(1 / dataset.n_features), "landmarks": _LANDMARKS_BESIDE}
        yield (beside := self._round([before | {"standardize": True} | kernel]))
        was = self._shortfall(before)
        gain = was - min(map(self._shortfall, beside), default=math.inf)
        if gain > max(_PROMISING_GAIN, _PROMISING_SHARE * was):
            yield self._round(self._kernels_alone(fewest=0))

    def _kernels_alone(self, fewest: int) -> list[Fields]:
        dataset, count = self._dataset, self._n_rows()
        landmarks = min(_LANDMARKS_ALONE, max(fewest, _CELLS_ALONE // count), count)
        landmarks = min(landmarks, self._source.context.limits.cells // dataset.n_rows)
        variance = self._variance() if dataset.sparse else dataset.n_features
        if landmarks < min(count, fewest or 3 * _LANDMARKS_BESIDE) or not 1e-100 < variance < 1e100:
            return []
        own = _ROUGHLY | {"standardize": not dataset.sparse, "landmarks": landmarks}
        if used := next(iter(self._ranked()), {}).get("use"):
            own["use"] = used
        gammas = [1, _NARROW] if dataset.n_features <= _FEW_COLUMNS else [1]
        return [
            own | {"kernel": _rbf(gamma / variance)} | self._cost(cost) | self._weightings()[0]
            for gamma, cost in product(gammas, _KERNEL_COSTS)
        ]

    def _round(self, candidates: list[Fields]) -> list[Fields]:
        """Keep those that can run with the caller's `base`."""
        kept: list[Fields] = []
        for own in candidates:
            fields = _merged(own, self._sweep.base)
            params = params_of(fields | {"validation": self._sweep.validation.to_json()})
            if fields not in self._so_far + kept and not any(clashes(params)):
                kept.append(fields)
        self._so_far += kept
        return kept

    def _ranked(self) -> list[Fields]:
        ranked = (self._sweep.candidates[at]["params"] for at in self._sweep.ranking)
        return [fields for fields in ranked if fields in self._so_far]

    def _shortfall(self, fields: Fields) -> float:
        mean = next(one["mean"] for one in self._sweep.candidates if one["params"] == fields)
        return math.inf if mean is None else Metric(self._sweep.metric).shortfall(mean)

    def _best_curves(self) -> Fields:
        return next((fields for fields in self._ranked() if fields.get("curves")), {})

    def _is_better(self, fields: Fields, other: Fields) -> bool:
        ranked = self._ranked()
        return fields in ranked[: ranked.index(other)]

    def _weightings(self) -> list[Fields]:
        context, dataset, selection, _ = self._source
        if self._sweep.metric in (Metric.ACCURACY, Metric.LOG_LOSS):
            return [{}]
        counts = np.bincount(selection.label_codes(context, dataset), selection.weights)
        has_rest = self._sweep.base.get("positive_label") is not None and len(counts) > 2
        is_uneven = has_rest or counts.max() > 1.5 * counts.min()
        return [{"class_weight": "balanced"}, {}] if is_uneven else [{}]

    def _cost(self, cost: float) -> Fields:
        return {"cost": two_digits(cost / self._weight)}

    def _n_rows(self) -> int:
        return self._source.selection.count(self._dataset)

    def _n_numbers(self) -> int:
        dataset = self._dataset
        return dataset.n_features - len(dataset.categories) - len(dataset.text_columns)

    def _plain_width(self) -> int:
        return self._n_numbers() + sum(map(len, self._dataset.categories.values()))

    def _can_fill_in(self) -> bool:
        """Curves and centring fill in the zeros of sparse rows."""
        return self._dataset.n_rows * self._n_numbers() <= self._source.context.limits.cells

    def _variance(self) -> float:
        """Give that of all features together."""
        encoding = shared_encoding(*self._source[:3], Params())
        rows = EncodedRows(*self._source[:3], encoding)
        every = math.ceil(rows.count * encoding.joined.row_cells / _SAMPLE_CELLS)
        sample = csr_array(rows.whole.features[::every])
        with np.errstate(all="ignore"):
            return float((sample.multiply(sample).mean(axis=0) - sample.mean(axis=0) ** 2).sum())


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
        if "kernel" in own:
            fits.pop("curves", None)
            fits.pop("pairs", None)
    elif not Params.from_json(base).kernel.is_linear:
        fits.setdefault("landmarks", _LANDMARKS_BESIDE)
    return fits | base


def _rbf(gamma: float) -> Fields:
    return {"type": "rbf", "gamma": two_digits(gamma)}
