"""The fits of one fold: its rows, encoded once, and the classifiers that train on them."""

import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Dataset, Selection
from novikoff.errors import InvalidError
from novikoff.learning.arrays import Integers, Rows
from novikoff.learning.fits.batches import Batch, FitRequest, ScoredFit, batches_of
from novikoff.learning.fits.fit import fitted_together
from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.params import Params
from novikoff.learning.rules import rule_of, with_rate_for
from novikoff.learning.validation.scales import moments
from novikoff.runs import (
    EncodedRows,
    StreamedRows,
    heaviest_weights,
    shared_encoding,
    starting_vectors,
)
from novikoff.validation.folds import Folds, OverflowedError
from novikoff.validation.splitting import pieces_of

# A stored cell and a sparse feature, with room to spare.
_BYTES_PER_CELL = 24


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

    def needs_no_copy(self, params: Params) -> bool:
        """Say whether every fold can train on the stored cells, as they are and where they are."""
        dataset, rule = self.dataset.using(params.use), rule_of(params)
        return not (
            rule.is_dual
            or rule.rate_for_rows
            or params.standardize
            or params.landmarks
            or params.curves
            or dataset.sparse
            or dataset.categories
            or dataset.text_columns
            or shared_encoding(*self[:3], params).changes()
        )

    def encodes_once(self, params: Params) -> bool:
        """Say whether folds can take their rows from the features of all, as the cache keeps them.

        A solver gives no weight to a category that a fold's rows lack, as if it had no feature.
        """
        dataset, room = self.dataset.using(params.use), self.context.settings.cache_bytes
        if params.standardize or params.has_own_features or dataset.text_columns:
            return False
        fits_cache = _BYTES_PER_CELL * dataset.n_rows * dataset.n_features <= room
        if not (dataset.categories and fits_cache and rule_of(params).is_solved):
            return False
        gaps = shared_encoding(*self[:3], params).gaps
        return params.initial_weights is None and dataset.categories_by_column.keys() >= {*gaps}


class Fold:
    """Does the fits that some trials lack of one fold. The trials have one `encoding_key`."""

    def __init__(self, source: Source, trials: list[Trial], number: int, alongside: int) -> None:
        (context, dataset, selection, self._positives), start = source, time.monotonic()
        split, params = trials[0].folds.split, trials[0].params
        self._number, self._is_held_out = number, split.folds == number
        pieces, in_place = pieces_of(split, selection), source.needs_no_copy(params)
        trained, held_out = np.flatnonzero(split.trains(number)), np.flatnonzero(self._is_held_out)
        is_shared = split.places is None and source.encodes_once(params)
        fitted_on = selection if in_place or is_shared else pieces.at(trained)
        encoding = shared_encoding(context, dataset, fitted_on, params)

        def encoded(places: Integers) -> EncodedRows:
            rows = EncodedRows(context, dataset, pieces.at(places), encoding).kept_for(params)
            if not is_shared:
                return rows.load_uncached(in_place)
            rows.whole = EncodedRows(context, dataset, selection, encoding).whole.take(places)
            return rows

        self._rows = encoded(trained)
        self._trials: dict[FitRequest, Trial] = {}
        for trial in trials:
            try:
                self._trials |= dict.fromkeys(self._requests(trial), trial)
            except InvalidError as fault:
                trial.fault = fault
        features = self._rows.whole.features, encoded(held_out).whole.features
        self.batches = batches_of(list(self._trials), *features, alongside)
        self._encoding_seconds = time.monotonic() - start

    def advance(self, batch: Batch, until: float) -> None:
        """Work until that time on the monotonic clock, or a little longer."""
        while True:
            batch.requests = [one for one in batch.requests if not self._trials[one].fault]
            if not batch.requests:
                return
            for scored in batch.advance():
                self._record(scored)
            if time.monotonic() >= until:
                break
        for request in batch.requests:
            if request.fit:
                checkpoints = [one.checkpoint.to_dict() for one in request.fit.learners]
                paused = self._trials[request].folds.paused
                paused[self._fit_number(request.classifiers)] = checkpoints, request.seconds

    def _requests(self, trial: Trial) -> list[FitRequest]:
        count, rows = len(self._positives), self._rows.weighted_for(trial.params)
        starts = starting_vectors(trial.params, count, rows.encoding)
        streamed = StreamedRows.of(rows, trial.params)

        def request(classifiers: list[int]) -> FitRequest:
            paused, seconds = trial.folds.paused.get(self._fit_number(classifiers), ([], 0.0))

            def load() -> tuple[list[Rows], Params, list[Checkpoint]]:
                signed = [rows.signed(self._positives[at]) for at in classifiers]
                params = with_rate_for(signed[0], replace(trial.params, validation=None))
                checkpoints = [Checkpoint.from_dict(one) for one in paused] or [
                    Checkpoint.start(signed[0], params, *starts[at]) for at in classifiers
                ]
                return signed, params, checkpoints

            max_seconds = trial.params.max_seconds * len(classifiers) / count
            codes = [self._positives[at] for at in classifiers]
            stream = streamed.signed(codes) if streamed else None
            return FitRequest(trial.params, classifiers, max_seconds, load, seconds, stream)

        is_finished = trial.folds.finished[self._number]
        groups = fitted_together(trial.params, count)
        return [request(group) for group in groups if not is_finished[group[0]]]

    def _fit_number(self, classifiers: list[int]) -> int:
        return self._number * len(self._positives) + classifiers[0]

    def _record(self, scored: ScoredFit) -> None:
        trial, classifiers = self._trials[scored.request], scored.request.classifiers
        is_finite = all(np.isfinite(one).all() for one in (*scored.own, *scored.held_out))
        if scored.fit.stop == Stop.DIVERGED or not is_finite:
            trial.fault = OverflowedError()
            return
        folds, weights = trial.folds, self._rows.selection.weights
        for at, index in enumerate(classifiers):
            is_positive = self._rows.whole.label_codes == self._positives[index]
            if not rule_of(trial.params).gives_probabilities:  # Logits are on one scale already.
                folds.moments[self._number, :, index] = moments(
                    scored.own[at], is_positive, weights
                )
            folds.scored[index, self._is_held_out] = scored.held_out[at]
            if self._number == 0:
                folds.heaviest[index] = heaviest_weights(scored.predictors[at], self._rows.encoding)
        if scored.fit.stop is None:
            epochs = scored.fit.learners[0].checkpoint.position.closed_epochs
            folds.cut_short_at = max(folds.cut_short_at or 1, epochs)
        fits = len(self._positives) / len(classifiers)
        training, scoring = fits * scored.request.seconds, fits * scored.request.scoring_seconds
        folds.seconds = max(folds.seconds, self._encoding_seconds + training + scoring)
        folds.scoring_seconds = max(folds.scoring_seconds, scoring)
        folds.encoding_seconds = max(folds.encoding_seconds, self._encoding_seconds)
        folds.finished[self._number, classifiers] = True
        folds.paused.pop(self._fit_number(classifiers), None)
