"""Predict with a run that has ended."""

import math
import threading
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from cachetools import TTLCache
from numpy.typing import NDArray
from sqlalchemy.orm import selectinload, undefer

from novikoff.errors import ConflictError, InvalidError
from novikoff.ingest.bodies.arrays import label_array
from novikoff.ingest.table import Columns, Label
from novikoff.learning.arrays import Features, Floats
from novikoff.learning.encoding import Encoding
from novikoff.learning.predictor import Predictor
from novikoff.learning.scores import choose
from novikoff.operations.context import Context
from novikoff.operations.datasets import columns_of
from novikoff.operations.finding import find
from novikoff.operations.trace_reads import open_trace
from novikoff.storage import states
from novikoff.storage.models import PENDING, Classifier, Run, Status

# How long another process may go on predicting with a run that has been deleted.
CACHE_SECONDS = 1


@dataclass(frozen=True)
class Model:
    columns: Columns
    encoding: Encoding
    predictors: list[Predictor]
    labels: list[Label]
    answers: list[Label | None]
    """Each classifier's positive label and, last, the answer where a lone one says no."""

    @property
    def nbytes(self) -> int:
        supports = [one.support.features.size for one in self.predictors if one.support]
        return 8 * int(sum(supports) + sum(one.coefficients.size for one in self.predictors))

    @cached_property
    def typed_answers(self) -> NDArray[Any]:
        """What `choose` can pick from, as an array of one type."""
        return label_array(self.answers if len(self.predictors) == 1 else self.answers[:-1])

    def scores(self, cells: Features) -> Floats:
        """Give a row of scores for each classifier."""
        return self.encoded_scores(self.encoding.apply(cells))

    def encoded_scores(self, features: Features, first_row: int = 0) -> Floats:
        scored = np.array([predictor.scores(features) for predictor in self.predictors])
        if not np.isfinite(scored).all():
            row = first_row + int(np.isfinite(scored).all(axis=0).argmin())
            raise InvalidError(
                f"features: the score of row {row} overflows. Its values are far larger than "
                "these weights allow.",
                row=row,
            )
        return scored

    def distances(self, scored: Floats) -> Floats:
        """Give a row's distances in each row. One that does not exist is NaN."""
        norms = [one.weight_norm if one.weight_norm < math.inf else 0 for one in self.predictors]
        with np.errstate(all="ignore"):
            distances = scored.T / norms
        return np.where(np.isfinite(distances), distances, np.nan)

    def tensor(self, name: str, scored: Floats) -> NDArray[Any]:
        """Give `labels`, `scores` or `distances` as an array."""
        if name == "labels":
            return self.typed_answers[choose(scored)]
        return np.ascontiguousarray(scored.T if name == "scores" else self.distances(scored))

    def predict(self, cells: Features) -> dict[str, Any]:
        scored = self.scores(cells)
        return {
            "labels": [self.answers[index] for index in choose(scored).tolist()],
            "scores": scored.T.tolist(),
            "distances": self.distances(scored).tolist(),
        }


class Models:
    """Keeps the models in use, since a look-up costs more than predicting a row."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._cache: TTLCache[str, Model] = TTLCache(
            context.settings.cache_bytes,
            CACHE_SECONDS,
            getsizeof=lambda model: model.nbytes,
        )
        self._lock = threading.Lock()

    def get(self, run_id: str, step: int | None = None, classifier: str | None = None) -> Model:
        model = self.at_hand(run_id)
        if model is None:
            model = self._load(run_id)
            if model.nbytes <= self._cache.maxsize:
                with self._lock:
                    self._cache[run_id] = model
        return self.narrowed(model, run_id, step, classifier)

    def at_hand(self, run_id: str) -> Model | None:
        """Give the model only if that needs no database."""
        with self._lock:
            return self._cache.get(run_id)

    def narrowed(
        self, model: Model, run_id: str, step: int | None, classifier: str | None
    ) -> Model:
        if step is None and classifier is None:
            return model
        run, trace = open_trace(self._context, run_id, classifier)
        assert trace is not None
        if step is None:
            predictor = model.predictors[trace.classifier.classifier_index]
        else:
            predictor = trace.predictor_at(step)
        return replace(model, predictors=[predictor], answers=_answers(run, [trace.classifier]))

    def forget(self, run_id: str) -> None:
        with self._lock:
            self._cache.pop(run_id, None)

    def _load(self, run_id: str) -> Model:
        in_full = [
            undefer(Run.encoding),
            selectinload(Run.classifiers).undefer(Classifier.predictor),
        ]
        with self._context.database.read() as session:
            run = find(session, Run, run_id, options=in_full)
        check_can_predict(run)
        assert run.encoding is not None
        encoding = states.unpack_encoding(run.encoding)
        predictors = [states.unpack_predictor(one.predictor) for one in run.classifiers]
        answers = _answers(run, run.classifiers)
        return Model(columns_of(encoding, run.params), encoding, predictors, run.labels, answers)


def check_can_predict(run: Run) -> None:
    if run.status == Status.FAILED:
        raise ConflictError(f"The run failed, so it cannot predict. {run.error}")
    if run.status in PENDING or not run.classifiers[0].has_begun:
        raise ConflictError(
            f"The run is {run.status} and has no final weights yet. Wait for it: "
            f"GET /v1/runs/{run.id} with the header `Prefer: wait=60`."
        )


def _answers(run: Run, classifiers: list[Classifier]) -> list[Label | None]:
    rest = run.labels[1 - classifiers[0].label_code] if len(run.labels) == 2 else None
    return [*(run.labels[classifier.label_code] for classifier in classifiers), rest]
