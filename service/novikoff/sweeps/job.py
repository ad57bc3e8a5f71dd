"""The job of a sweep: cross-validate one candidate after another, then queue the best one's run."""

import time
from dataclasses import replace

import numpy as np
from sqlalchemy.orm import undefer

from novikoff.context import Context
from novikoff.datasets import Dataset, Selection, label_text, positive_codes
from novikoff.db.tables import find, new_id
from novikoff.errors import InvalidError
from novikoff.jobs.model import TURN_SECONDS, Claim, JobKind, submit
from novikoff.jobs.queue import TRAINING
from novikoff.jobs.tables import PENDING, Status
from novikoff.learning.rules import params_of
from novikoff.learning.validation.figures import Metric
from novikoff.learning.validation.judging import judge
from novikoff.runs import Run
from novikoff.sweeps.candidates import choose_candidates, is_linear, queued_candidate
from novikoff.sweeps.tables import Candidate, Fields, Sweep
from novikoff.sweeps.views import heaviest_features
from novikoff.training import TRAIN, new_run
from novikoff.validation import CrossValidation, Folds, assign_parts, classes_of


def run_of(context: Context, dataset: Dataset, sweep: Sweep, fields: Fields) -> Run:
    """Make the run that a candidate would get, or refuse its parameters."""
    given = {"seed": sweep.seed, **fields, "validation": sweep.validation.to_json()}
    run = new_run(context, dataset, params_of(given))
    run.id, run.name, run.dataset_id = new_id(), sweep.name, dataset.id
    run.tags = sweep.tags
    return run


class _Turn:
    def __init__(self, claim: Claim[Sweep]) -> None:
        self._claim, self._context, self._sweep = claim, claim.context, claim.row
        self._clock, sweep = time.monotonic(), claim.row
        self._dataset = dataset = self._context.database.load(Dataset, sweep.dataset_id)
        self._selection = Selection.usable(self._context, dataset)
        self._positives = positive_codes(dataset, sweep.base.get("positive_label"))
        self._classes = classes_of(dataset.label_values, self._positives)
        self._folds = Folds.unpack(sweep.folds_blob) if sweep.folds_blob else self._first_folds()
        self._work: CrossValidation | None = None

    def work(self) -> None:
        sweep, cost = self._sweep, 0.0
        if not sweep.candidates:
            chosen = choose_candidates(self._context, self._dataset, self._selection, sweep)
            sweep.candidates = list(map(queued_candidate, chosen))
        while True:
            # Checkpoints take at most a tenth of the time.
            until = time.monotonic() + max(TURN_SECONDS, 10 * cost)
            while (at := self._next()) is not None:
                self._advance(at, until)
                if time.monotonic() >= until:
                    break
            if self._next() is None:
                return self._finish()
            paused, gives_way = time.monotonic(), self._claim.should_give_way()
            sweep.folds_blob = self._folds.pack()
            with self._claim.write() as session:
                if gives_way:
                    return self._claim.give_way(session)
            cost = time.monotonic() - paused

    def _first_folds(self) -> Folds:
        dataset, sweep = self._dataset, self._sweep
        rows = self._context, dataset, self._selection, dataset.label_values
        parts = assign_parts(*rows, self._classes, sweep.validation, sweep.seed)
        return Folds.start(parts, len(self._positives))

    def _next(self) -> int | None:
        """Count the time, and give the candidate to work on. Time is up only once one has won."""
        sweep, now = self._sweep, time.monotonic()
        sweep.seconds, self._clock = sweep.seconds + now - self._clock, now
        if sweep.seconds >= sweep.max_seconds and sweep.ranking:
            return None
        return next((at for at, c in enumerate(sweep.candidates) if c["status"] in PENDING), None)

    def _advance(self, at: int, until: float) -> None:
        sweep = self._sweep
        candidate: Candidate = {**sweep.candidates[at], "status": Status.RUNNING}
        try:
            self._work = self._work or self._take_up(candidate)
            self._work.advance(
                min(until, self._clock + max(0.01, sweep.max_seconds - sweep.seconds))
            )
            if self._folds.is_finished:
                candidate = self._scored(candidate, self._work)
        except InvalidError as fault:
            candidate = {**candidate, "status": Status.FAILED, "error": fault.detail}
        sweep.candidates = [*sweep.candidates[:at], candidate, *sweep.candidates[at + 1 :]]
        if candidate["status"] not in PENDING:
            self._keep_if_best(at)
            self._folds, self._work = Folds.start(self._folds.parts, len(self._positives)), None

    def _take_up(self, candidate: Candidate) -> CrossValidation:
        sweep, context, dataset = self._sweep, self._context, self._dataset
        params = run_of(context, dataset, sweep, candidate["params"]).params
        # So that even a first candidate that never converges ends about in time.
        params = replace(
            params, max_seconds=min(params.max_seconds, sweep.max_seconds / sweep.folds)
        )
        return CrossValidation(
            context, dataset, self._selection, params, self._positives, self._folds
        )

    def _scored(self, candidate: Candidate, work: CrossValidation) -> Candidate:
        codes = self._selection.label_codes(self._context, self._dataset)
        held_out, metric = self._folds.held_out(codes), Metric(self._sweep.metric)
        _, answers = judge(held_out, self._classes, self._positives, work.params.threshold)
        folds = (np.flatnonzero(self._folds.parts == fold) for fold in range(self._sweep.folds))
        scores = [answers.at(rows).figure(metric) for rows in folds]
        if not (known := [score for score in scores if score is not None]):
            raise InvalidError(f"No fold has rows on both sides, which {metric} needs.")
        mean, deviation = float(np.mean(known)), float(np.std(known))
        figures = {"mean": mean, "deviation": deviation, "scores": scores}
        return {**candidate, "status": Status.SUCCEEDED, **figures}  # type: ignore[typeddict-item]

    def _keep_if_best(self, at: int) -> None:
        sweep, ranking = self._sweep, self._sweep.ranking
        if ranking[:1] == [at]:
            sweep.best_blob = self._folds.pack()
        if [one for one in ranking if is_linear(sweep.candidates[one]["params"])][:1] == [at]:
            names = [label_text(self._dataset.label_values[code]) for code in self._positives]
            sweep.heaviest = heaviest_features(names, self._folds.heaviest)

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
        run.folds_blob = replace(best, rivals=len(sweep.ranking)).pack()
        with self._claim.write() as session:
            find(session, Dataset, sweep.dataset_id)
            submit(context, session, TRAIN, run)
            session.add(run)
            sweep.best_run_id = run.id
            sweep.end()


SWEEP = JobKind(
    "sweep",
    Sweep,
    TRAINING,
    lambda claim: _Turn(claim).work(),
    loading=[undefer(Sweep.folds_blob), undefer(Sweep.best_blob)],
)
JOBS = [SWEEP]
