"""Compare a new run with an earlier version, on the rows that this version knew.

Feedback adds rows at the end and forgets the oldest of each label. So of each label's rows in the
new dataset, an earlier version knew all but the last few, and these were its own last ones.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from novikoff.context import Context
from novikoff.datasets import ALL_ROWS, Dataset, Selection, sample_of
from novikoff.errors import counted
from novikoff.evaluations import answers_of
from novikoff.guards.comparing import shortfall_on_known_rows
from novikoff.guards.guard import Guard
from novikoff.guards.trials import Loop, Trials
from novikoff.learning.arrays import Integers
from novikoff.learning.validation.figures import Answers
from novikoff.runs import WITH_ENCODING, Run
from novikoff.validation import HeldOutAnswers, Source, WildRows, held_out_answers

_SAMPLE_ROWS = 50_000
# With fewer rows than this for each feature, a run can learn wrong labels by heart.
_ROWS_PER_FEATURE = 10
# Cross-validating is not worth its time for fewer rows, or for a smaller share of new ones.
_FEWEST_TRIAL_ROWS, _LEAST_NEW_SHARE = 30, 0.02
# Two runs that each hold out a fraction have only its square in common.
_LEAST_HELD_OUT_SHARE = 0.1


class CandidateRun(NamedTuple):
    """A run that has learned feedback, and the job that asks about it."""

    run_id: str
    added_rows: list[int]
    """How many rows of each label it has that the current version lacks."""
    trials: Trials
    check: Callable[[], None]
    """Raises if the job is to stop."""
    loop: Loop
    """The job's loop, whose checkpoints store `trials`."""


class EarlierVersion(NamedTuple):
    name: str
    run_id: str
    later_rows: Integers
    """How many rows of each label have been added since, up to and with the candidate."""


class PairedAnswers(NamedTuple):
    where: str
    """Says which rows these are."""
    before: Answers
    after: Answers


class KnownRows:
    def __init__(self, context: Context, candidate: CandidateRun) -> None:
        self._context, self._candidate = context, candidate
        self._run = context.database.load(Run, candidate.run_id, *WITH_ENCODING)
        self.dataset = context.database.load(Dataset, self._run.dataset_id)
        is_streamed = self._run.params.is_streamed
        self._held = sample_of(context, self.dataset) if is_streamed else self.dataset
        """The rows that are in memory, which the selections are of."""
        self._usable = Selection.usable(context, self._held)
        if self._run.params.validation:
            self._usable = WildRows.of(context, self._held).taken_from(self._usable)

    def shortfall(self, guard: Guard, version: EarlierVersion) -> str | None:
        """Say in what way the new run is worse than this version, if it is."""

        def judged(comparison: PairedAnswers | None) -> str | None:
            if comparison is None:
                return None
            where, before, after = comparison
            return shortfall_on_known_rows(guard, before, after, where, version.name)

        if self._held.sampled:
            numbers = self._held.stored_numbers(self._usable.all_numbers(self._held))
            places = np.flatnonzero(numbers < self.dataset.n_rows - version.later_rows.sum())
            if self._is_validated_elsewhere and (reason := judged(self._held_out(version, []))):
                return reason
            return judged(
                self._as_served(version, self._usable.at(places)) if len(places) else None
            )
        by_label = [
            rows[: max(0, len(rows) - later)]
            for rows, later in zip(
                self._rows_by_label(self.dataset), version.later_rows, strict=True
            )
        ]
        rows = np.sort(np.concatenate(by_label))
        known = self._usable.at(
            np.flatnonzero(np.isin(self._usable.all_numbers(self.dataset), rows))
        )
        if not (count := known.count(self.dataset)):
            return None
        held_out = self._held_out(version, by_label)
        suspicion = judged(held_out)
        if suspicion and self._is_validated_elsewhere:
            return suspicion
        # Held-out scores are the honest figures, but they hold no batch by themselves. The two
        # runs' folds are dealt differently, and a sweep's winner had the luckiest of many scores.
        if reason := judged(self._as_served(version, known)):
            return suspicion or reason
        if not self._can_memorize or count < _FEWEST_TRIAL_ROWS:
            return None
        has_held_out = held_out and len(held_out.after.actual) >= _LEAST_HELD_OUT_SHARE * count
        has_many_new = version.later_rows.sum() >= _LEAST_NEW_SHARE * count
        # Curves are shaped anew in each fold, so scores from folds dealt otherwise differ widely.
        is_unclear = not has_held_out or self._run.params.curves
        if suspicion or (has_many_new and is_unclear):
            trial = self._cross_validated(known)
            return judged(trial) if trial else suspicion
        return None

    def _held_out(self, version: EarlierVersion, by_label: list[Integers]) -> PairedAnswers | None:
        context = self._context
        before, after = (held_out_answers(context, one) for one in (version.run_id, self._run.id))
        if before is None or after is None:
            return None
        if self._is_validated_elsewhere:
            return _in_common(before, after) if before.dataset_id == after.dataset_id else None
        run = context.database.load(Run, version.run_id)
        if before.dataset_id != run.dataset_id or not run.own_encoding:
            return None
        dataset = context.database.load(Dataset, run.dataset_id)
        renumbered = np.full(dataset.n_rows, -1)
        for theirs, ours in zip(self._rows_by_label(dataset), by_label, strict=True):
            renumbered[theirs[len(theirs) - len(ours) :]] = ours
        return _in_common(before._replace(rows=renumbered[before.rows]), after)

    def _as_served(self, version: EarlierVersion, known: Selection) -> PairedAnswers:
        count = known.count(self._held)
        sample = known.at(np.arange(0, count, 1 + count // _SAMPLE_ROWS))
        before, after = (
            answers_of(self._context, run_id, self._held, sample, self._candidate.check)
            for run_id in (version.run_id, self._run.id)
        )
        where = f"On {counted(len(after.actual), 'row')} that the model already knew"
        return PairedAnswers(where, replace(before, grouping=after.grouping), after)

    def _cross_validated(self, known: Selection) -> PairedAnswers | None:
        """Train with and without the later rows, since the runs themselves get every row right."""
        before, after = (
            Source(self._context, self.dataset, rows, self._run.positive_codes)
            for rows in (known, self._usable)
        )
        trials, loop = self._candidate.trials, self._candidate.loop
        answers = trials.answers(before, after, self._run.params, loop)
        return _in_common(*answers) if answers else None

    @property
    def _is_validated_elsewhere(self) -> bool:
        validation = self._run.params.validation
        return bool(validation and validation.dataset_id)

    @cached_property
    def _can_memorize(self) -> bool:
        is_wide = self._run.encoding().width * _ROWS_PER_FEATURE > self.dataset.n_rows
        return is_wide or not self._run.params.rule_kernel.is_linear

    def _rows_by_label(self, dataset: Dataset) -> list[Integers]:
        codes = ALL_ROWS.label_codes(self._context, dataset)
        ends = np.bincount(codes, minlength=len(dataset.labels)).cumsum()
        return np.split(np.argsort(codes, kind="stable"), ends[:-1])


def _in_common(before: HeldOutAnswers, after: HeldOutAnswers) -> PairedAnswers | None:
    """Keep the rows that both have held out, in the groups of the newer."""
    rows = np.intersect1d(before.rows, after.rows)
    if not len(rows):
        return None
    old, new = (np.flatnonzero(np.isin(one.rows, rows)) for one in (before, after))
    groups = after.answers.grouping.groups[np.searchsorted(after.rows, before.rows[old])]
    earlier = before.answers.at(old)
    earlier = replace(earlier, grouping=replace(earlier.grouping, groups=groups))
    where = f"On {counted(len(rows), 'held-out row')} that the model already knew"
    return PairedAnswers(where, earlier, after.answers.at(new))
