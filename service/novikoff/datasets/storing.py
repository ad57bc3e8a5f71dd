"""Store a new dataset: the blocks that are its own, and its links to those and to others."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np
import sqlalchemy as sa
from scipy.sparse import issparse
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.datasets.block import Block, block_rows, pack_optional
from novikoff.datasets.deleting import GIVEN_UP, give_up
from novikoff.datasets.id_samples import pack_id_sample
from novikoff.datasets.links import Link, Recoding
from novikoff.datasets.tables import (
    BlockLink,
    Dataset,
    DatasetBlock,
    OptionalBlock,
    OptionalCategories,
)
from novikoff.datasets.uploads import NewTable
from novikoff.db import blobs
from novikoff.db.tables import find, new_id, now
from novikoff.errors import ConflictError
from novikoff.ingest.table import Table
from novikoff.learning.cells import parts_of
from novikoff.web import idempotency
from novikoff.web.idempotency import Ticket

BLOCKS_PER_COMMIT = 16


@dataclass
class _Packed:
    features: list[dict[str, object]] = field(default_factory=list)
    optional: list[dict[str, object]] = field(default_factory=list)


def describe_table(new: NewTable) -> Dataset:
    """Build the dataset's row, without storing it."""
    table, dataset_id = new.table, new_id()
    counts = np.bincount(table.label_codes, minlength=len(table.labels)).tolist()
    categories = {
        one.column["name"]: blobs.pack({"values": one.cells.values[:-1]}, compress=True)
        for one in table.optional
        if one.column["kind"] == "category"
    }
    return Dataset(
        id=dataset_id,
        name=new.name,
        n_rows=len(table.label_codes),
        n_features=int(table.cells.shape[1]),
        n_cells=int(table.cells.size),
        block_rows=block_rows(table),
        sparse=issparse(table.cells),
        feature_names=table.feature_names,
        categories={str(column): values for column, values in table.categories.items()},
        text_columns=sorted(parts_of(table.cells)[1]),
        optional_columns=[one.column for one in table.optional] + table.other_readings,
        optional_categories=blobs.pack(categories) if categories else None,
        optional_categories_id=dataset_id if categories else None,
        has_weights=table.weights is not None,
        has_groups=table.groups is not None,
        group_names=table.group_names,
        has_ids=table.ids is not None,
        id_sample=pack_id_sample(table.ids) if table.groups is None else None,
        labels=[{"label": x, "count": n} for x, n in zip(table.labels, counts, strict=True)],
        sha256=new.sha256,
        detected=table.detected,
        warnings=table.warnings,
    )


def add_dataset(context: Context, new: NewTable, ticket: Ticket | None) -> str:
    dataset = describe_table(new)
    with publishing(context, dataset, new.table) as session:
        idempotency.remember(context, session, ticket, dataset.id)
    return dataset.id


@contextmanager
def publishing(
    context: Context,
    dataset: Dataset,
    rows: Table | Iterable[Table | Link],
    lenders: Sequence[str] = (),
) -> Iterator[Session]:
    """Store the dataset, and yield the transaction that makes it visible.

    `rows` are all of them, or pieces that may be links to the blocks of the datasets in `lenders`.
    SQLite has one writer, so many blocks go in a few at a time, while the dataset is hidden.
    """
    dataset_id, writer = dataset.id, _Writer(context, dataset)
    try:
        with writer:
            if isinstance(rows, Table):
                links = [writer.add(rows, dataset.block_rows)]
            else:
                links = list(map(writer.link_to, rows))
        with context.database.write() as session:
            # The shared locks keep them, and so their blocks, until these links count.
            for lender in sorted(set(lenders)):
                find(session, Dataset, lender, with_for_update={"read": True})
            _insert(session, dataset, writer.packed, hidden_since=None)
            _insert_links(session, dataset, links)
            yield session
    except Exception:
        if writer.has_committed:
            # If the database is why it failed, `purge_abandoned` does this later.
            with contextlib.suppress(sa.exc.SQLAlchemyError):
                give_up(context.database, dataset_id)
        raise


class _Writer:
    """A commit mostly waits for the disk, so the next blocks are packed meanwhile.

    On the caller's thread they reuse the memory that reading a file has freed.
    """

    def __init__(self, context: Context, dataset: Dataset) -> None:
        self.packed = _Packed()
        """The last blocks, which are left for the transaction that shows the dataset."""
        self.has_committed = False
        self._context, self._dataset, self._id, self._count = context, dataset, dataset.id, 0
        self._thread = ThreadPoolExecutor(1, "store")
        self._storing: Future[None] | None = None

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()
        self._wait()

    def link_to(self, piece: Table | Link) -> Link:
        if isinstance(piece, Link):
            return piece
        return replace(self.add(piece, block_rows(piece)), recoding=_AS_STORED)

    def add(self, table: Table, size: int) -> Link:
        whole, link = Block.of(table), Link(self._id, self._count, size, len(table.label_codes))
        for start in range(0, link.n_rows, size):
            if len(self.packed.features) == BLOCKS_PER_COMMIT:
                self._wait()
                self._storing = self._thread.submit(copy_context().run, self._store, self.packed)
                self.packed, self.has_committed = _Packed(), True
            rows, key = slice(start, start + size), {"dataset_id": self._id, "block": self._count}
            self.packed.features.append(key | {"content": whole.take(rows).pack()})
            self.packed.optional.extend(
                key | {"position": position, "content": pack_optional(one.take(rows))}
                for position, one in enumerate(table.optional)
            )
            self._count += 1
        return link

    def _wait(self) -> None:
        if self._storing:
            self._storing.result()

    def _store(self, blocks: _Packed) -> None:
        with self._context.database.write() as session:
            _insert(session, self._dataset, blocks, hidden_since=now())


_AS_STORED = Recoding({})


def _insert(
    session: Session, dataset: Dataset, blocks: _Packed, hidden_since: datetime | None
) -> None:
    if sa.inspect(dataset).has_identity:
        mark = sa.select(Dataset.hidden_since).filter_by(id=dataset.id).with_for_update()
        if session.scalar(mark) in (None, GIVEN_UP):
            raise ConflictError("Storing the dataset stalled, and was given up. Send it again.")
    session.add(dataset)
    dataset.hidden_since = hidden_since
    session.flush()
    for table, rows in ((DatasetBlock, blocks.features), (OptionalBlock, blocks.optional)):
        if rows:
            session.execute(sa.insert(table), rows)


def _insert_links(session: Session, dataset: Dataset, links: list[Link]) -> None:
    rows = [
        vars(link)
        | {"dataset_id": dataset.id, "place": place}
        | {"recoding": link.recoding and link.recoding.blob}
        for place, link in enumerate(links)
    ]
    session.execute(sa.insert(BlockLink), rows)
    if dataset.optional_categories and dataset.optional_categories_id == dataset.id:
        session.add(OptionalCategories(id=dataset.id, content=dataset.optional_categories))
