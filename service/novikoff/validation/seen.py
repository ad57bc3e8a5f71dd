"""Count the rows that a run's weights have met, and which therefore flatter a figure."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from novikoff.context import Context
from novikoff.datasets import Block, Dataset, Selection, in_parts, sample_of
from novikoff.learning.arrays import Integers
from novikoff.learning.cells import stacked
from novikoff.learning.encoding import Inputs
from novikoff.learning.validation.grouping import group_rows
from novikoff.learning.validation.identical_rows import fingerprints
from novikoff.runs import (
    WITH_ENCODING,
    Alignment,
    EncodedRows,
    Run,
    TrainedRows,
    copies_of,
    grouping_of,
)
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
        if trained.params.is_streamed:
            is_seen |= _is_in_stream(run, rows, dataset, trained)
        elif dataset.origin == rows.dataset.stored.origin:
            groups = grouping_of(context, dataset, run.params.validation).groups
            own = _at(groups, rows.selection.as_stored(rows.dataset))
            is_seen |= np.isin(own, _at(groups, trained.selection))
        else:
            known = trained.selection.load(context, dataset)
            is_seen |= _is_in_other(run, rows, dataset, _aligned(rows, dataset), known)
    return is_seen


def _at(values: Integers, selection: Selection) -> Integers:
    return values if selection.rows is None else values[selection.rows]


def _is_in_stream(
    run: Run, rows: EncodedRows, dataset: Dataset, streamed: Run
) -> NDArray[np.bool_]:
    """Compare with the run's sample, and with one of its other rows for each that is alike."""
    context, sample = rows.context, sample_of(rows.context, dataset)
    selection = streamed.selection.within(sample)
    trained = TrainedRows(context, sample, selection, streamed.params.validation)
    given, known = _aligned(rows, dataset), [selection.load(context, sample)]
    if dataset.origin == rows.dataset.stored.origin:
        numbers = rows.dataset.stored_numbers(rows.selection.all_numbers(rows.dataset))
        return trained.among(numbers, given)
    marks, own_marks = np.unique(fingerprints(given.cells)), fingerprints(known[0].cells)
    # Those that the sample has are not sought, and nor is any a second time.
    sought = [np.setdiff1d(marks, own_marks), given.groups]

    def alike(start: int, part: Block) -> Block:
        part = part.take(
            np.flatnonzero(trained.among(start + np.arange(len(part.label_codes)), part))
        )
        places = np.zeros(0, np.int64)
        for at, keys in enumerate([fingerprints(part.cells), part.groups]):
            if keys is not None and (wanted := sought[at]) is not None:
                found, firsts, _ = np.intersect1d(keys, wanted, return_indices=True)
                places, sought[at] = np.union1d(places, firsts), np.setdiff1d(wanted, found)
        return part.take(places)

    known += in_parts(context, dataset, alike)
    joined = Block.joined([replace(one, weights=None) for one in known])
    return _is_in_other(run, rows, dataset, given, joined)


def _inputs(rows: EncodedRows, dataset: Dataset) -> Inputs:
    """What the run passes over in these rows is no part of them."""
    inputs = unfitted_encoding(dataset)
    unused = [*inputs.detected.get("drop", ()), *rows.encoding.detected.get("drop", ())]
    return replace(inputs, detected=inputs.detected | {"drop": unused})


def _aligned(rows: EncodedRows, dataset: Dataset) -> Block:
    """Give the rows with the columns of that dataset."""
    given = rows.selection.load(rows.context, rows.dataset.plain)
    aligned = Alignment.of(rows.dataset, _inputs(rows, dataset), rows.labels).apply(given)
    return replace(aligned, weights=given.weights, groups=given.groups)


def _is_in_other(
    run: Run, rows: EncodedRows, dataset: Dataset, given: Block, known: Block
) -> NDArray[np.bool_]:
    """`given` are the rows as aligned with that dataset, and `known` are some of its own."""
    encoding, is_seen = _inputs(rows, dataset), np.zeros(rows.count, bool)
    if known.groups is not None and given.groups is not None:
        is_seen |= np.isin(given.groups, known.groups)
    known = Alignment.of(dataset, encoding, rows.labels).apply(known)
    if np.isin(fingerprints(given.cells), fingerprints(known.cells)).any():
        copies = copies_of(run.params.validation)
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
