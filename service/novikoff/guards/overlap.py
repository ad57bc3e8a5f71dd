"""Find the rows of a guard's dataset that a run was trained on. It cannot be judged by those.

Copies are found by their cells. But in a table of a few categories any new row equals an old one,
so rows are also traced through revisions to the file that they came in.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session, undefer

from novikoff.context import Context
from novikoff.datasets import ALL_ROWS, Dataset, Selection, counterparts
from novikoff.db.tables import find
from novikoff.errors import counted
from novikoff.guards.stretches import Stretches
from novikoff.learning.arrays import Integers
from novikoff.runs import WITH_ENCODING, EncodedRows, Run, lineage
from novikoff.serving import Models, encoding_for, learned_datasets
from novikoff.validation import find_seen_rows

# Honest samples of one source can have a good many records in common.
_MOST_SHARE = 1 / 3
_FEWEST_ROWS = 10
_MOST_DATASETS = 100
_WAY_OUT = (
    "Give the guard rows that no version trains on, or send {} to PUT /v1/models/{name}/guard for "
    "the default one."
)
TOO_FEW_UNSEEN = (
    "Between them, the two runs were trained on all of a label's rows in the guard's dataset, so "
    f"it cannot compare them. {_WAY_OUT}"
)


class Overlap(NamedTuple):
    seen: int
    """The rows that were trained on, themselves or by a copy or their group."""
    is_too_large: bool
    is_learned: NDArray[np.bool_]
    """For each row, whether it is among those, and not just alike by its nature."""

    def warnings(self, run: str) -> list[str]:
        if not self.seen:
            return []
        left_out = counted(int(self.is_learned.sum()), "row")
        return [f"{self._sentence(run)} The guard leaves {left_out} out."]

    def refusal(self, run: str) -> str:
        return f"{self._sentence(run)} {_WAY_OUT}"

    def _sentence(self, run: str) -> str:
        return (
            f"{run} was trained on {self.seen:,} of the {counted(len(self.is_learned), 'row')} in "
            "the guard's dataset, or on their copies or groups."
        )


def overlap_of(context: Context, run_id: str, dataset_id: str, may_be_seen: bool = True) -> Overlap:
    """An evaluation may have shown that no row is seen, which spares the search for copies."""
    with context.database.read() as session:
        run, dataset = find(session, Run, run_id), find(session, Dataset, dataset_id)
        origins = _Origins(session)
        own = origins.of(dataset_id).at(np.arange(dataset.n_rows))
        is_traced = origins.trained_on(run).holds(own)
    is_seen = is_traced | _seen(context, run_id, dataset) if may_be_seen else is_traced
    seen, most = int(is_seen.sum()), _MOST_SHARE * dataset.n_rows
    if seen <= most or is_traced.sum() > most:
        return Overlap(seen, seen > most, is_seen)
    # New rows of the same sites or customers count as seen, and yet they make a fair guard. So do
    # new rows of a label that hardly varies. Real copies are of every label.
    labels = ALL_ROWS.label_codes(context, dataset)
    counts = np.bincount(labels)
    is_often_seen = np.bincount(labels, is_seen) > _MOST_SHARE * counts
    if not dataset.has_groups and is_often_seen[_telling_labels(counts)].all():
        return Overlap(seen, True, is_seen)
    return Overlap(seen, False, is_traced | (is_seen & ~is_often_seen[labels]))


def unseen_rows(context: Context, dataset: Dataset, old: Overlap, new: Overlap) -> Selection | None:
    """Give the rows that neither run has learned, or None if those lack a label."""
    is_learned, usable = old.is_learned | new.is_learned, Selection.usable(context, dataset)
    if not is_learned.any():
        return ALL_ROWS
    unseen = usable.at(np.flatnonzero(~is_learned[usable.all_numbers(dataset)]))
    counts, left = (np.array(one.label_counts(context, dataset)) for one in (usable, unseen))
    return unseen if left[_telling_labels(counts)].all() else None


def _telling_labels(counts: Integers) -> Integers:
    return np.flatnonzero(counts >= min(_FEWEST_ROWS, counts.max()))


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
