"""Count the rows that a run's weights have met, and which therefore flatter a figure."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from novikoff.context import Context
from novikoff.datasets import Dataset, Selection
from novikoff.learning.arrays import Integers
from novikoff.learning.cells import stacked
from novikoff.learning.validation.grouping import group_rows
from novikoff.learning.validation.identical_rows import fingerprints
from novikoff.runs import WITH_ENCODING, Alignment, EncodedRows, Run, copies_of, grouping_of
from novikoff.validation.checks import unfitted_encoding

_MOST_ANCESTORS = 20


def count_seen_rows(run: Run, rows: EncodedRows, is_own_split: bool = False) -> int:
    return int(find_seen_rows(run, rows, is_own_split).sum())


def find_seen_rows(run: Run, rows: EncodedRows, is_own_split: bool = False) -> NDArray[np.bool_]:
    """A row was seen if it, a copy of it, or a row of its group was trained on.

    The run's own split prevents that, but not for the rows of a run that it continues.
    """
    context, is_seen = rows.context, np.zeros(rows.count, bool)
    for trained in _lineage(context, run):
        same_rows = (trained.dataset_id, trained.selection_blob) == (
            run.dataset_id,
            run.selection_blob,
        )
        if is_own_split and same_rows:
            continue
        dataset = context.database.load(Dataset, trained.dataset_id)
        if dataset.origin == rows.dataset.origin:
            groups = grouping_of(context, dataset, run.params.validation).groups
            is_seen |= np.isin(_at(groups, rows.selection), _at(groups, trained.selection))
        else:
            is_seen |= _is_in_other(run, rows, dataset, trained.selection)
    return is_seen


def _at(values: Integers, selection: Selection) -> Integers:
    return values if selection.rows is None else values[selection.rows]


def _is_in_other(
    run: Run, rows: EncodedRows, dataset: Dataset, trained: Selection
) -> NDArray[np.bool_]:
    context, encoding, validation = rows.context, unfitted_encoding(dataset), run.params.validation
    # What the run passes over in these rows is no part of them.
    unused = [*encoding.detected.get("drop", ()), *rows.encoding.detected.get("drop", ())]
    encoding = replace(encoding, detected=encoding.detected | {"drop": unused})
    known, given = trained.load(context, dataset), rows.selection.load(context, rows.dataset.plain)
    is_seen = np.zeros(rows.count, bool)
    if known.groups is not None and given.groups is not None:
        is_seen |= np.isin(given.groups, known.groups)
    known, given = (
        Alignment.of(whose, encoding, rows.labels).apply(block)
        for whose, block in ((dataset, known), (rows.dataset, given))
    )
    if np.isin(fingerprints(given.cells), fingerprints(known.cells)).any():
        copies = copies_of(validation)
        labels = np.append(given.label_codes, known.label_codes)
        both = stacked([given.cells, known.cells])
        groups = group_rows(both, encoding.categories, labels, copies=copies).groups
        is_seen |= np.isin(groups[: rows.count], groups[rows.count :])
    return is_seen


def _lineage(context: Context, run: Run) -> Iterator[Run]:
    """Yield the run and those that it continues, as far as they are still stored."""
    for _ in range(_MOST_ANCESTORS):
        yield run
        with context.database.read() as session:
            parent = session.get(Run, run.params.continue_from or "", options=WITH_ENCODING)
        if parent is None or parent.hidden_since:
            return
        run = parent
