"""Drive a solver: log the weights of each iteration, and stop when the gap is small enough.

It keeps the highest dual so far, so the least primal lies between the two wherever it stops. It has
`stalled` once a few iterations in a row have changed the objective only as rounding would, and
narrowed the gap by less than a tenth. Rounding in a column of about 10¹² can cause that.
"""

import math
import time

import numpy as np

from novikoff.learning.arrays import Floats, Rows
from novikoff.learning.duality import Duality
from novikoff.learning.loop.checkpoint import DIVERGED, OPEN, STALLED, TOLERANCE, Checkpoint, Stop
from novikoff.learning.loop.chunk import Chunk
from novikoff.learning.loop.held_out import HeldOut, review_epoch
from novikoff.learning.params import Params
from novikoff.learning.predictor import Predictor
from novikoff.learning.rules import rate_of, with_defaults
from novikoff.learning.solvers import Solver, solver_for
from novikoff.learning.solvers.streaming import Stream

_ADVANCE_SECONDS = 0.02
_CHUNK_CELLS = 1 << 20
# It gives up after so many iterations in a row that changed nothing but by rounding.
_MOST_IDLE = 3


class SolvedClassifier:
    """One classifier of a solver, and its trace. Each iteration is one step and one epoch."""

    def __init__(self, rows: Rows, checkpoint: Checkpoint, held_out: HeldOut | None) -> None:
        self.rows, self.checkpoint, self._held_out = rows, checkpoint, held_out
        self._vectors = [checkpoint.vector]
        """That before the open chunk, and then one for each of its steps."""
        self._objectives: list[Floats] = []
        self._accuracies: list[float] = []

    def record(self, vector: Floats, primal: float, dual: float) -> None:
        checkpoint, steps = self.checkpoint, self.checkpoint.position.updates + 1
        checkpoint.vector, checkpoint.objective = vector, np.array([primal, dual])
        checkpoint.position = checkpoint.position._replace(updates=steps, closed_epochs=steps)
        self._vectors.append(vector)
        self._objectives.append(checkpoint.objective)
        if held_out := self._held_out:
            scores = self.predictor().scores(held_out.rows.features)
            self._accuracies.append(review_epoch(checkpoint, vector, scores, held_out, None))

    def predictor(self) -> Predictor:
        return Predictor(self.checkpoint.vector)

    def objective(self) -> Duality | None:
        found = self.checkpoint.objective.tolist()
        return Duality(primal=found[0], dual=found[1]) if found else None

    def take_full_chunks(self) -> list[Chunk]:
        is_full = len(self._objectives) * len(self.checkpoint.vector) >= _CHUNK_CELLS
        return self.take_chunks() if is_full else []

    def take_chunks(self) -> list[Chunk]:
        if not (count := len(self._objectives)):
            return []
        last = self.checkpoint.position.updates
        chunk = Chunk(
            start=self._vectors[0],
            steps_before=last - count,
            last_step=last,
            epochs_before=last - count,
            carried=0,
            rows=np.zeros(0, np.int64),
            epoch_updates=np.ones(count, np.int64),
            n_rows=len(self.rows.signs),
            row_cells=1,
            accuracies=np.array(self._accuracies),
            vectors=np.array(self._vectors[1:]),
            objectives=np.array(self._objectives),
        )
        self._vectors, self._objectives, self._accuracies = self._vectors[-1:], [], []
        return [chunk]


class Solving:
    """A fit by a solver. It changes the checkpoints in place.

    >>> from novikoff.learning.rules import params_of
    >>> rows, params = Rows(np.eye(2), np.array([1.0, -1.0])), params_of({"algorithm": "logistic"})
    >>> fit = Solving([SolvedClassifier(rows, Checkpoint.start(rows, params), None)], params)
    >>> while not fit.advance(): pass
    >>> fit.stop, fit.learners[0].predictor().weights.round(3)
    (<Stop.TOLERANCE: 'tolerance'>, array([ 0.401, -0.401]))
    """

    def __init__(
        self,
        learners: list[SolvedClassifier],
        params: Params,
        threads: int = 1,
        stream: Stream | None = None,
    ) -> None:
        self.learners, self._params, self._threads = learners, with_defaults(params), threads
        self._stream = stream
        self._solver: Solver | None = None
        self._idle, self._least_gap = 0, math.inf

    def go_on_from(self, cheaper: "Solving") -> None:
        """Take over the solver of a fit that differs only by a lower cost, if this is new."""
        if cheaper._solver and cheaper.stop != Stop.DIVERGED and not self._has_begun:
            self._solver = cheaper._solver
            with np.errstate(all="ignore"):
                self._solver.set_cost(rate_of(self._params))

    @property
    def stop(self) -> Stop | None:
        return self.learners[0].checkpoint.position.stop(self._params.max_epochs)

    @property
    def scores(self) -> Floats:
        """Those of its own rows, for each classifier."""
        assert self._solver is not None
        return self._solver.scores.T

    def advance(self) -> Stop | None:
        """Make one iteration, or several short ones."""
        until = time.monotonic() + _ADVANCE_SECONDS
        with np.errstate(all="ignore"):
            solver = self._solver = self._solver or self._new_solver()
            while not self.stop:
                ending = self._iterate(solver)
                for learner in self.learners:
                    learner.checkpoint.position = learner.checkpoint.position._replace(
                        ending=ending
                    )
                if time.monotonic() >= until:
                    break
        first = self.learners[0].checkpoint
        first.memory = solver.memory() if first.position.ending == OPEN else np.zeros(0)
        return self.stop

    @property
    def _has_begun(self) -> bool:
        return self.learners[0].checkpoint.position.updates > 0

    def _new_solver(self) -> Solver:
        params, first = self._params, self.learners[0].checkpoint
        rows = [one.rows for one in self.learners]
        vectors = np.column_stack([one.checkpoint.vector for one in self.learners])
        solver = solver_for(params, rows, vectors, self._threads, self._stream)
        if len(first.memory):  # A fit that has ended keeps none.
            solver.recall(first.memory)
        solver.set_cost(rate_of(params))
        if self._has_begun:
            solver.dual = max(solver.dual, float(first.objective[1]))
        return solver

    def _iterate(self, solver: Solver) -> int:
        tolerance = self._params.tolerance or 0.0
        has_moved = solver.step(tolerance)
        if not (math.isfinite(solver.primal) and np.isfinite(solver.vectors).all()):
            return DIVERGED
        for learner, vector in zip(self.learners, solver.vectors.T, strict=True):
            learner.record(np.ascontiguousarray(vector), solver.primal, solver.dual)
        gap = solver.primal - solver.dual
        if gap <= tolerance * solver.primal:
            return TOLERANCE
        self._idle = 0 if has_moved or gap < 0.9 * self._least_gap else self._idle + 1
        self._least_gap = min(self._least_gap, gap)
        return STALLED if self._idle >= _MOST_IDLE else OPEN
