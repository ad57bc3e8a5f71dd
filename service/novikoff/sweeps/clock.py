"""Share a sweep's `max_seconds` out among its candidates and its best run."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from novikoff.learning.repeatable import two_digits
from novikoff.learning.validation.splits import Split
from novikoff.sweeps.tables import Sweep
from novikoff.validation import CrossValidation, Folds, Trial, latest_end

# A round takes about this many times as long as the one before it.
_NEXT_ROUND = 2
# A run gets at least this many times what a fold took, since it must come as far.
_RUN_PER_FOLD = 2
# A run's reports take about this many times as long as a fold takes to score its rows.
_SCORINGS_PER_RUN = 8
# Storing a long trace and reporting on it take about this share of a run's time.
_UPKEEP = 0.15
# However late it is, each fit of the best run gets this share of the sweep's time.
_LEAST_SHARE = 0.05


class OutOfTimeError(Exception):
    """The candidates in hand cannot end in time."""


@dataclass
class SweepTimes:
    """What the clock has learned, in the sweep's own seconds. A checkpoint keeps it."""

    taken_up_at: float = 0.0
    last_round: float = 0.0
    best_fold: float = 0.0


class SweepClock:
    def __init__(
        self, sweep: Sweep, split: Split, sampled_from: int | None, began: float, times: SweepTimes
    ) -> None:
        """`sampled_from` counts all rows, if the split has only a sample of them."""
        self._sweep, self._n_folds, self._counted_until = sweep, split.n_folds, began
        self.times = times
        self._run_in_folds = float(1 / split.trains(0).mean())
        """How many times as long as a fold the best run will take."""
        if sampled_from:  # It has a fold to train too, but only a part of its work grows.
            self._run_in_folds = 2 * math.sqrt(sampled_from / len(split.folds))

    def count(self) -> None:
        """Add the time since the last call to the sweep's."""
        now = time.monotonic()
        self._sweep.seconds += now - self._counted_until
        self._counted_until = now

    @contextmanager
    def stopped(self) -> Iterator[None]:
        self.count()
        yield
        self._counted_until = time.monotonic()

    @property
    def seconds_for_a_fit(self) -> float:
        """With this cap, even a first candidate that never converges ends about in time."""
        return self._sweep.max_seconds / (self._n_folds + self._run_in_folds)

    @property
    def seconds_of_a_round(self) -> float:
        """Give those of the last candidates that went together, or of the present ones so far."""
        return max(self.times.last_round, self._sweep.seconds - self.times.taken_up_at)

    def seconds_left(self, in_hand: Iterable[Trial]) -> float:
        """Keep back what the best run will take, whether or not one of these becomes the best."""
        fold_seconds = max([self.times.best_fold, *map(self._fold_seconds, in_hand)])
        return self._sweep.max_seconds - self._sweep.seconds - self._run_in_folds * fold_seconds

    def is_up(self, in_hand: list[Trial]) -> bool:
        """A round that is broken off has gained nothing, so it starts only with time to end."""
        starts_round = not (in_hand or self._sweep.has_grid)
        needed = _NEXT_ROUND * self.times.last_round if starts_round else 0
        return self.seconds_left(in_hand) <= needed

    @property
    def seconds_to_deadline(self) -> float:
        """A sweep that has no winner yet may run a little late for one."""
        sweep = self._sweep
        if sweep.ranking:
            return self.seconds_left([])
        return latest_end(sweep.max_seconds) - sweep.seconds

    def check_of(self, work: CrossValidation) -> Callable[[], None]:
        """Give what breaks the work off at the deadline.

        An encoding gets half the time until then, since the best run would have to repeat it.
        """
        deadline = self._counted_until + self.seconds_to_deadline

        def check() -> None:
            since = work.encoding_since
            if time.monotonic() > (deadline if since is None else (since + deadline) / 2):
                raise OutOfTimeError

        return check

    def note_start(self) -> None:
        self.times.taken_up_at = self._sweep.seconds

    def note_end(self, best: Trial | None) -> None:
        """Some candidates have ended, of which one may be the new best."""
        self.count()
        self.times.last_round = self._sweep.seconds - self.times.taken_up_at
        if best:
            self.times.best_fold = self._fold_seconds(best)

    def _fold_seconds(self, trial: Trial) -> float:
        """Its folds had the shapes of the best so far at hand, but a run finds them anew."""
        reports = (_SCORINGS_PER_RUN - 1) * trial.folds.scoring_seconds
        return trial.folds.seconds + reports + (self.times.best_fold if trial.params.curves else 0)


def seconds_for_best_run(sweep: Sweep, best: Folds, is_sampled: bool) -> float:
    """A run whose folds ended by themselves, on nearly all its rows, needs no tighter cap."""
    if not (is_sampled or best.cut_short_at):
        return sweep.max_seconds
    left = (sweep.max_seconds - sweep.seconds) / (2 if is_sampled else 1)
    return two_digits(max(left, _RUN_PER_FOLD * best.seconds))


def seconds_for_endless_run(sweep: Sweep, best: Folds) -> float:
    """Give the cap of a run that, like its folds, will step for as long as it is let.

    It gets at least as long as they did. With a kernel, its reports grow with its training.
    """
    training = max(best.seconds - best.encoding_seconds - best.scoring_seconds, 0.001)
    left = (1 - _UPKEEP) * (sweep.max_seconds - sweep.seconds) - best.encoding_seconds
    share = training / (training + _SCORINGS_PER_RUN * best.scoring_seconds)
    return two_digits(max(training, share * left))


def seconds_for_steps(sweep: Sweep, best: Folds, n_rows: int) -> float:
    """Give the cap of a run that was chosen on a sample, and may step for as long as it is let.

    It has two fits, its own and a fold's, and encodes all `n_rows` for each outside that cap.
    """
    encoding = best.encoding_seconds * n_rows / len(best.split.folds)
    each = (1 - _UPKEEP) * (sweep.max_seconds - sweep.seconds) / 2 - encoding
    return two_digits(max(each, _LEAST_SHARE * sweep.max_seconds))
