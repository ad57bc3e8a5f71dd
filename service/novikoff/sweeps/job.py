"""The job of a sweep: cross-validate a few candidates at a time, then queue the best one's run."""

import time
from dataclasses import replace

import numpy as np
from sqlalchemy.orm import undefer

from novikoff.context import Context
from novikoff.datasets import Dataset, Selection, label_text, positive_codes
from novikoff.db.tables import find, new_id
from novikoff.errors import InvalidError
from novikoff.jobs.loop import Next, work_through
from novikoff.jobs.model import Claim, JobKind, submit
from novikoff.jobs.queue import TRAINING
from novikoff.jobs.tables import PENDING, Status
from novikoff.learning.fast.side_by_side import MODELS
from novikoff.learning.validation.figures import Metric
from novikoff.learning.validation.splits import NEVER, Split
from novikoff.runs import Run
from novikoff.sweeps.candidates import choose_candidates, handicap, is_linear, queued_candidate
from novikoff.sweeps.tables import Fields, Sweep
from novikoff.sweeps.views import heaviest_features
from novikoff.training import TRAIN, new_run
from novikoff.validation import (
    CrossValidation,
    Folds,
    Source,
    Trial,
    WildRows,
    answers_of_trial,
    classes_of,
    split_rows,
    trial_key,
)

# The candidates in hand may hold this many scores, or else a quarter as many as there are cells.
_LEAST_SCORES = 2_000_000
# These guess the seconds that the first checkpoint takes. The guess is capped, because it puts off
# that checkpoint, which is the first to show the candidates.
_ROWS_STORED_A_SECOND = 500_000
_DEAREST_GUESS = 0.2


def run_of(context: Context, dataset: Dataset, sweep: Sweep, fields: Fields) -> Run:
    """Make the run that a candidate would get, or refuse its parameters."""
    run = new_run(context, dataset, sweep.params_of(fields))
    run.id, run.name, run.dataset_id = new_id(), sweep.name, dataset.id
    run.tags = sweep.tags
    return run


class _SweepTurn:
    def __init__(self, claim: Claim[Sweep]) -> None:
        self._claim, self._context, self._sweep = claim, claim.context, claim.row
        self._clock, sweep = time.monotonic(), claim.row
        self._dataset = dataset = self._context.database.load(Dataset, sweep.dataset_id)
        usable = Selection.usable(self._context, dataset)
        self._selection = WildRows.of(self._context, dataset).taken_from(usable)
        self._positives = positive_codes(dataset, sweep.base.get("positive_label"))
        self._classes = classes_of(dataset.label_values, self._positives)
        self._split, self._begun = sweep.unpack_folds() or (self._deal(), {})
        self._in_hand: dict[int, Trial] = {}
        self._source = Source(self._context, dataset, self._selection, self._positives)
        self._work = CrossValidation(self._source, [])

    def work(self) -> None:
        sweep = self._sweep
        if not sweep.candidates:
            chosen = choose_candidates(self._context, self._dataset, self._selection, sweep)
            sweep.candidates = [{**queued_candidate(one), "handicap": 0.0} for one in chosen]
        guess = min(_DEAREST_GUESS, len(self._split.folds) / _ROWS_STORED_A_SECOND)
        work_through(self._claim, self._advance, self._pack, checkpoint_seconds=guess)
        self._finish()

    def _advance(self, until: float) -> Next:
        while pending := self._pending():
            self._validate(pending, until)
            if time.monotonic() >= until:
                break
        return Next.GO_ON if self._pending() else Next.DONE

    def _pack(self) -> None:
        self._sweep.pack_folds(self._split, self._begun)

    def _deal(self) -> Split:
        dataset, sweep = self._dataset, self._sweep
        rows = self._context, dataset, self._selection, dataset.label_values
        return split_rows(*rows, self._classes, sweep.validation, sweep.seed)

    def _pending(self) -> list[int]:
        """Count the time, and give the candidates to work on. Time is up only once one has won."""
        sweep, now = self._sweep, time.monotonic()
        sweep.seconds, self._clock = sweep.seconds + now - self._clock, now
        if sweep.seconds >= sweep.max_seconds and sweep.ranking:
            return []
        return [at for at, one in enumerate(sweep.candidates) if one["status"] in PENDING]

    def _validate(self, pending: list[int], until: float) -> None:
        sweep = self._sweep
        # Candidates that go together get their figures late, so as time runs out they go singly.
        together = sweep.max_seconds / (2 if sweep.ranking else 5)
        most = 1 if sweep.seconds > together else self._most_together()
        if not 0 < len(self._in_hand) <= most:
            self._take_up(pending, most)
        left = (sweep.max_seconds if most == 1 else together) - sweep.seconds
        self._work.advance(min(until, self._clock + max(0.01, left)))
        for at in [at for at, trial in self._in_hand.items() if trial.is_over]:
            self._close(at, self._in_hand.pop(at))

    def _most_together(self) -> int:
        scores = len(self._split.folds) * len(self._positives)
        room = max(_LEAST_SCORES, self._dataset.n_rows * self._dataset.n_features // 4)
        return max(1, min(MODELS, min(room, self._context.limits.validated_scores) // scores))

    def _take_up(self, pending: list[int], most: int) -> None:
        """Take up the first of these, with those that can share its work."""
        sweep, context, dataset = self._sweep, self._context, self._dataset
        keys = {at: trial_key(sweep.params_of(sweep.candidates[at]["params"])) for at in pending}
        self._in_hand = {}
        for at in [at for at in pending if keys[at] == keys[pending[0]]][:most]:
            try:
                params = run_of(context, dataset, sweep, sweep.candidates[at]["params"]).params
            except InvalidError as fault:
                sweep.update_candidate(at, status=Status.FAILED, error=fault.detail)
                continue
            # So that even a first candidate that never converges ends about in time.
            seconds = min(params.max_seconds, sweep.max_seconds / self._split.n_folds)
            folds = self._begun.setdefault(at, Folds.start(self._split, len(self._positives)))
            self._in_hand[at] = Trial(replace(params, max_seconds=seconds), folds)
            sweep.update_candidate(at, status=Status.RUNNING)
        self._work = CrossValidation(self._source, list(self._in_hand.values()))

    def _close(self, at: int, trial: Trial) -> None:
        sweep, folds = self._sweep, self._begun.pop(at)
        scores = [] if trial.fault else self._scores(trial)
        if not (known := [score for score in scores if score is not None]):
            lack = f"No fold has rows on both sides, which {sweep.metric} needs."
            error = trial.fault.detail if trial.fault else lack
            sweep.update_candidate(at, status=Status.FAILED, error=error)
            return
        figures = {"mean": float(np.mean(known)), "deviation": float(np.std(known))}
        # The sweep's own straight candidates all come before its curves.
        candidate, straight = sweep.candidates[at], self._best_linear()
        if "handicap" in candidate and straight is not None and not is_linear(candidate["params"]):
            figures["handicap"] = handicap(scores, sweep.candidates[straight]["scores"])
        sweep.update_candidate(at, status=Status.SUCCEEDED, scores=scores, **figures)
        if sweep.ranking[0] == at:
            sweep.best_blob = folds.pack()
        if self._best_linear() == at:
            names = [label_text(self._dataset.label_values[code]) for code in self._positives]
            sweep.heaviest = heaviest_features(names, folds.heaviest)

    def _best_linear(self) -> int | None:
        candidates = self._sweep.candidates
        return next((at for at in self._sweep.ranking if is_linear(candidates[at]["params"])), None)

    def _scores(self, trial: Trial) -> list[float | None]:
        metric, folds = Metric(self._sweep.metric), self._split.folds[self._split.folds != NEVER]
        answers = answers_of_trial(self._source, trial, calibrates=not metric.ranks).answers
        each = (answers.at(np.flatnonzero(folds == fold)) for fold in range(self._split.n_folds))
        return [one.figure(metric) for one in each]

    def _finish(self) -> None:
        sweep, context = self._sweep, self._context
        if not sweep.ranking:
            first = sweep.candidates[0]["error"]
            with self._claim.write():
                sweep.end(Status.FAILED, f"Every candidate failed. The first: {first}")
            return
        run = run_of(context, self._dataset, sweep, sweep.candidates[sweep.ranking[0]]["params"])
        run.params = replace(run.params, max_seconds=min(run.params.max_seconds, sweep.max_seconds))
        # Its folds are done, so the run has only to train on all rows.
        best = Folds.unpack(sweep.best_blob or b"")
        run.folds_blob = replace(best, n_candidates=len(sweep.ranking), metric=sweep.metric).pack()
        with self._claim.write() as session:
            find(session, Dataset, sweep.dataset_id)
            submit(context, session, TRAIN, run)
            session.add(run)
            sweep.best_run_id, sweep.folds = run.id, self._split.n_folds
            sweep.end()


SWEEP = JobKind(
    "sweep",
    Sweep,
    TRAINING,
    lambda claim: _SweepTurn(claim).work(),
    loading=[undefer(Sweep.folds_blob), undefer(Sweep.best_blob)],
)
JOBS = [SWEEP]
