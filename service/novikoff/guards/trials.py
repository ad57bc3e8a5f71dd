"""The cross-validations that a guard does for a run that has no held-out scores of its own."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

from novikoff.db import blobs
from novikoff.errors import InvalidError
from novikoff.jobs.model import TURN_SECONDS
from novikoff.learning.params import Params, Validation
from novikoff.validation import (
    CrossValidation,
    Folds,
    HeldOutAnswers,
    Source,
    Trial,
    answers_of_trial,
    classes_of,
    split_rows,
)

_VALIDATION = Validation(folds=3)


@dataclass
class Trials:
    """All are of one run's parameters, on the first so many of each label's rows in its dataset."""

    folds: dict[int, Folds] = field(default_factory=dict)
    """By their number of rows."""
    seconds: float = 0.0

    def answers(
        self, source: Source, params: Params, pause: Callable[[], None]
    ) -> HeldOutAnswers | None:
        """Begin or go on, and call `pause` after each turn. Rows that allow no folds give None."""
        context, dataset, selection, positives = source
        labels, count = dataset.label_values, selection.count(dataset)
        if count * len(positives) > context.limits.validated_scores:
            return None
        if count not in self.folds:
            rows = context, dataset, selection, labels, classes_of(labels, positives)
            try:
                split = split_rows(*rows, _VALIDATION, params.seed)
            except InvalidError:
                return None
            self.folds[count] = Folds.start(split, len(positives))
        params = replace(params, validation=_VALIDATION, patience=None, threshold=None)
        trial = Trial(params, self.folds[count])
        work = CrossValidation(source, [trial])
        while not trial.is_over:
            start = time.monotonic()
            work.advance(start + TURN_SECONDS)
            self.seconds += time.monotonic() - start
            if not trial.fault:
                pause()
        return None if trial.fault else answers_of_trial(source, trial, calibrates=False)

    def pack(self) -> bytes:
        folds = {count: one.to_dict() for count, one in self.folds.items()}
        return blobs.pack({"folds": folds, "seconds": self.seconds})

    @classmethod
    def unpack(cls, blob: bytes | None) -> Self:
        if blob is None:
            return cls()
        stored = blobs.unpack(blob)
        folds = {count: Folds.from_dict(one) for count, one in stored["folds"].items()}
        return cls(folds, stored["seconds"])
