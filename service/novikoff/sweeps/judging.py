"""Give a candidate its scores once its folds are done, and keep what the best one has shown."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from novikoff.datasets import label_text
from novikoff.errors import InvalidError
from novikoff.jobs.tables import Status
from novikoff.learning.params import Params
from novikoff.learning.validation.figures import Metric
from novikoff.learning.validation.splits import NEVER
from novikoff.sweeps.sizing import USUAL_FOLDS
from novikoff.sweeps.tables import Fields, Sweep
from novikoff.sweeps.views import heaviest_features
from novikoff.validation import Source, Trial, answers_of_trial, classes_of

# No one would take a harder model for less than this.
_LEAST_LEAD = 0.001
# A kernel cannot be read exactly, so it must make up this share of what is left to gain.
_KERNEL_SHARE = 0.03
OUT_OF_MEMORY = "It ran out of memory. Give the worker more, or take fewer features or rows."


def fold_scores(sweep: Sweep, source: Source, trial: Trial) -> list[float | None]:
    """A single held-out part is scored in five pieces, which show its noise as folds would."""
    if trial.fault:
        return []
    metric, split = Metric(sweep.metric), trial.folds.split
    try:
        answers = answers_of_trial(source, trial, calibrates=not metric.ranks).answers
    except MemoryError:
        trial.fault = InvalidError(OUT_OF_MEMORY)
        return []
    folds = split.folds[split.folds != NEVER]
    if sweep.folds == 1:
        folds = np.unique(answers.grouping.groups, return_inverse=True)[1] % USUAL_FOLDS
    each = (answers.at(np.flatnonzero(folds == fold)) for fold in range(folds.max() + 1))
    return [one.figure(metric) for one in each]


def end_candidate(
    sweep: Sweep, at: int, source: Source, trial: Trial, scores: list[float | None]
) -> None:
    if not (known := [score for score in scores if score is not None]):
        lack = f"No fold has rows on both sides, which {sweep.metric} needs."
        error = trial.fault.detail if trial.fault else lack
        sweep.update_candidate(at, status=Status.FAILED, error=error)
        return
    figures = {"mean": float(np.mean(known)), "deviation": float(np.std(known))}
    if not sweep.has_grid:
        figures["handicap"] = _handicap(source, sweep, sweep.candidates[at]["params"], scores)
    sweep.update_candidate(at, status=Status.SUCCEEDED, scores=scores, **figures)
    if sweep.ranking[0] == at:
        sweep.best_blob = trial.folds.pack()
    if _best_linear(sweep) == at:
        names = [label_text(source.dataset.label_values[code]) for code in source.positives]
        sweep.heaviest = heaviest_features(names, trial.folds.heaviest)


def least_lead(source: Source, sweep: Sweep) -> float:
    """Give the least gain that counts. With a rare label, all losses and errors are small."""
    if sweep.metric not in (Metric.LOG_LOSS, Metric.ACCURACY):
        return _LEAST_LEAD
    classes = classes_of(source.dataset.label_values, source.positives)
    counts = np.bincount(classes.of_label, [one["count"] for one in source.dataset.labels])
    return _LEAST_LEAD * min(1.0, float(entr(counts / counts.sum()).sum()) / math.log(2))


def _handicap(source: Source, sweep: Sweep, fields: Fields, scores: list[float | None]) -> float:
    """A candidate must lead the best simpler one by more than the folds' noise.

    The simpler ones have all come before it. Curves and pairs shrink away where they are of no
    use, so they need one standard error. A kernel or another column is a burden, and needs two.
    """
    own, ranked = _complexity(fields), (sweep.candidates[at] for at in sweep.ranking)
    simpler = next((one for one in ranked if _complexity(one["params"]) < own), None)
    if simpler is None:
        return 0.0
    theirs = _complexity(simpler["params"])
    adds_kernel, least = own.has_kernel > theirs.has_kernel, least_lead(source, sweep)
    errors = 2 if adds_kernel or own.n_used > theirs.n_used else 1
    lead = max(least, errors * _standard_error(scores, simpler["scores"]))
    if adds_kernel:
        shortfall = Metric(sweep.metric).shortfall(simpler["mean"] or 0)
        lead = max(lead, 3 * least, _KERNEL_SHARE * shortfall)
    return simpler.get("handicap", 0.0) + lead


class _Complexity(NamedTuple):
    """The simpler of two sorts first."""

    has_kernel: bool
    landmarks: int
    pairs: int
    n_used: int
    has_curves: bool


def _complexity(fields: Fields) -> _Complexity:
    params = Params.from_json(fields)
    kernel = not params.kernel.is_linear, params.landmarks or 0
    return _Complexity(*kernel, params.pairs, len(params.use or ()), params.curves)


def _standard_error(scores: list[float | None], others: list[float | None]) -> float:
    """Give that of the mean lead.

    >>> round(_standard_error([0.9, 0.8, 0.9, 0.8], [0.8, 0.8, 0.8, 0.8]), 3)
    0.029
    """
    leads = [a - b for a, b in zip(scores, others, strict=True) if a is not None and b is not None]
    return float(np.std(leads, ddof=1) / math.sqrt(len(leads))) if len(leads) > 1 else 0.0


def _best_linear(sweep: Sweep) -> int | None:
    each = ((at, Params.from_json(sweep.candidates[at]["params"])) for at in sweep.ranking)
    return next((at for at, params in each if params.kernel.is_linear), None)
