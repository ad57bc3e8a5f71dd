"""Cross-validation that can pause anywhere. Its fits keep no trace, only their held-out scores."""

import time
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Dataset, Selection
from novikoff.db import blobs
from novikoff.errors import InvalidError
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.flat import Flat, narrowed
from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.loop.training import Training
from novikoff.learning.params import Params
from novikoff.learning.predictor import Predictor
from novikoff.learning.rules import with_rate_for
from novikoff.learning.validation.calibration import moments
from novikoff.learning.validation.judging import HeldOutScores, realigned
from novikoff.runs import EncodedRows, heaviest_weights, initial_vectors, shared_encoding


class OverflowedError(InvalidError):
    def __init__(self) -> None:
        super().__init__(
            "On the held-out rows, or in training without them, a score or a weight overflowed. "
            "Set standardize, or take smaller steps."
        )


@dataclass
class Folds:
    """The state of a cross-validation. A *fit* is one classifier without one fold."""

    parts: Integers
    """Each row's fold."""
    scored: Floats
    """Classifiers × rows."""
    moments: Floats
    """Folds × 2 × classifiers: the mean and deviation of a fit's scores on its own rows."""
    finished_fits: int = 0
    checkpoint: Flat | None = None
    seconds: float = 0.0
    """Both are those of the fit in hand."""
    heaviest: list[list[tuple[str, float]]] = field(default_factory=list)
    """The heaviest weights of each classifier's first fit."""
    rivals: int = 1
    """Among how many candidates these scores were the best."""

    @classmethod
    def start(cls, parts: Integers, classifiers: int) -> Self:
        count = int(parts.max()) + 1
        return cls(parts, np.zeros((classifiers, len(parts))), np.zeros((count, 2, classifiers)))

    @property
    def is_finished(self) -> bool:
        return self.finished_fits == len(self.moments) * len(self.scored)

    def held_out(self, label_codes: Integers, target: Floats | None = None) -> HeldOutScores:
        """`target` are the moments of the weights that will predict, if there are any yet."""
        target = np.median(self.moments, axis=0) if target is None else target
        aligned = realigned(self.scored, self.moments, self.parts, target)
        return HeldOutScores(label_codes, self.scored, aligned)

    def pack(self) -> bytes:
        return blobs.pack(vars(self) | {"parts": narrowed(self.parts)})

    @classmethod
    def unpack(cls, blob: bytes) -> Self:
        content = blobs.unpack(blob)
        return cls(**content | {"parts": content["parts"].astype(np.int64)})


@dataclass
class CrossValidation:
    """Does the fits that `folds` lacks, and changes it in place."""

    context: Context
    dataset: Dataset
    selection: Selection
    params: Params
    positives: list[int]
    folds: Folds
    _training: Training | None = None
    _rows: tuple[EncodedRows, EncodedRows] | None = None

    def advance(self, until: float) -> None:
        """Work until that time on the monotonic clock, or a little longer."""
        folds = self.folds
        while not folds.is_finished:
            self._step()
            if time.monotonic() >= until:
                break
        folds.checkpoint = self._training.checkpoint.to_dict() if self._training else None

    def _step(self) -> None:
        folds, count = self.folds, len(self.positives)
        fold, index = divmod(folds.finished_fits, count)
        self._rows = self._rows or self._split(fold)
        self._training = self._training or self._resume(self._rows[0], index)
        start = time.monotonic()
        stop = self._training.advance()
        self._training.take_chunks()
        folds.seconds += time.monotonic() - start
        if stop == Stop.DIVERGED:
            raise OverflowedError
        if stop or folds.seconds >= self.params.max_seconds / count:
            self._record(self._training.predictor(), *self._rows, fold, index)
            folds.finished_fits += 1
            folds.seconds, folds.checkpoint, self._training = 0.0, None, None
            self._rows = self._rows if index + 1 < count else None

    def _split(self, fold: int) -> tuple[EncodedRows, EncodedRows]:
        """Give the rows to train on and those held out, both encoded as the first alone say."""
        context, dataset, is_held_out = self.context, self.dataset, self.folds.parts == fold
        kept, left = (self.selection.at(np.flatnonzero(x)) for x in (~is_held_out, is_held_out))
        encoding = shared_encoding(context, dataset, kept, self.params)
        labels = dataset.label_values
        rows = EncodedRows.for_training(context, dataset, kept, encoding, self.params, labels)
        return rows, EncodedRows(context, dataset, left, encoding)

    def _resume(self, rows: EncodedRows, index: int) -> Training:
        signed = rows.signed(self.positives[index])
        params = with_rate_for(signed, replace(self.params, validation=None))
        if self.folds.checkpoint:
            return Training(signed, params, Checkpoint.from_dict(self.folds.checkpoint))
        start = initial_vectors(params, len(self.positives), rows.encoding.width)[index]
        return Training(signed, params, Checkpoint.start(signed, params, *start))

    def _record(
        self, predictor: Predictor, rows: EncodedRows, held_out: EncodedRows, fold: int, index: int
    ) -> None:
        own, unseen = (predictor.scores(one.whole.features) for one in (rows, held_out))
        if not (np.isfinite(own).all() and np.isfinite(unseen).all()):
            raise OverflowedError
        self.folds.scored[index, self.folds.parts == fold] = unseen
        self.folds.moments[fold, :, index] = np.ravel(moments(own[None]))
        if fold == 0:
            self.folds.heaviest.append(heaviest_weights(predictor, rows.encoding))
