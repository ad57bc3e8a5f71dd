"""Do many fits of the same features, of which only the scores are wanted.

They are put in *batches*, each for one thread, in whichever way lets them share the most work.
"""

import math
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import NamedTuple

from novikoff.learning.arrays import Features, Floats, Rows, cells_per_row, is_dense
from novikoff.learning.fast.side_by_side import MODELS, all_scores
from novikoff.learning.fits.fit import Fit, Learner, start_fit
from novikoff.learning.fits.solving import Solving
from novikoff.learning.fits.team import FEWEST, Team, team_key
from novikoff.learning.loop.checkpoint import Checkpoint
from novikoff.learning.loop.training import CELLS_PER_ADVANCE, Training
from novikoff.learning.params import Params
from novikoff.learning.predictor import Predictor
from novikoff.learning.rules import rule_of
from novikoff.learning.solvers.streaming import Stream
from novikoff.settings import usable_cores

# A fit with less time than this would pass it by much in one usual advance.
_BRIEF_SECONDS = 0.2
_TIMED_ROWS = 16
# A dual fit keeps back the time to score its rows twice, since its run will do that several times.
_SCORINGS = 2


@dataclass(eq=False)
class FitRequest:
    params: Params
    classifiers: list[int]
    max_seconds: float
    load: Callable[[], tuple[list[Rows], Params, list[Checkpoint]]]
    """It is called only when the fit's turn has come, since these take room."""
    seconds: float = 0.0
    stream: Stream | None = None
    fit: Fit | None = None
    scoring_seconds: float = 0.0
    """What it takes to score the rows once the fit is over, if it is dual."""


class ScoredFit(NamedTuple):
    """Each list has an entry for each of the request's classifiers."""

    request: FitRequest
    fit: Fit
    predictors: list[Predictor]
    own: list[Floats]
    held_out: list[Floats]


class Batch:
    """It does its `requests` one after another. The caller may take some out."""

    def __init__(self, requests: list[FitRequest], held_out: Features, at_once: int) -> None:
        self.requests, self._held_out, self._at_once = requests, held_out, at_once

    def advance(self) -> list[ScoredFit]:
        """Work a short while, and give the fits that this has finished."""
        start = time.monotonic()
        advanced = self._advance_some()
        seconds = (time.monotonic() - start) / len(advanced)
        finished = {}
        for request in advanced:
            fit = self._fit_of(request)
            request.seconds += seconds
            for learner in fit.learners:
                learner.take_chunks()
            if rule_of(request.params).is_dual:
                request.scoring_seconds = _scoring_seconds(fit.learners[0], self._held_out)
            if (
                fit.stop
                or request.seconds + _SCORINGS * request.scoring_seconds >= request.max_seconds
            ):
                finished[request], request.fit = fit, None
                self.requests.remove(request)
        return self._scored(finished) if finished else []

    def _advance_some(self) -> list[FitRequest]:
        request = self.requests[0]
        fit, is_dual = self._fit_of(request), rule_of(request.params).is_dual
        if isinstance(fit, Training) and request.max_seconds < _BRIEF_SECONDS and not is_dual:
            fit.advance(visits=CELLS_PER_ADVANCE // 10 // (8 + cells_per_row(fit.rows.features)))
        else:
            fit.advance()
        return [request]

    def _fit_of(self, request: FitRequest) -> Fit:
        if request.fit is None:
            request.fit = start_fit(*request.load(), at_once=self._at_once, stream=request.stream)
        return request.fit

    def _scored(self, fits: dict[FitRequest, Fit]) -> list[ScoredFit]:
        learners = [learner for fit in fits.values() for learner in fit.learners]
        predictors = [learner.predictor() for learner in learners]
        own = self._own_scores(list(fits.values()), predictors)
        held_out = _scores(predictors, self._held_out)
        scored, start = [], 0
        for request, fit in fits.items():
            its = slice(start, start + len(fit.learners))
            scored.append(ScoredFit(request, fit, predictors[its], own[its], held_out[its]))
            start = its.stop
        return scored

    def _own_scores(self, fits: list[Fit], predictors: list[Predictor]) -> list[Floats]:
        return _scores(predictors, fits[0].learners[0].rows.features)


class PathBatch(Batch):
    """Fits by a solver that differ only in their cost. Each starts where the cheaper one ended."""

    _last: Solving | None = None

    def _advance_some(self) -> list[FitRequest]:
        fit = self._fit_of(self.requests[0])
        assert isinstance(fit, Solving)
        if self._last and self._last is not fit:
            fit.go_on_from(self._last)
        self._last = fit
        return super()._advance_some()

    def _own_scores(self, fits: list[Fit], predictors: list[Predictor]) -> list[Floats]:
        assert self._last is not None
        scores = list(self._last.scores)
        if not self.requests:
            self._last = None
        return scores


class TeamBatch(Batch):
    """Perceptrons that visit the rows in one order, and so can read each row once for all."""

    _team: Team | None = None

    def _advance_some(self) -> list[FitRequest]:
        fits = {self._fit_of(request): request for request in self.requests}
        trainings = [fit for fit in fits if isinstance(fit, Training)]
        self._team = self._team or Team(trainings)
        return [fits[training] for training in self._team.advance(trainings)]


def batches_of(
    requests: list[FitRequest], features: Features, held_out: Features, alongside: int
) -> list[Batch]:
    """Make batches as large as they can be while each core has one.

    The cores are shared by as many such lists as are worked on `alongside` each other.
    """
    paths: dict[Hashable, list[FitRequest]] = {}
    teams: dict[Hashable, list[FitRequest]] = {}
    groups: list[tuple[type[Batch], list[FitRequest]]] = []
    for request in sorted(requests, key=lambda request: request.params.cost or 0):
        if rule_of(request.params).is_solved:
            but_for_cost = repr(replace(request.params, cost=None)), request.classifiers[0]
            paths.setdefault(but_for_cost, []).append(request)
        elif key := team_key(request.params, features):
            teams.setdefault(key, []).append(request)
        else:
            groups.append((Batch, [request]))
    groups += [(PathBatch, path) for path in paths.values()]
    threads = math.ceil(usable_cores() / alongside)
    threads_each = math.ceil(threads / max(1, len(teams) + len(groups)))
    for team in teams.values():
        count = max(math.ceil(len(team) / MODELS), min(len(team), threads_each))
        groups += [(TeamBatch, team[first::count]) for first in range(count)]
    at_once = alongside * min(threads, len(groups))
    return [kind(group, held_out, at_once) for kind, group in groups]


def _scoring_seconds(learner: Learner, held_out: Features) -> float:
    """Time a few rows. With a kernel, scoring all can take far longer than training has."""
    predictor, few = learner.predictor(), held_out[:_TIMED_ROWS]
    start = time.thread_time()
    predictor.scores(few)
    n_rows = len(learner.rows.signs) + held_out.shape[0]
    return float((time.thread_time() - start) * n_rows / max(1, few.shape[0]))


def _scores(predictors: list[Predictor], features: Features) -> list[Floats]:
    if FEWEST <= len(predictors) <= MODELS and is_dense(features):
        return list(all_scores([one.coefficients for one in predictors], features))
    return [one.scores(features) for one in predictors]
