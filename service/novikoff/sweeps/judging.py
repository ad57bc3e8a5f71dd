"""Give a candidate its scores once its folds are done, and keep what the best one has shown."""

import numpy as np

from novikoff.datasets import label_text
from novikoff.jobs.tables import Status
from novikoff.learning.validation.figures import Metric
from novikoff.learning.validation.splits import NEVER
from novikoff.sweeps.candidates import handicap, is_linear
from novikoff.sweeps.tables import Sweep
from novikoff.sweeps.views import heaviest_features
from novikoff.validation import Source, Trial, answers_of_trial


def fold_scores(sweep: Sweep, source: Source, trial: Trial) -> list[float | None]:
    if trial.fault:
        return []
    metric, split = Metric(sweep.metric), trial.folds.split
    answers = answers_of_trial(source, trial, calibrates=not metric.ranks).answers
    folds = split.folds[split.folds != NEVER]
    each = (answers.at(np.flatnonzero(folds == fold)) for fold in range(split.n_folds))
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
    # The sweep's own straight candidates all come before its curves.
    candidate, straight = sweep.candidates[at], _best_linear(sweep)
    if "handicap" in candidate and straight is not None and not is_linear(candidate["params"]):
        figures["handicap"] = handicap(scores, sweep.candidates[straight]["scores"])
    sweep.update_candidate(at, status=Status.SUCCEEDED, scores=scores, **figures)
    if sweep.ranking[0] == at:
        sweep.best_blob = trial.folds.pack()
    if _best_linear(sweep) == at:
        names = [label_text(source.dataset.label_values[code]) for code in source.positives]
        sweep.heaviest = heaviest_features(names, trial.folds.heaviest)


def _best_linear(sweep: Sweep) -> int | None:
    return next((at for at in sweep.ranking if is_linear(sweep.candidates[at]["params"])), None)
