"""Cross-validate some trials at once, on all cores. It can pause anywhere.

Each fit's result is its own, so neither the company that it trains in nor the order changes it.
"""

import time
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from novikoff.datasets import Block, Blocks
from novikoff.errors import InvalidError
from novikoff.learning.fast.side_by_side import MODELS
from novikoff.learning.loop.team import team_key
from novikoff.learning.params import Params
from novikoff.learning.rules import rule_of
from novikoff.learning.warming import warm_up_folds, warm_up_training
from novikoff.limits import MIB
from novikoff.phases import phase
from novikoff.runs import encoding_key
from novikoff.settings import usable_cores
from novikoff.validation.fits import Fit, FitTeam, Fold, Source, Trial

# The folds in hand may take this multiple of the dataset's size together, or else these bytes.
_ROOM, _LEAST_ROOM = 1.5, 128 * MIB
# About how many numbers each row costs a fold, and each of its fits that keeps an α.
_NUMBERS_PER_FOLD, _NUMBERS_PER_ALPHA = 12, 5
# How long folds that were slow to encode may train beyond the end of the turn.
_MOST_EXTRA_SECONDS = 1


def trial_key(params: Params) -> Hashable:
    """Trials with the same key can share their folds' rows, and none holds the others up unduly."""
    return encoding_key(params), params.algorithm, params.max_epochs, params.predictor


class CrossValidation:
    """Does the fits that the trials lack, and changes them in place. They share a `trial_key`."""

    def __init__(self, source: Source, trials: list[Trial]) -> None:
        self._source, self._trials = source, trials
        self._teams: list[FitTeam] = []
        self._threads = usable_cores()

    @phase("validate")
    def advance(self, until: float) -> None:
        """Work until that time on the monotonic clock, or a little longer."""
        while going := [trial for trial in self._trials if not trial.is_over]:
            start = time.monotonic()
            if not self._teams:
                self._take_up(going)
            # Whoever takes over must encode them again, so it has to be worth the while.
            now = time.monotonic()
            self._train(max(until, now + min(now - start, _MOST_EXTRA_SECONDS)))
            if time.monotonic() >= until:
                break

    def _train(self, until: float) -> None:
        def train(place: int) -> None:
            # The first teams always get a step, however late it is.
            if place < self._threads or time.monotonic() < until:
                self._teams[place].advance(until)

        with ThreadPoolExecutor(self._threads, "fit") as threads:
            list(threads.map(train, range(len(self._teams))))
        self._teams = [team for team in self._teams if team.fits]

    def _take_up(self, trials: list[Trial]) -> None:
        # Or compiling would count as the fits' time.
        warm_up_training(rule_of(trials[0].params).is_dual)
        warm_up_folds()
        cores = usable_cores()
        left = np.flatnonzero(~np.all([one.folds.finished for one in trials], axis=(0, 2))).tolist()
        try:
            # Five folds on two cores go as three and two, so that no core idles at the end.
            numbers = left[: min(cores + len(left) % cores, self._most_folds(trials))]
            with ThreadPoolExecutor(len(numbers), "fold") as threads:
                folds = list(threads.map(lambda at: Fold(self._source, trials[0], at), numbers))
        except InvalidError as fault:
            for trial in trials:
                trial.fault = fault
            return
        self._threads, shares = max(cores, len(folds)), -(-cores // len(folds))
        self._teams = [team for fold in folds for team in _teams(fold, trials, shares)]

    @cached_property
    def _stored(self) -> Block:
        """Held, so that all folds share it even if the cache has no room."""
        return self._source.context.instance(Blocks).whole(self._source.dataset)

    def _most_folds(self, trials: list[Trial]) -> int:
        (_, dataset, _, positives), params = self._source, trials[0].params
        size = self._stored.nbytes
        made = (params.landmarks or 0) + sum(map(len, dataset.categories.values()))
        rows = 0 if self._source.can_pick(params) else size + 8 * made * dataset.n_rows
        # Fits need a sketch or the tables of a team, and some numbers for each row.
        fits = min(MODELS, len(trials) * len(positives))
        numbers = _NUMBERS_PER_FOLD + fits * _NUMBERS_PER_ALPHA * bool(rule_of(params).duality)
        each = rows + size / 4 + 8 * numbers * dataset.n_rows
        return max(1, int(max(_ROOM * size, _LEAST_ROOM) // each))


def _teams(fold: Fold, trials: list[Trial], threads: int) -> list[FitTeam]:
    """Make teams as large as they can be while there is one for each of the fold's threads."""
    alike: dict[Hashable, list[Fit]] = {}
    for trial in trials:
        key = team_key(trial.params, fold.rows.whole.features)
        for index in np.flatnonzero(~trial.folds.finished[fold.number]).tolist():
            fit = Fit(trial, fold, index)
            alike.setdefault(key or fit, []).append(fit)
    teams = []
    for fits in alike.values():
        count = max(-(-len(fits) // MODELS), min(len(fits), -(-threads // len(alike))))
        teams += [FitTeam(fits[first::count]) for first in range(count)]
    return teams
