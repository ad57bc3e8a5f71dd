"""Share a sweep's folds with other workers. A task is one fold of the candidates that go together.

Those are the same however many workers there are, and so is each path of costs.
"""

import math
import threading
from weakref import WeakValueDictionary

from novikoff.context import Context
from novikoff.errors import InvalidError
from novikoff.jobs.tables import PENDING, Status
from novikoff.jobs.tasks import Tasks, task_kind
from novikoff.learning.flat import Flat
from novikoff.learning.validation.splits import Split
from novikoff.settings import usable_cores
from novikoff.sweeps.tables import Sweep
from novikoff.sweeps.trials import params_for_folds, source_of
from novikoff.validation import CrossValidation, Folds, Trial, split_from_dict, split_to_dict

Group = tuple[int, ...]
"""The places of candidates that train together, including any that have ended."""

# The job offers more only between its own steps, which may be long, so each worker has a stock.
_TASKS_PER_CORE = 6


class FoldTasks:
    """`begun` is the job's own record of each candidate's folds."""

    def __init__(
        self, tasks: Tasks[tuple[Group, int]], sweep: Sweep, split: Split, begun: dict[int, Folds]
    ) -> None:
        self.tasks, self._sweep, self._split, self._begun = tasks, sweep, split, begun
        self._n_folds = split.n_folds
        self._kept: set[tuple[Group, int]] = set()
        """The folds that the job does itself."""

    def offer(self, groups: list[Group], fit_seconds: float) -> None:
        """The job takes a group's folds from the first on, and the others from the last.

        So a fold tends to stay with the worker that has its shapes from the round before.
        """
        room = _TASKS_PER_CORE * usable_cores() * self.tasks.n_idle_workers
        room -= sum(status in PENDING for status in self.tasks.statuses.values())
        # The last group of a round is mostly the one whose shapes the next round goes on from.
        if room <= 0 or (self._n_folds == 1 and len(groups) <= 2 and not self._sweep.has_grid):
            return
        self._kept.add((groups[0], 0))
        inputs: dict[tuple[Group, int], Flat] = {}
        for group in groups:
            for fold in reversed(self._left(group)):
                if self._is_free(group, fold):
                    inputs[group, fold] = self._input(group, fold, fit_seconds)
            if len(inputs) >= room:
                break
        self.tasks.offer(inputs)

    def look(self, groups: list[Group]) -> None:
        """Learn how the tasks stand, and drop those that no longer serve one of these groups."""
        self.tasks.look()
        # What failed one fold, such as a lack of memory, would fail the others on more workers.
        failed = {key[0] for key, status in self.tasks.statuses.items() if status == Status.FAILED}
        self._kept |= {(group, fold) for group in failed for fold in range(self._n_folds)}
        self.tasks.drop(
            key
            for key, status in self.tasks.statuses.items()
            if key[0] not in groups
            or (key in self._kept and status in (Status.QUEUED, Status.FAILED))
        )

    def has_work(self, group: Group) -> bool:
        """Say whether the job can do a fold of it now, or collect one."""
        statuses = self.tasks.statuses
        return any(statuses.get((group, fold)) != Status.RUNNING for fold in self._left(group))

    def is_finished(self, group: Group) -> bool:
        return not self._left(group)

    def choose(self, group: Group, left: list[int], most: int) -> list[int]:
        """Take some of the folds that are left for the job itself."""
        chosen: list[int] = []
        for fold in left:
            if len(chosen) < most and self.tasks.take_back((group, fold)):
                chosen.append(fold)
                self._kept.add((group, fold))
        return chosen

    def collect(self, group: Group, trials: dict[int, Trial]) -> None:
        for fold in range(self._n_folds):
            if self.tasks.statuses.get((group, fold)) == Status.SUCCEEDED:
                output = self.tasks.take_output((group, fold))
                for at, trial in trials.items():
                    if at in output["faults"]:
                        trial.fault = InvalidError(output["faults"][at])
                    else:
                        trial.folds.add_fold(fold, output["folds"][at])

    def _pending(self, group: Group) -> list[int]:
        return [at for at in group if self._sweep.candidates[at]["status"] in PENDING]

    def _left(self, group: Group) -> list[int]:
        each = [self._begun.get(at) for at in self._pending(group)]
        return [
            fold
            for fold in range(self._n_folds)
            if any(folds is None or not folds.finished[fold].all() for folds in each)
        ]

    def _is_free(self, group: Group, fold: int) -> bool:
        """A task starts from nothing, so what an earlier turn has begun stays with the job."""
        if (group, fold) in self._kept or (group, fold) in self.tasks.statuses:
            return False
        return not any(self._begun[at].has_begun(fold) for at in group if at in self._begun)

    def _input(self, group: Group, fold: int, fit_seconds: float) -> Flat:
        return {
            "sweep_id": self._sweep.id,
            "candidates": {at: self._sweep.candidates[at]["params"] for at in self._pending(group)},
            "split": split_to_dict(self._split),
            "fold": fold,
            "fit_seconds": fit_seconds,
        }


class _Room:
    """A worker's tasks hold no more folds of one sweep at once than its job would."""

    def __init__(self, context: Context) -> None:
        self._by_sweep: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._lock = threading.Lock()

    def of(self, sweep: Sweep, most_folds: int) -> threading.Semaphore:
        with self._lock:
            return self._by_sweep.setdefault(sweep.id, threading.Semaphore(most_folds))


def _fit_fold(context: Context, given: Flat) -> Flat:
    sweep, fold = context.database.load(Sweep, given["sweep_id"]), given["fold"]
    (source, _), split = source_of(context, sweep), split_from_dict(given["split"])
    trials, faults = dict[int, Trial](), dict[int, str]()
    for at, fields in given["candidates"].items():
        try:
            params = params_for_folds(source, sweep, fields, given["fit_seconds"])
            trials[at] = Trial(params, Folds.start(split, len(source.positives)))
        except InvalidError as fault:
            faults[at] = fault.detail
    if trials:
        own = list(trials.values())
        work = CrossValidation(source, own, lambda left, _: [fold] if fold in left else [])
        with context.instance(_Room).of(sweep, work.most_folds(own)):
            work.advance(until=math.inf)
    faults |= {at: trial.fault.detail for at, trial in trials.items() if trial.fault}
    folds = {at: trial.folds.one_fold(fold) for at, trial in trials.items() if at not in faults}
    return {"folds": folds, "faults": faults}


FIT_FOLD = task_kind("fit_fold", _fit_fold)
