"""Count the held-out rows that a run's weights have met after all."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Block, Dataset
from novikoff.learning.validation.splits import row_digests
from novikoff.runs import WITH_ENCODING, Alignment, EncodedRows, Run
from novikoff.validation.checks import unfitted_encoding

_MOST_ANCESTORS = 20


def seen_rows(run: Run, held_out: EncodedRows) -> int:
    """A row was seen if one just like it, or one of its group, was trained on.

    A split prevents that within a dataset, but not for another one, or for an earlier run's rows.
    """
    context, is_seen = held_out.context, np.zeros(held_out.count, bool)
    for trained in _lineage(context, run):
        is_split = trained.dataset_id == run.dataset_id == held_out.dataset.id
        if is_split and trained.selection_blob == run.selection_blob:
            continue
        dataset = context.database.load(Dataset, trained.dataset_id)
        known = trained.selection.load(context, dataset)
        theirs = _aligned(held_out, dataset, run)
        digests = set(row_digests(known.cells))
        is_seen |= [digest in digests for digest in row_digests(theirs.cells)]
        if known.groups is not None and theirs.groups is not None:
            is_seen |= np.isin(theirs.groups, known.groups)
    return int(is_seen.sum())


def _aligned(rows: EncodedRows, dataset: Dataset, run: Run) -> Block:
    block = rows.selection.load(rows.context, rows.dataset)
    alignment = Alignment.of(rows.dataset, unfitted_encoding(dataset), run.labels)
    return replace(alignment.apply(block), groups=block.groups)


def _lineage(context: Context, run: Run) -> Iterator[Run]:
    """Yield the run and those that it continues, as far as they are still stored."""
    for _ in range(_MOST_ANCESTORS):
        yield run
        with context.database.read() as session:
            parent = session.get(Run, run.params.continue_from or "", options=WITH_ENCODING)
        if parent is None or parent.hidden_since:
            return
        run = parent
