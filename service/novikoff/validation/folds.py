"""The stored state of a cross-validation. Its fits keep no trace, only their held-out scores."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from novikoff.db import blobs
from novikoff.errors import InvalidError
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.flat import Flat, narrowed
from novikoff.learning.validation.judging import HeldOutScores, realigned


class OverflowedError(InvalidError):
    def __init__(self) -> None:
        super().__init__(
            "On the held-out rows, or in training without them, a score or a weight overflowed. "
            "Set standardize, or take smaller steps."
        )


@dataclass
class Folds:
    """A *fit* is one classifier without one fold. They are numbered fold by fold."""

    parts: Integers
    """Each row's fold."""
    scored: Floats
    """Classifiers × rows."""
    moments: Floats
    """Folds × 2 × classifiers: the mean and deviation of a fit's scores on its own rows."""
    finished: NDArray[np.bool_]
    """Folds × classifiers."""
    heaviest: list[list[tuple[str, float]]]
    """The heaviest weights of each classifier's first fit."""
    paused: dict[int, tuple[Flat, float]] = field(default_factory=dict)
    """The checkpoint and the seconds so far of each fit that has begun."""
    rivals: int = 1
    """Among how many candidates these scores were the best."""

    @classmethod
    def start(cls, parts: Integers, classifiers: int) -> Self:
        count, scored = int(parts.max()) + 1, np.zeros((classifiers, len(parts)))
        moments, finished = np.zeros((count, 2, classifiers)), np.zeros((count, classifiers), bool)
        return cls(parts, scored, moments, finished, [[] for _ in range(classifiers)])

    @property
    def is_finished(self) -> bool:
        return bool(self.finished.all())

    def held_out(self, label_codes: Integers, target: Floats | None = None) -> HeldOutScores:
        """`target` are the moments of the weights that will predict, if there are any yet."""
        target = np.median(self.moments, axis=0) if target is None else target
        aligned = realigned(self.scored, self.moments, self.parts, target)
        return HeldOutScores(label_codes, self.scored, aligned)

    def pack(self) -> bytes:
        return blobs.pack(self.to_dict())

    @classmethod
    def unpack(cls, blob: bytes) -> Self:
        return cls.from_dict(blobs.unpack(blob))

    def to_dict(self) -> Flat:
        return vars(self) | {"parts": narrowed(self.parts)}

    @classmethod
    def from_dict(cls, flat: Flat) -> Self:
        flat = flat | {"parts": flat["parts"].astype(np.int64)}
        return cls(**_from_fits_in_order(flat) if "finished_fits" in flat else flat)


def _from_fits_in_order(flat: Flat) -> Flat:
    """Read the older form, which counted the finished fits and had only the next one in hand."""
    done, checkpoint, seconds = map(flat.pop, ("finished_fits", "checkpoint", "seconds"))
    count, _, classifiers = flat["moments"].shape
    return flat | {
        "finished": np.arange(count * classifiers).reshape(count, -1) < done,
        "paused": {done: (checkpoint, seconds)} if checkpoint else {},
        "heaviest": flat["heaviest"] + [[]] * (classifiers - len(flat["heaviest"])),
    }
