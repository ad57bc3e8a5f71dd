"""Add, find and delete datasets."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from datetime import datetime
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from blinker import Signal
from scipy.sparse import issparse
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.datasets.blocks import Block, block_rows
from novikoff.datasets.optional_blocks import most_block_rows, pack_categories, pack_cells
from novikoff.datasets.tables import Dataset, DatasetBlock, OptionalBlock
from novikoff.datasets.uploads import NewTable
from novikoff.db import purging
from novikoff.db.tables import find, new_id, now
from novikoff.ingest.table import Table
from novikoff.learning.cells import parts_of
from novikoff.web import idempotency
from novikoff.web.idempotency import Ticket

BLOCKS_PER_COMMIT = 16

before_delete = Signal()
"""Sent by the deleting session, with `dataset_id`. A receiver refuses by raising."""


class _Packed(NamedTuple):
    features: list[dict[str, object]]
    optional: list[dict[str, object]]


def describe_table(new: NewTable) -> Dataset:
    """Build the dataset's row, without storing it."""
    table, n_rows = new.table, int(new.table.cells.shape[0])
    counts = np.bincount(table.label_codes, minlength=len(table.labels)).tolist()
    return Dataset(
        id=new_id(),
        name=new.name,
        n_rows=n_rows,
        n_features=int(table.cells.shape[1]),
        block_rows=min(block_rows(table.cells), most_block_rows(table.optional, n_rows)),
        sparse=issparse(table.cells),
        feature_names=table.feature_names,
        categories={str(column): values for column, values in table.categories.items()},
        text_columns=sorted(parts_of(table.cells)[1]),
        optional_columns=[one.column for one in table.optional] + table.other_readings,
        optional_categories=pack_categories(table.optional),
        has_weights=table.weights is not None,
        has_groups=table.groups is not None,
        group_names=table.group_names,
        has_ids=table.ids is not None,
        labels=[{"label": x, "count": n} for x, n in zip(table.labels, counts, strict=True)],
        sha256=new.sha256,
        detected=table.detected,
        warnings=table.warnings,
    )


@contextmanager
def publishing(context: Context, dataset: Dataset, table: Table) -> Iterator[Session]:
    """Store the dataset, and yield the transaction that makes it visible.

    SQLite has one writer, so a large dataset goes in a few blocks at a time, while it is hidden.
    """
    whole = Block(
        table.cells, table.label_codes, table.lines, table.weights, table.groups, table.ids
    )
    size = dataset.block_rows
    dataset_id, count = dataset.id, dataset.n_blocks

    def packed(first: int) -> _Packed:
        blocks = _Packed([], [])
        for number in range(first, min(count, first + BLOCKS_PER_COMMIT)):
            rows = slice(number * size, (number + 1) * size)
            key = {"dataset_id": dataset_id, "block": number}
            blocks.features.append(key | {"content": whole.take(rows).pack()})
            blocks.optional.extend(
                key | {"position": position, "content": pack_cells(one.take(rows))}
                for position, one in enumerate(table.optional)
            )
        return blocks

    try:
        blocks = packed(0)
        # A commit mostly waits for the disk, so the next blocks are packed meanwhile. On this
        # thread they reuse the memory that reading the file has freed.
        with ThreadPoolExecutor(1, "store") as thread:
            for first in range(BLOCKS_PER_COMMIT, count, BLOCKS_PER_COMMIT):
                storing = thread.submit(copy_context().run, _store_hidden, context, dataset, blocks)
                blocks = packed(first)
                storing.result()
        with context.database.write() as session:
            _insert(session, dataset, blocks, hidden_since=None)
            yield session
    except Exception:
        if count > BLOCKS_PER_COMMIT:
            _remove_failed_upload(context, dataset_id)
        raise


def _store_hidden(context: Context, dataset: Dataset, blocks: _Packed) -> None:
    with context.database.write() as session:
        _insert(session, dataset, blocks, hidden_since=now())


def _insert(
    session: Session,
    dataset: Dataset,
    blocks: _Packed,
    hidden_since: datetime | None,
) -> None:
    session.add(dataset)
    dataset.hidden_since = hidden_since
    session.flush()
    session.execute(sa.insert(DatasetBlock), blocks.features)
    if blocks.optional:
        session.execute(sa.insert(OptionalBlock), blocks.optional)


def add_dataset(context: Context, new: NewTable, ticket: Ticket | None) -> str:
    dataset = describe_table(new)
    with publishing(context, dataset, new.table) as session:
        idempotency.remember(context, session, ticket, dataset.id)
    return dataset.id


def delete_dataset(context: Context, dataset_id: str) -> None:
    with context.database.write() as session:
        dataset = find(session, Dataset, dataset_id, with_for_update=True)
        before_delete.send(session, dataset_id=dataset_id)
        dataset.hidden_since = now()
    purging.purge(context.database, Dataset, dataset_id)


def purge_abandoned(context: Context) -> None:
    for dataset_id in purging.abandoned(context.database, Dataset):
        purging.purge(context.database, Dataset, dataset_id)


def _remove_failed_upload(context: Context, dataset_id: str) -> None:
    """If the database is why it failed, `purge_abandoned` does this later."""
    with contextlib.suppress(sa.exc.SQLAlchemyError):
        with context.database.read() as session:
            hidden = session.scalar(sa.select(Dataset.hidden_since).filter_by(id=dataset_id))
        if hidden:
            purging.purge(context.database, Dataset, dataset_id)
