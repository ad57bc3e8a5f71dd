"""Delete datasets, and free the blocks that no other one needs.

Only visible datasets hold blocks. A revision becomes visible only while those that it borrows from
still are, so a block that has lost its last holder never gets another. A dataset's row and links go
last, so whatever a crash leaves is found again.
"""

from datetime import UTC, datetime

import sqlalchemy as sa
from blinker import Signal

from novikoff.context import Context
from novikoff.datasets.links import Link
from novikoff.datasets.tables import (
    BlockLink,
    Dataset,
    DatasetBlock,
    OptionalBlock,
    OptionalCategories,
)
from novikoff.db import purging
from novikoff.db.database import Database
from novikoff.db.tables import find, now

GIVEN_UP = datetime(2000, 1, 1, tzinfo=UTC)
"""In `hidden_since`, it stops a writer that was only slow."""
_FREED_AT_ONCE = 16

before_delete = Signal()
"""Sent by the deleting session, with `dataset_id`. A receiver refuses by raising."""


def delete_dataset(context: Context, dataset_id: str) -> None:
    with context.database.write() as session:
        dataset = find(session, Dataset, dataset_id, with_for_update=True)
        before_delete.send(session, dataset_id=dataset_id)
        dataset.hidden_since = now()
    _purge(context.database, dataset_id)


def purge_abandoned(context: Context) -> None:
    for dataset_id in purging.abandoned(context.database, Dataset):
        give_up(context.database, dataset_id)


def give_up(database: Database, dataset_id: str) -> None:
    """Remove a dataset, unless it is visible."""
    hidden = sa.update(Dataset).where(Dataset.id == dataset_id, Dataset.hidden_since.is_not(None))
    with database.write() as session:
        is_hidden = session.connection().execute(hidden.values(hidden_since=GIVEN_UP)).rowcount
    if is_hidden:
        _purge(database, dataset_id)


def _purge(database: Database, dataset_id: str) -> None:
    with database.read() as session:
        linked = session.scalars(sa.select(BlockLink.source_id).filter_by(dataset_id=dataset_id))
        sources = {dataset_id, *linked}
        shared = session.scalar(sa.select(Dataset.optional_categories_id).filter_by(id=dataset_id))
    for source_id in sources:
        _free_blocks(database, source_id)
    if shared:
        is_held = sa.exists().where(
            Dataset.optional_categories_id == shared, Dataset.hidden_since.is_(None)
        )
        with database.write() as session:
            session.execute(sa.delete(OptionalCategories).filter_by(id=shared).where(~is_held))
    purging.purge(database, Dataset, dataset_id)


def _free_blocks(database: Database, source_id: str) -> None:
    holding = (
        sa.select(BlockLink.first_block, BlockLink.block_rows, BlockLink.n_rows)
        .filter_by(source_id=source_id)
        .join(Dataset)
        .filter_by(hidden_since=None)
        .distinct()
    )
    with database.read() as session:
        stored = set(session.scalars(sa.select(DatasetBlock.block).filter_by(dataset_id=source_id)))
        spare = sorted(
            stored.difference(*(Link(source_id, *x).blocks for x in session.execute(holding)))
        )
    for at in range(0, len(spare), _FREED_AT_ONCE):
        some = spare[at : at + _FREED_AT_ONCE]
        with database.write() as session:
            # Two deletions may free the same blocks, and would lock them in any order.
            database.take_turns(session, b"blocks")
            for table in (OptionalBlock, DatasetBlock):
                session.execute(
                    sa.delete(table).where(table.dataset_id == source_id, table.block.in_(some))
                )
