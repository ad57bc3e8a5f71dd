"""The cross-validations that a guard does for a run that can learn wrong labels by heart."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from novikoff.db import blobs
from novikoff.errors import InvalidError
from novikoff.jobs.loop import Advance, Next
from novikoff.learning.params import Params, Validation
from novikoff.learning.validation.splits import Split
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
Loop = Callable[[Advance], None]
"""Advances some work until it is done."""


@dataclass
class Trials:
    """All are of one run's parameters, on the first so many of each label's rows in its dataset."""

    folds: dict[str, Folds] = field(default_factory=dict)
    """By the numbers of known rows and of their own rows, since the known ones decide the folds."""
    seconds: float = 0.0

    def answers(
        self, known: Source, whole: Source, params: Params, loop: Loop
    ) -> tuple[HeldOutAnswers, HeldOutAnswers] | None:
        """Begin or go on. Rows that allow no folds give None."""
        if _count(whole) * len(whole.positives) > whole.context.limits.validated_scores:
            return None
        try:
            splits = _dealt_alike(known, whole, params.seed)
        except InvalidError:
            return None
        before = self._answers(_count(known), known, splits[0], params, loop)
        after = before and self._answers(_count(known), whole, splits[1], params, loop)
        return (before, after) if before and after else None

    def _answers(
        self, n_known: int, source: Source, split: Split, params: Params, loop: Loop
    ) -> HeldOutAnswers | None:
        key, calibrates = f"{n_known} of {_count(source)}", params.validation is not None
        if key not in self.folds:
            self.folds[key] = Folds.start(split, len(source.positives))
        params = replace(params, validation=_VALIDATION, patience=None, threshold=None)
        trial = Trial(params, self.folds[key])
        work = CrossValidation(source, [trial])

        def advance(until: float) -> Next:
            if trial.is_over:
                return Next.DONE
            start = time.monotonic()
            work.advance(until)
            self.seconds += time.monotonic() - start
            return Next.DONE if trial.fault else Next.GO_ON

        loop(advance)
        return None if trial.fault else answers_of_trial(source, trial, calibrates=calibrates)

    def pack(self) -> bytes:
        folds = {key: one.to_dict() for key, one in self.folds.items()}
        return blobs.pack({"folds": folds, "seconds": self.seconds})

    @classmethod
    def unpack(cls, blob: bytes | None) -> Self:
        if blob is None:
            return cls()
        stored = blobs.unpack(blob)
        folds = {key: Folds.from_dict(one) for key, one in stored["folds"].items()}
        return cls(folds, stored["seconds"])


def _dealt_alike(known: Source, whole: Source, seed: int) -> tuple[Split, Split]:
    """Keep each known row in one fold for both, so that only the later rows make a difference."""
    first = _dealt(known, seed)
    if first.places is not None:  # A tally is dealt in pieces, and every fold has some of each row.
        return first, _dealt(whole, seed)
    dataset = whole.dataset
    is_known = np.isin(whole.selection.all_numbers(dataset), known.selection.all_numbers(dataset))
    folds = np.empty(len(is_known), first.folds.dtype)
    folds[is_known] = first.folds
    folds[~is_known] = np.arange(np.count_nonzero(~is_known)) % first.n_folds
    return first, Split(folds)


def _dealt(source: Source, seed: int) -> Split:
    context, dataset, selection, positives = source
    labels = dataset.label_values
    classes = classes_of(labels, positives)
    return split_rows(context, dataset, selection, labels, classes, _VALIDATION, seed)


def _count(source: Source) -> int:
    return source.selection.count(source.dataset)
