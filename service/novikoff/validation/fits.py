"""The fits of one fold: its rows, encoded once, and the classifiers that train on them."""

import threading
import time
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from novikoff.context import Context
from novikoff.datasets import Dataset, Selection
from novikoff.errors import InvalidError
from novikoff.learning.arrays import Features, Floats, Rows, is_dense
from novikoff.learning.fast.side_by_side import all_scores
from novikoff.learning.flat import Flat
from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.loop.team import FEWEST, Team
from novikoff.learning.loop.training import Training
from novikoff.learning.params import Params
from novikoff.learning.predictor import Predictor
from novikoff.learning.rules import rule_of, with_rate_for
from novikoff.learning.rules.gram import GRAM_BYTES
from novikoff.learning.validation.scales import moments
from novikoff.runs import EncodedRows, heaviest_weights, initial_vectors, shared_encoding
from novikoff.settings import usable_cores
from novikoff.validation.folds import Folds, OverflowedError
from novikoff.validation.splitting import pieces_of

# No one reads a fit's log, so it need only be long enough not to interrupt the loop.
_LOGGED_STEPS = 1 << 16
_SHARED_SIGNS = 4


@dataclass(eq=False)
class Trial:
    """Parameters, and how far their cross-validation has come."""

    params: Params
    folds: Folds
    fault: InvalidError | None = None

    @property
    def is_over(self) -> bool:
        return bool(self.fault) or self.folds.is_finished


class Source(NamedTuple):
    """The rows that are dealt into folds, and the positive label of each classifier."""

    context: Context
    dataset: Dataset
    selection: Selection
    positives: list[int]

    def can_pick(self, params: Params) -> bool:
        """Say whether every fold can train on the stored cells, as they are and where they are."""
        dataset, rule = self.dataset, rule_of(params)
        return not (
            rule.is_dual
            or rule.rate_for_rows
            or params.standardize
            or params.landmarks
            or dataset.sparse
            or dataset.categories
            or dataset.text_columns
            or shared_encoding(*self[:3], params).changes()
        )


class Fold:
    """The rows to train on and those held out, both encoded as the first alone say."""

    def __init__(self, source: Source, trial: Trial, number: int) -> None:
        context, dataset, selection, self.positives = source
        split = trial.folds.split
        self.number, self.is_held_out = number, split.folds == number
        pieces = pieces_of(split, selection)
        kept, left = (
            pieces.at(np.flatnonzero(x)) for x in (split.trains(number), self.is_held_out)
        )
        picks = source.can_pick(trial.params)
        encoding = shared_encoding(context, dataset, selection if picks else kept, trial.params)
        self.rows, self.held_out = (
            EncodedRows(context, dataset, one, encoding).load_uncached(picks)
            for one in (kept, left)
        )
        self._signed: LRUCache[tuple[int, str], Rows] = LRUCache(_SHARED_SIGNS)
        self._lock = threading.Lock()

    def signed(self, index: int, params: Params) -> Rows:
        """Give one classifier's rows. Fits with the same class weights share their arrays."""
        key = index, repr((params.class_weight, params.positive_label))
        with self._lock:
            if key not in self._signed:
                self._signed[key] = self.rows.weighted_for(params).signed(self.positives[index])
            return self._signed[key]


class Fit:
    def __init__(self, trial: Trial, fold: Fold, index: int) -> None:
        self.trial, self.fold, self.index = trial, fold, index
        self._number = fold.number * len(fold.positives) + index
        self._paused: Flat
        self._paused, self.seconds = trial.folds.paused.get(self._number, ({}, 0.0))

    @cached_property
    def training(self) -> Training:
        rows, positives = self.fold.rows, self.fold.positives
        signed = self.fold.signed(self.index, self.trial.params)
        params = with_rate_for(signed, replace(self.trial.params, validation=None))
        if self._paused:
            checkpoint = Checkpoint.from_dict(self._paused)
        else:
            start = initial_vectors(params, len(positives), rows.encoding.width)[self.index]
            checkpoint = Checkpoint.start(signed, params, *start)
        gram_bytes = GRAM_BYTES // (2 * usable_cores() - 1)  # So many fits may train at once.
        return Training(signed, params, checkpoint, _LOGGED_STEPS, gram_bytes)

    @property
    def is_trained(self) -> bool:
        most = self.trial.params.max_seconds / len(self.fold.positives)
        return bool(self.training.stop) or self.seconds >= most

    def pause(self) -> None:
        self.trial.folds.paused[self._number] = self.training.checkpoint.to_dict(), self.seconds

    def record(self, predictor: Predictor, own: Floats, unseen: Floats) -> None:
        folds, fold = self.trial.folds, self.fold
        is_finite = np.isfinite(own).all() and np.isfinite(unseen).all()
        if self.training.stop == Stop.DIVERGED or not is_finite:
            self.trial.fault = OverflowedError()
            return
        folds.scored[self.index, fold.is_held_out] = unseen
        is_positive, weights = self.training.rows.signs > 0, fold.rows.selection.weights
        folds.moments[fold.number, :, self.index] = moments(own, is_positive, weights)
        if fold.number == 0:
            folds.heaviest[self.index] = heaviest_weights(predictor, fold.rows.encoding)
        folds.finished[fold.number, self.index] = True
        folds.paused.pop(self._number, None)


class FitTeam:
    """Fits of one fold that one thread works on: a lone one, or some with the same `team_key`."""

    def __init__(self, fits: list[Fit]) -> None:
        self.fits = fits
        self._team: Team | None = None

    def advance(self, until: float) -> None:
        """Work until that time on the monotonic clock, or a little longer."""
        while fits := [fit for fit in self.fits if self._can_train(fit)]:
            self._step(fits)
            if time.monotonic() >= until:
                break
        self.fits = [fit for fit in self.fits if not fit.trial.fault]
        for fit in self.fits:
            fit.pause()
        if not self.fits:
            self._team = None

    def _step(self, fits: list[Fit]) -> None:
        trainings = [fit.training for fit in fits]
        team = self._team = self._team or Team(trainings)
        start = time.monotonic()
        advanced = team.advance(trainings)
        share = (time.monotonic() - start) / len(advanced)
        for fit in fits:
            fit.seconds += share * (fit.training in advanced)
        if trained := [fit for fit in fits if fit.is_trained]:
            _record(trained)
            self.fits = [fit for fit in fits if fit not in trained]

    @staticmethod
    def _can_train(fit: Fit) -> bool:
        try:
            if not fit.trial.fault:
                fit.training  # noqa: B018  # Setting it up may show that it cannot run.
        except InvalidError as fault:
            fit.trial.fault = fault
        return not fit.trial.fault


def _record(fits: list[Fit]) -> None:
    fold, predictors = fits[0].fold, [fit.training.predictor() for fit in fits]
    own, unseen = (_scores(predictors, one.whole.features) for one in (fold.rows, fold.held_out))
    for at, fit in enumerate(fits):
        fit.record(predictors[at], own[at], unseen[at])


def _scores(predictors: list[Predictor], features: Features) -> list[Floats]:
    if len(predictors) >= FEWEST and is_dense(features):
        return list(all_scores([one.coefficients for one in predictors], features))
    return [one.scores(features) for one in predictors]
