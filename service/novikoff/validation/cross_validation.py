"""Cross-validate some trials at once, on all cores. It can pause anywhere."""

import time
from collections.abc import Callable, Hashable
from functools import cached_property, partial

import numpy as np

from novikoff.datasets import Block, Blocks
from novikoff.errors import InvalidError
from novikoff.learning.interrupting import checked_threads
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

    def __init__(
        self,
        source: Source,
        trials: list[Trial],
        choose: Callable[[list[int], int], list[int]] = lambda left, most: left[:most],
    ) -> None:
        """`choose` picks at most so many of the folds that are left, to be done next."""
        self._source, self._trials, self._choose = source, trials, choose
        self._folds: list[Fold] = []
        self.encoding_since: float | None = None
        """By the monotonic clock, while folds are being encoded."""

    @phase("validate")
    def advance(self, until: float) -> None:
        """Work until that time on the monotonic clock, or a little longer, or no fold is chosen.

        A MemoryError is that of the first trial that is not over, which has had all the room.
        """
        while going := [trial for trial in self._trials if not trial.is_over]:
            is_alone = going[0].folds.is_short_of_memory
            going = going[:1] if is_alone else going
            try:
                if not self._advance(going, until, is_alone):
                    break
            except MemoryError:
                self._folds = []
                if is_alone:
                    raise
                for trial in going:  # A fit that broke off may have left its checkpoint half made.
                    trial.folds.is_short_of_memory, trial.folds.paused = True, {}
            if time.monotonic() >= until:
                break

    def _advance(self, going: list[Trial], until: float, is_alone: bool) -> bool:
        """Say whether there was a fold to work on."""
        start = time.monotonic()
        if not self._folds:
            self._take_up(going, is_alone)
        if not self._folds:
            return any(trial.fault for trial in going)
        # Whoever takes over must encode them again, so it has to be worth the while.
        now = time.monotonic()
        self._train(max(until, now + min(now - start, _MOST_EXTRA_SECONDS)), is_alone)
        return True

    def _train(self, until: float, is_alone: bool) -> None:
        work = [(fold, one) for fold in self._folds for one in fold.batches if one.requests]
        count = 1 if is_alone else max(usable_cores(), len(self._folds))

        def train(place: int) -> None:
            fold, batch = work[place]
            # The first batches always get a step, however late it is.
            if place < count or time.monotonic() < until:
                fold.advance(batch, until)

        with checked_threads(count, "fit") as threads:
            list(threads.map(train, range(len(work))))
        self._folds = [fold for fold in self._folds if any(one.requests for one in fold.batches)]

    def _take_up(self, trials: list[Trial], is_alone: bool) -> None:
        # Or compiling would count as the fits' time.
        for trial in trials:
            warm_up_fits(trial.params, in_folds=True)
        cores = usable_cores()
        left = np.flatnonzero(~np.all([one.folds.finished for one in trials], axis=(0, 2))).tolist()
        self.encoding_since = time.monotonic()
        try:
            most = 1 if is_alone else self.most_folds(trials)
            # Five folds on two cores go as three and two, so that no core idles at the end.
            numbers = self._choose(left, min(cores + len(left) % cores, most))
            make = partial(Fold, self._source, trials, alongside=len(numbers))
            with checked_threads(max(1, len(numbers)), "fold") as threads:
                self._folds = list(threads.map(make, numbers))
        except InvalidError as fault:
            for trial in trials:
                trial.fault = fault
        finally:
            self.encoding_since = None

    @cached_property
    def _stored(self) -> Block:
        """Held, so that all folds share it even if the cache has no room."""
        return self._source.context.instance(Blocks).whole(self._source.dataset)

    def most_folds(self, trials: list[Trial]) -> int:
        (_, dataset, _, positives), params = self._source, trials[0].params
        size = self._stored.nbytes
        made = (params.landmarks or 0) + _CELLS_PER_CATEGORY * len(dataset.categories)
        rows = 0 if self._source.needs_no_copy(params) else size + 8 * made * dataset.n_rows
        fits = min(_FITS_IN_HAND, len(trials) * len(positives))
        # The loops keep a sketch of the rows, at a quarter of their size.
        each = rows + size / 4 + 8 * (_NUMBERS_PER_FOLD + fits) * dataset.n_rows
        return max(1, int(max(_ROOM * size, _LEAST_ROOM) // each))
