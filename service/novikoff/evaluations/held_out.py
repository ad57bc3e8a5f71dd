"""Compare groups of a run's own rows, by the answers that they got while they were held out."""

from typing import Any

import numpy as np
import sqlalchemy as sa

from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset, Selection, sample_of
from novikoff.evaluations.measuring import Counts, Measurement
from novikoff.evaluations.schemas import LISTED_ROWS, Figures
from novikoff.learning.validation.estimates import CostFigures, Estimator
from novikoff.learning.validation.figures import Answers, Quality
from novikoff.learning.validation.judging import STRETCHES
from novikoff.learning.validation.reliability import Reliability
from novikoff.runs import Run
from novikoff.validation import Circumstances, count_seen_rows, held_out_answers

_AS_VALIDATED = (*Quality.__annotations__, *Reliability.__annotations__)
_ROLES = ("label_column", "weight_column", "group_column")


def has_held_out_answers(context: Context, run_id: str, dataset: Dataset) -> bool:
    """They also serve the run's file if it was uploaded again, to keep a column more."""
    query = sa.select(Run.dataset_id).filter_by(id=run_id, validation_dataset_id=None)
    with context.database.read_once() as session:
        own_id = session.scalar(query.where(Run.held_out_scores_blob.is_not(None)))
    if own_id is None or own_id == dataset.id:
        return own_id is not None
    own = context.database.load(Dataset, own_id)
    return (
        (own.origin, own.labels) == (dataset.origin, dataset.labels)
        and all(own.detected.get(role) == dataset.detected.get(role) for role in _ROLES)
        and context.instance(Blocks).can_hold(dataset)
    )


class HeldOutMeasurement(Measurement):
    """It scores no row. Its figures for all rows are those of the run's validation."""

    def __init__(self, context: Context, run_id: str, dataset: Dataset, by: str) -> None:
        super().__init__(context, run_id, dataset, by=by)
        assert self._run.validation is not None
        self.n_rows = self._run.validation["n_rows"]

    def add_batch(self, counts: Counts) -> None:
        counts.n_rows = self.n_rows

    def figures(self, counts: Counts) -> Figures:
        context, run, dataset = self._rows.context, self._run, self._rows.dataset.plain
        held_out = held_out_answers(context, run.id)
        assert held_out is not None
        assert held_out.answers.scored is not None
        _, numbers, answers = held_out
        if run.params.is_streamed and dataset.id == run.dataset_id:
            dataset = sample_of(context, dataset)
        distinct, of_piece = np.unique(numbers, return_inverse=True)
        rows = self._rows.alike(dataset, Selection(distinct).within(dataset))
        has_label = answers.actual == np.array(answers.classes.positives)[:, None]
        losses = self.start()
        self._add_losses(losses, held_out.answers.scored, has_label, answers.grouping.weights)
        wrong = np.unique(numbers[~answers.is_right])[:LISTED_ROWS]
        places = rows.selection.all_numbers(dataset)[of_piece]
        figures: Figures = {
            **self._as_validated(),
            **self._losses(losses),
            **self._wrong_rows(wrong.tolist()),
            **self._doubts(count_seen_rows(run, rows, is_own_split=True), rows),  # type: ignore[typeddict-item]
            "is_held_out": True,
            "groups": self._groups(self._estimator(answers), dataset, places),
        }
        return figures

    def _as_validated(self) -> Any:
        validated: Any = self._run.validation
        figures = {name: validated[name] for name in _AS_VALIDATED if name in validated}
        if self._run.params.error_costs:
            threshold = validated["threshold"]
            figures["threshold"] = {name: threshold[name] for name in CostFigures.__annotations__}
        return figures

    def _estimator(self, answers: Answers) -> Estimator:
        """In order of time, its intervals reach those of the last fold or stretch."""
        validation, count = self._run.params.validation, len(answers.actual)
        assert validation is not None
        is_latest = np.arange(count) >= count - count // (validation.folds or STRETCHES)
        worth = Circumstances(n_folds=validation.folds or 0).row_worth
        return Estimator(
            answers, worth, is_latest=is_latest if validation.split == "last" else None
        )
