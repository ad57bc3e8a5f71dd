"""The job of a sweep: cross-validate a few candidates at a time, then queue the best one's run."""

import time
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from sqlalchemy.orm import undefer

from novikoff.datasets import Dataset
from novikoff.db.tables import find
from novikoff.errors import InvalidError
from novikoff.jobs.loop import Next, work_through
from novikoff.jobs.model import Claim, JobKind, submit
from novikoff.jobs.queue import TRAINING
from novikoff.jobs.tables import PENDING, Status
from novikoff.jobs.tasks import Tasks, offering
from novikoff.learning.interrupting import checking
from novikoff.learning.repeatable import two_digits
from novikoff.learning.validation.splits import Split
from novikoff.learning.warming import warm_up_fits
from novikoff.phases import phase
from novikoff.runs import encoding_key, with_solver_for
from novikoff.settings import usable_cores
from novikoff.sweeps.candidates import next_candidates, queued_candidate
from novikoff.sweeps.clock import (
    OutOfTimeError,
    SweepClock,
    SweepTimes,
    seconds_for_best_run,
    seconds_for_endless_run,
    seconds_for_steps,
)
from novikoff.sweeps.fold_tasks import FIT_FOLD, FoldTasks, Group
from novikoff.sweeps.judging import OUT_OF_MEMORY, end_candidate, fold_scores
from novikoff.sweeps.sizing import own_validation
from novikoff.sweeps.tables import Candidate, Sweep
from novikoff.sweeps.trials import params_for_folds, run_of, source_of
from novikoff.training import TRAIN
from novikoff.validation import (
    CrossValidation,
    Folds,
    Source,
    Trial,
    classes_of,
    split_rows,
    trial_key,
)

# The candidates in hand may hold this many scores, or else a quarter as many as there are cells.
_LEAST_SCORES, _MOST_TOGETHER = 8_000_000, 8
# These guess the seconds that the first checkpoint takes. The guess is capped, because it puts off
# that checkpoint, which is the first to show the candidates.
_ROWS_STORED_A_SECOND = 500_000
_DEAREST_GUESS = 0.2
# A fold is worth a task if it has so many cells, or once one has taken so long.
_SHARED_CELLS, _SHARED_SECONDS = 100_000, 0.1
_OUT_OF_TIME = (
    "max_seconds: the time ran out before any candidate had a figure. Raise it, or take fewer "
    "rows or landmarks."
)


def _sweep(claim: Claim[Sweep]) -> None:
    sweep, began = claim.row, time.monotonic()
    source, sampled_from = source_of(claim.context, sweep)
    if source.dataset.sampled:  # On a long enough table, drawing it would use up all the time.
        began = time.monotonic()
    with offering(claim, FIT_FOLD) as tasks:
        turn = _SweepTurn(sweep, source, sampled_from, began, tasks)
        guess = min(_DEAREST_GUESS, len(turn.split.folds) / _ROWS_STORED_A_SECOND)
        work_through(claim, turn.advance, turn.pack, checkpoint_seconds=guess)
    if sweep.ranking:
        _queue_best_run(claim, source.dataset, is_sampled=sampled_from is not None)
        return
    with claim.write():
        failed = f"Every candidate failed. The first: {sweep.candidates[0]['error']}"
        sweep.end(Status.FAILED, _OUT_OF_TIME if _has_given_some_up(sweep) else failed)


def _has_given_some_up(sweep: Sweep) -> bool:
    return any(one["status"] == Status.CANCELLED for one in sweep.candidates)


class _SweepTurn:
    """Goes through the candidates in order, each with those that can share its folds' rows."""

    def __init__(
        self,
        sweep: Sweep,
        source: Source,
        sampled_from: int | None,
        began: float,
        tasks: Tasks[tuple[Group, int]],
    ) -> None:
        self._sweep, self._source = sweep, source
        self.split, self._begun, times = sweep.unpack_folds() or (self._deal(), {}, {})
        self._resumes_round = bool(self._begun)
        self._stored_first = next(iter(self._unfinished()), None)
        self._in_hand: dict[int, Trial] = {}
        self._group: Group = ()
        self._is_first_group = True
        self._keys: dict[int, Hashable] = {}
        self._work = CrossValidation(source, [])
        self._shared = FoldTasks(tasks, sweep, self.split, self._begun)
        self._is_large = len(self.split.folds) * source.dataset.n_features >= _SHARED_CELLS
        self._has_all_candidates = sweep.has_grid
        self._clock = SweepClock(sweep, self.split, sampled_from, began, SweepTimes(**times))

    def advance(self, until: float) -> Next:
        while pending := self._pending():
            if self._sweep.goes_singly and pending[0] != self._stored_first:
                self._stored_first = pending[0]
                return Next.CHECKPOINT  # So that a death is blamed on this one.
            self._validate(pending, until)
            self._end_finished()
            if time.monotonic() >= until:
                break
        return Next.GO_ON if self._pending() else Next.DONE

    def pack(self) -> None:
        self._sweep.pack_folds(self.split, self._begun, vars(self._clock.times))

    def _deal(self) -> Split:
        (context, dataset, selection, positives), sweep = self._source, self._sweep
        labels, classes = dataset.label_values, classes_of(dataset.label_values, positives)
        return split_rows(
            context, dataset, selection, labels, classes, sweep.validation, sweep.seed
        )

    def _pending(self) -> list[int]:
        """Count the time, and give the candidates to work on."""
        sweep = self._sweep
        self._clock.count()
        if not self._has_all_candidates and not self._unfinished():
            chosen = next_candidates(self._source, sweep)
            new: list[Candidate] = [{**queued_candidate(one), "handicap": 0.0} for one in chosen]
            sweep.candidates = [*sweep.candidates, *new]
            self._has_all_candidates = not chosen
        if sweep.ranking:
            is_up = self._clock.is_up(list(self._in_hand.values()))
        else:
            is_up = _has_given_some_up(sweep) and self._clock.seconds_to_deadline <= 0
        return [] if is_up else self._unfinished()

    def _unfinished(self) -> list[int]:
        return [at for at, one in enumerate(self._sweep.candidates) if one["status"] in PENDING]

    def _validate(self, pending: list[int], until: float) -> None:
        sweep = self._sweep
        # Candidates that go together get their figures late, so as time runs out they go singly.
        together_until = sweep.max_seconds / (2 if sweep.ranking else 5)
        is_single = sweep.goes_singly or sweep.seconds > together_until
        most = 1 if is_single else self._most_together()
        self._arrange(self._groups(pending, most), most, is_single)
        left = together_until - sweep.seconds
        if most == 1:
            left = self._clock.seconds_left(self._in_hand.values())
        try:
            until = min(until, time.monotonic() + max(0.01, left))
            with checking(check := self._clock.check_of(self._work)):
                if self._shared.has_work(self._group):
                    self._work.advance(until)
                elif self._in_hand and not any(one.is_over for one in self._in_hand.values()):
                    self._shared.tasks.wait(until)
                    check()
        except MemoryError:
            trial = next(one for one in self._in_hand.values() if not one.is_over)
            trial.fault = InvalidError(OUT_OF_MEMORY)
        except OutOfTimeError:
            self._give_up(pending)

    def _groups(self, pending: list[int], most: int) -> list[Group]:
        """Give those that are unfinished, in order. They do not depend on what has ended."""
        sweep, alike = self._sweep, dict[Hashable, list[int]]()
        for at, one in enumerate(sweep.candidates):
            if at not in self._keys:
                self._keys[at] = trial_key(sweep.params_of(one["params"]))
            alike.setdefault(self._keys[at], []).append(at)
        groups = sorted(
            tuple(places[first : first + most])
            for places in alike.values()
            for first in range(0, len(places), most)
        )
        return [group for group in groups if not set(group).isdisjoint(pending)]

    def _arrange(self, groups: list[Group], most: int, is_single: bool) -> None:
        """Have a group in hand with what others have done of it, and offer them what is to come."""
        shared, goes_on = self._shared, 0 < len(self._in_hand) <= most
        if goes_on:  # It may be the last of a larger group than there are now.
            groups = [self._group if one[0] in self._in_hand else one for one in groups]
        shared.look(groups)
        if not (goes_on and shared.has_work(self._group)):
            # While others finish the first group, the job goes ahead, unless time is short.
            stays = is_single or shared.is_finished(groups[0])
            group = groups[0] if stays else next(filter(shared.has_work, groups), groups[0])
            if not goes_on or group != self._group:
                self._take_up(group)
            self._is_first_group = group == groups[0]
        shared.collect(self._group, self._in_hand)
        self._is_large |= self._clock.seconds_of_a_round >= _SHARED_SECONDS * self.split.n_folds
        if self._is_large and not self._sweep.goes_singly:
            shared.offer(groups, self._clock.seconds_for_a_fit)

    def _give_up(self, pending: list[int]) -> None:
        """Cancel the unfinished in hand, and those to come that need the same encoding."""
        sweep, finished = self._sweep, {at: one for at, one in self._in_hand.items() if one.is_over}
        key = encoding_key(next(iter(self._in_hand.values())).params)
        for at in set(pending) - finished.keys():
            candidate = sweep.candidates[at]
            is_alike = encoding_key(sweep.params_of(candidate["params"])) == key
            if at in self._in_hand or (is_alike and candidate["status"] in PENDING):
                sweep.update_candidate(at, status=Status.CANCELLED)
                self._begun.pop(at, None)
        self._in_hand, self._work = finished, CrossValidation(self._source, [])

    def _most_together(self) -> int:
        context, dataset, _, positives = self._source
        room = max(_LEAST_SCORES, dataset.n_rows * dataset.n_features // 4)
        each = len(self.split.folds) * len(positives)
        return max(1, min(_MOST_TOGETHER, min(room, context.limits.validated_scores) // each))

    def _take_up(self, group: Group) -> None:
        source, sweep = self._source, self._sweep
        self._group, self._in_hand = group, {}
        if not self._resumes_round:
            self._clock.note_start()
        self._resumes_round = False
        for at in sorted(set(group).intersection(self._unfinished())):
            fields = sweep.candidates[at]["params"]
            try:
                params = params_for_folds(source, sweep, fields, self._clock.seconds_for_a_fit)
            except InvalidError as fault:
                sweep.update_candidate(at, status=Status.FAILED, error=fault.detail)
                continue
            with self._clock.stopped():
                warm_up_fits(params, in_folds=True)
            folds = self._begun.setdefault(at, Folds.start(self.split, len(source.positives)))
            self._in_hand[at] = Trial(params, folds)
            sweep.update_candidate(at, status=Status.RUNNING)
        choose = partial(self._shared.choose, group)
        self._work = CrossValidation(source, list(self._in_hand.values()), choose)

    @phase("judge")
    def _end_finished(self) -> None:
        # A candidate's handicap goes by the simpler ones, which must have been judged before it.
        may_judge = self._sweep.has_grid or self._is_first_group
        each_in_hand = self._in_hand.items()
        finished = {at: one for at, one in each_in_hand if one.is_over and (may_judge or one.fault)}
        if not finished:
            return
        with ThreadPoolExecutor(usable_cores(), "judging") as threads:
            each = threads.map(partial(fold_scores, self._sweep, self._source), finished.values())
        for (at, trial), scores in zip(finished.items(), each, strict=True):
            end_candidate(self._sweep, at, self._source, trial, scores)
            del self._in_hand[at], self._begun[at]
        ranking = self._sweep.ranking
        self._clock.note_end(finished.get(ranking[0]) if ranking else None)


def _queue_best_run(claim: Claim[Sweep], dataset: Dataset, is_sampled: bool) -> None:
    context, sweep = claim.context, claim.row
    run = run_of(context, dataset.stored, sweep, sweep.candidates[sweep.ranking[0]]["params"])
    if dataset.sampled:
        run.params = with_solver_for(context, dataset.stored, run.params, may_choose=True)
    best = Folds.unpack(sweep.best_blob or b"")
    if is_sampled and not run.rule.is_solved:
        seconds = seconds_for_steps(sweep, best, dataset.n_rows)
    elif best.cut_short_at and not run.rule.has_gap:
        seconds = seconds_for_endless_run(sweep, best)
    else:
        seconds = seconds_for_best_run(sweep, best, is_sampled)
    if is_sampled and run.params.landmarks:  # Its cap is for their features too.
        seconds += two_digits(best.encoding_seconds * dataset.n_rows / len(best.split.folds))
    run.params = replace(run.params, max_seconds=min(run.params.max_seconds, seconds))
    if best.cut_short_at and run.rule.has_gap:
        # A run that went further than its folds would be another model than they measured.
        run.params = replace(run.params, max_epochs=best.cut_short_at)
    if is_sampled:  # The sample's figure would understate a run on all rows.
        run.params = replace(run.params, validation=own_validation(dataset, sweep))
    else:  # Its folds are done, so the run has only to train on all rows.
        run.folds_blob = replace(best, n_candidates=len(sweep.ranking), metric=sweep.metric).pack()
    with claim.write() as session:
        find(session, Dataset, sweep.dataset_id)
        submit(context, session, TRAIN, run)
        session.add(run)
        sweep.best_run_id, sweep.folds = run.id, best.split.n_folds
        sweep.end()


SWEEP = JobKind(
    "sweep",
    Sweep,
    TRAINING,
    _sweep,
    loading=[undefer(Sweep.folds_blob), undefer(Sweep.best_blob)],
)
JOBS: list[JobKind[Any]] = [SWEEP, FIT_FOLD]
