"""Cross-validate some trials at once, on all cores. It can pause anywhere."""

import time
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial

import numpy as np

from novikoff.datasets import Block, Blocks
from novikoff.errors import InvalidError
from novikoff.learning.params import Params, PredictorKind
from novikoff.learning.rules import rule_of, works_in_tables
from novikoff.learning.warming import warm_up_fits
from novikoff.limits import MIB
from novikoff.phases import phase
from novikoff.runs import encoding_key
from novikoff.settings import usable_cores
from novikoff.validation.fits import Fold, Source, Trial

# The folds in hand may take this multiple of the dataset's size together, or else these bytes.
_ROOM, _LEAST_ROOM = 1.5, 128 * MIB
# About how many numbers each row costs a fold, beside one for each fit that it has in hand.
_NUMBERS_PER_FOLD, _FITS_IN_HAND = 12, 8
# One-hot features are sparse unless they are about as few as this.
_CELLS_PER_CATEGORY = 4
# How long folds that were slow to encode may train beyond the end of the turn.
_MOST_EXTRA_SECONDS = 1


def trial_key(params: Params) -> Hashable:
    """Trials with the same key can share their folds' rows, and none holds the others up unduly."""
    rule = rule_of(params)
    is_slow = params.max_epochs > Params.max_epochs or params.predictor == PredictorKind.POCKET
    speed = (params.algorithm, params.max_epochs, params.predictor) if is_slow else None
    return encoding_key(params), works_in_tables(params), rule.is_dual, rule.rate_for_rows, speed


class CrossValidation:
    """Does the fits that the trials lack, and changes them in place. They share a `trial_key`."""

    def __init__(self, source: Source, trials: list[Trial]) -> None:
        self._source, self._trials = source, trials
        self._folds: list[Fold] = []

    @phase("validate")
    def advance(self, until: float) -> None:
        """Work until that time on the monotonic clock, or a little longer."""
        while going := [trial for trial in self._trials if not trial.is_over]:
            start = time.monotonic()
            if not self._folds:
                self._take_up(going)
            # Whoever takes over must encode them again, so it has to be worth the while.
            now = time.monotonic()
            self._train(max(until, now + min(now - start, _MOST_EXTRA_SECONDS)))
            if time.monotonic() >= until:
                break

    def _train(self, until: float) -> None:
        work = [(fold, one) for fold in self._folds for one in fold.batches if one.requests]
        count = max(usable_cores(), len(self._folds))

        def train(place: int) -> None:
            fold, batch = work[place]
            # The first batches always get a step, however late it is.
            if place < count or time.monotonic() < until:
                fold.advance(batch, until)

        with ThreadPoolExecutor(count, "fit") as threads:
            list(threads.map(train, range(len(work))))
        self._folds = [fold for fold in self._folds if any(one.requests for one in fold.batches)]

    def _take_up(self, trials: list[Trial]) -> None:
        # Or compiling would count as the fits' time.
        for trial in trials:
            warm_up_fits(trial.params, in_folds=True)
        cores = usable_cores()
        left = np.flatnonzero(~np.all([one.folds.finished for one in trials], axis=(0, 2))).tolist()
        try:
            # Five folds on two cores go as three and two, so that no core idles at the end.
            numbers = left[: min(cores + len(left) % cores, self._most_folds(trials))]
            make = partial(Fold, self._source, trials, alongside=len(numbers))
            with ThreadPoolExecutor(len(numbers), "fold") as threads:
                self._folds = list(threads.map(make, numbers))
        except InvalidError as fault:
            for trial in trials:
                trial.fault = fault

    @cached_property
    def _stored(self) -> Block:
        """Held, so that all folds share it even if the cache has no room."""
        return self._source.context.instance(Blocks).whole(self._source.dataset)

    def _most_folds(self, trials: list[Trial]) -> int:
        (_, dataset, _, positives), params = self._source, trials[0].params
        size = self._stored.nbytes
        made = (params.landmarks or 0) + _CELLS_PER_CATEGORY * len(dataset.categories)
        rows = 0 if self._source.needs_no_copy(params) else size + 8 * made * dataset.n_rows
        fits = min(_FITS_IN_HAND, len(trials) * len(positives))
        # The loops keep a sketch of the rows, at a quarter of their size.
        each = rows + size / 4 + 8 * (_NUMBERS_PER_FOLD + fits) * dataset.n_rows
        return max(1, int(max(_ROOM * size, _LEAST_ROOM) // each))
