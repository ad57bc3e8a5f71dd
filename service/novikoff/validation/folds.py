"""The stored state of a cross-validation. Its fits keep no trace, only their held-out scores."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from novikoff.db import blobs
from novikoff.errors import InvalidError
from novikoff.learning.arrays import Floats
from novikoff.learning.flat import Flat
from novikoff.learning.validation.figures import Metric
from novikoff.learning.validation.scales import rescaled
from novikoff.learning.validation.splits import Split

_GREATEST_OF_FOLDS = "cut_short_at", "seconds", "encoding_seconds", "scoring_seconds"


class OverflowedError(InvalidError):
    def __init__(self) -> None:
        super().__init__(
            "On the held-out rows, or in training without them, a score or a weight overflowed. "
            "Set standardize, or take smaller steps."
        )


@dataclass
class Folds:
    """A *fit* is one classifier without one fold. They are numbered fold by fold."""

    split: Split
    scored: Floats
    """Classifiers × rows."""
    moments: Floats
    """Folds × 2 × classifiers: the mean and deviation of a fit's scores on its own rows."""
    finished: NDArray[np.bool_]
    """Folds × classifiers."""
    heaviest: list[list[tuple[str, float]]]
    """The heaviest weights of each classifier's first fit."""
    paused: dict[int, tuple[list[Flat], float]] = field(default_factory=dict)
    """The checkpoints and the seconds so far of each fit that has begun."""
    n_candidates: int = 1
    metric: str = Metric.ACCURACY
    """Among how many candidates these scores were the best, and at what."""
    cut_short_at: int | None = None
    """The most epochs of any fit that ran out of time."""
    seconds: float = 0.0
    """About how long one fold took, from its cells to its scores."""
    encoding_seconds: float = 0.0
    """The part of that before its fits began."""
    scoring_seconds: float = 0.0
    """The part of it after they had ended, where that is worth telling."""
    is_short_of_memory: bool = False
    """Whether memory has run out, so that its fits now go one at a time."""

    @classmethod
    def start(cls, split: Split, classifiers: int) -> Self:
        count, scored = split.n_folds, np.zeros((classifiers, len(split.folds)))
        moments, finished = np.zeros((count, 2, classifiers)), np.zeros((count, classifiers), bool)
        moments[:, 1] = 1
        return cls(split, scored, moments, finished, [[] for _ in range(classifiers)])

    @property
    def is_finished(self) -> bool:
        return bool(self.finished.all())

    def has_begun(self, fold: int) -> bool:
        is_paused = any(fit // len(self.scored) == fold for fit in self.paused)
        return is_paused or bool(self.finished[fold].any())

    def one_fold(self, fold: int) -> Flat:
        """Give what a finished fold has found, for `add_fold`."""
        found = {"scored": self.scored[:, self.split.folds == fold], "moments": self.moments[fold]}
        return found | {name: vars(self)[name] for name in ("heaviest", *_GREATEST_OF_FOLDS)}

    def add_fold(self, fold: int, found: Flat) -> None:
        self.scored[:, self.split.folds == fold] = found["scored"]
        self.moments[fold], self.finished[fold] = found["moments"], True
        if fold == 0:
            self.heaviest = found["heaviest"]
        for name in _GREATEST_OF_FOLDS:
            if found[name] is not None:
                setattr(self, name, max(found[name], getattr(self, name) or 0))

    def on_one_scale(self, target: Floats | None = None) -> Floats:
        """Give the scores, which came from weights of different lengths, on one scale.

        `target` are the moments of the weights that will predict, if there are any yet.
        """
        target = np.median(self.moments, axis=0) if target is None else target
        scored, is_in_order = np.zeros_like(self.scored), self.split.trains_from is not None
        for fold, own in enumerate(self.moments):
            rows = np.flatnonzero(self.split.folds == fold)
            scored[:, rows] = rescaled(self.scored[:, rows], own, target, keeps_zero=is_in_order)
        return scored

    def pack(self) -> bytes:
        return blobs.pack(self.to_dict())

    @classmethod
    def unpack(cls, blob: bytes) -> Self:
        return cls.from_dict(blobs.unpack(blob))

    def to_dict(self) -> Flat:
        return vars(self) | {"split": split_to_dict(self.split)}

    @classmethod
    def from_dict(cls, flat: Flat) -> Self:
        parts: Flat = {"split": split_from_dict(flat["split"])}
        return cls(**flat | parts)


def split_to_dict(split: Split) -> Flat:
    return vars(split) | {"folds": split.folds.astype(np.int8)}


def split_from_dict(flat: Flat) -> Split:
    return Split(**flat | {"folds": flat["folds"].astype(np.int64)})
