"""Find how much of a guard's dataset a run was trained on. It cannot be judged by such rows.

Copies are found by their cells. But in a table of a few categories any new row equals an old one,
so rows are also traced through revisions to the file that they came in.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session, undefer

from novikoff.context import Context
from novikoff.datasets import ALL_ROWS, Dataset, counterparts
from novikoff.db.tables import find
from novikoff.errors import counted
from novikoff.guards.stretches import Stretches
from novikoff.runs import WITH_ENCODING, EncodedRows, Run, lineage
from novikoff.serving import Models, encoding_for, learned_datasets
from novikoff.validation import find_seen_rows

# Honest samples of one source can have a good many records in common.
_MOST_SHARE = 1 / 3
_FEWEST_ROWS = 10
_MOST_DATASETS = 100


class Overlap(NamedTuple):
    seen: int
    """The rows that were trained on, themselves or by a copy or their group."""
    is_too_large: bool
    n_rows: int

    def warnings(self, run: str) -> list[str]:
        return [self._sentence(run)] if self.seen else []

    def refusal(self, run: str) -> str:
        return (
            f"{self._sentence(run)} Give the guard rows that no version trains on, or send {{}} to "
            "PUT /v1/models/{name}/guard for the default one."
        )

    def _sentence(self, run: str) -> str:
        return (
            f"{run} was trained on {self.seen:,} of the {counted(self.n_rows, 'row')} in the "
            "guard's dataset, or on their copies or groups, which flatters it."
        )


def overlap_of(context: Context, run_id: str, dataset_id: str, seen_rows: int) -> Overlap:
    """`seen_rows` is what an evaluation has found, or `count_seen`."""
    with context.database.read() as session:
        run, dataset = find(session, Run, run_id), find(session, Dataset, dataset_id)
        origins = _Origins(session)
        own = origins.of(dataset_id).at(np.arange(dataset.n_rows))
        traced = int(origins.trained_on(run).holds(own).sum())
    seen = max(traced, seen_rows)
    # New rows of the same sites or customers count as seen, and yet they make a fair guard.
    most = _MOST_SHARE * dataset.n_rows
    is_too_large = traced > most or (
        seen > most and not dataset.has_groups and _is_seen_in_each_label(context, run_id, dataset)
    )
    return Overlap(seen, is_too_large, dataset.n_rows)


def _is_seen_in_each_label(context: Context, run_id: str, dataset: Dataset) -> bool:
    """New rows of a label that hardly varies pass for copies. Real copies are of every label."""
    labels = ALL_ROWS.label_codes(context, dataset)
    counts, seen = np.bincount(labels), np.bincount(labels, _seen(context, run_id, dataset))
    return bool((seen > _MOST_SHARE * counts)[counts >= min(_FEWEST_ROWS, counts.max())].all())


def count_seen(context: Context, run_id: str, dataset_id: str) -> int:
    """Count within a job, as an evaluation does."""
    return int(_seen(context, run_id, context.database.load(Dataset, dataset_id)).sum())


def _seen(context: Context, run_id: str, dataset: Dataset) -> NDArray[np.bool_]:
    model = context.instance(Models).get(run_id)
    codes = counterparts(model.labels, dataset.label_values)
    new = [label for label, code in zip(dataset.label_values, codes, strict=True) if code is None]
    encoding = encoding_for(model, dataset)
    rows = EncodedRows(context, dataset, ALL_ROWS, encoding, [*model.labels, *new])
    return find_seen_rows(context.database.load(Run, run_id, *WITH_ENCODING), rows)


class _Origins:
    """Gives each row a number, which it keeps in every revision and every upload of its file."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._files: dict[object, int] = {}
        self._found: dict[str, Stretches] = {}
        self._n_traced = 0

    def trained_on(self, run: Run) -> Stretches:
        runs = lineage(self._session, run)
        parts = []
        for one in runs:
            rows, origins = one.selection.rows, self.of(one.dataset_id)
            if rows is not None and not one.params.is_streamed:
                origins = Stretches(origins.at(rows), np.ones_like(rows))
            parts.append(origins)
        parts += map(self.of, self._before_feedback(runs[0].dataset_id))
        of_deleted_runs = {*(learned_datasets(self._session, run) or ())}
        parts += map(self.of, of_deleted_runs - {one.dataset_id for one in runs})
        return Stretches.joined(parts)

    def _before_feedback(self, dataset_id: str) -> Iterator[str]:
        """Feedback makes a dataset of all its parent's rows and more, until the window is full."""
        for _ in range(_MOST_DATASETS):
            dataset = self._session.get(Dataset, dataset_id)
            if not (dataset and dataset.parent_id) or dataset.changes:
                return
            if dataset.n_rows >= dataset.detected.get("feedback_window", 0):
                return
            yield (dataset_id := dataset.parent_id)

    def of(self, dataset_id: str, n_rows: int = 0) -> Stretches:
        """`n_rows` serves for a dataset that has been deleted."""
        if dataset_id not in self._found:
            self._found[dataset_id] = self._trace(dataset_id, n_rows)
        return self._found[dataset_id]

    def _trace(self, dataset_id: str, n_rows: int) -> Stretches:
        dataset = self._session.get(Dataset, dataset_id, options=[undefer(Dataset.changes)])
        self._n_traced += 1
        if dataset is None:
            return self._of_file(dataset_id, n_rows)
        if not (dataset.parent_id and dataset.changes) or self._n_traced > _MOST_DATASETS:
            return self._of_file(dataset.origin, dataset.n_rows)
        dropped, added = dataset.changes["drop_rows"], dataset.changes["appended_rows"]
        parts = [self.of(dataset.parent_id, dataset.n_rows + len(dropped) - added).without(dropped)]
        if other_id := dataset.changes["append"]:
            parts.append(self.of(other_id, added))
        parts += (
            self.of(x["dataset_id"], x["n_rows"]) for x in dataset.changes.get("appended", ())
        )
        return Stretches.joined(parts)

    def _of_file(self, file: object, n_rows: int) -> Stretches:
        return Stretches.counting(self._files.setdefault(file, len(self._files)) << 40, n_rows)
