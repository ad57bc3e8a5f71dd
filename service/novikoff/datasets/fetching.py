"""Fetch what a link leads to, and give it as the linking dataset reads it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numpy as np
import sqlalchemy as sa

from novikoff.context import Context
from novikoff.datasets.block import Block, filled
from novikoff.datasets.disk_cache import DiskCache
from novikoff.datasets.links import LABELS, BlockLayout, Link, Recoding, feature_key, optional_key
from novikoff.datasets.tables import BlockLink, Dataset, DatasetBlock, OptionalBlock
from novikoff.db import blobs
from novikoff.db.database import Database
from novikoff.errors import NotFoundError
from novikoff.ingest.columns.special import NO_GROUP
from novikoff.ingest.optional import Written
from novikoff.learning.cells import parts_of
from novikoff.learning.flat import Flat


def fetch_layout(database: Database, dataset: Dataset) -> BlockLayout:
    if dataset.parent_id is None:  # An upload has just this link, which saves most runs a query.
        return BlockLayout([Link(dataset.id, 0, dataset.block_rows, dataset.n_rows)])
    query = sa.select(BlockLink).filter_by(dataset_id=dataset.id).order_by(BlockLink.place)
    with database.read_once() as session:
        rows = session.scalars(query).all()
    if not rows:
        raise _deleted(dataset)
    unpack = cache(lambda blob: blob and Recoding.unpack(blob))
    return BlockLayout(
        [Link(x.source_id, x.first_block, x.block_rows, x.n_rows, unpack(x.recoding)) for x in rows]
    )


class Fetcher:
    def __init__(self, context: Context) -> None:
        self._database, self._settings = context.database, context.settings
        self._disk = context.instance(DiskCache)

    def blocks(
        self, dataset: Dataset, link: Link, start: int, with_names: bool
    ) -> Iterator[tuple[int, Block]]:
        """Give each with the number of its first row, which for the first is `start`."""
        without = () if with_names else ("lines", "ids", "group_texts")
        # What wants the names, such as a page or a scoring, reads each row just once.
        for content in self._contents(dataset, link, None, is_read_again=not with_names):
            block = _as_linked(dataset, link, Block.from_flat(content, without), start, without)
            yield start, block
            start += len(block.label_codes)

    def optional(self, dataset: Dataset, name: str, links: Iterable[Link]) -> Written:
        position = [one["name"] for one in dataset.optional_columns].index(name)
        parts = []
        for link in links:
            for content in self._contents(dataset, link, position, is_read_again=True):
                codes = content["codes"].astype(np.int64)
                if link.recoding:
                    codes = link.recoding.apply(optional_key(position), codes)
                parts.append(Written(content.get("values", []), codes))
        joined, categories = Written.joined(parts), dataset.categories_of(name)
        return joined if categories is None else Written([*categories, ""], joined.codes)

    def _contents(
        self, dataset: Dataset, link: Link, position: int | None, is_read_again: bool
    ) -> list[Flat]:
        """`position` is that of an optional column, or None for the features."""
        fetch = partial(fetch_blobs, self._database, dataset, link.source_id, position)
        is_large = 8 * dataset.n_cells > self._settings.cache_bytes
        has_disk = self._settings.disk_cache_bytes and not self._database.is_sqlite
        if not (is_read_again and is_large and has_disk):
            return list(map(blobs.unpack, fetch(link.blocks)))
        column = "features" if position is None else position
        names = {number: f"{link.source_id}-{number}-{column}" for number in link.blocks}
        found: dict[int, Flat] = {}
        for number, name in names.items():
            with suppress(blobs.DamagedBlobError):
                found[number] = blobs.unpack(self._disk.get(name) or b"")
        if lacking := [number for number in names if number not in found]:
            for number, blob in zip(lacking, fetch(lacking), strict=True):
                found[number] = blobs.unpack(blob)
                self._disk.put(names[number], blob)
        return [found[number] for number in names]


def _as_linked(
    dataset: Dataset, link: Link, block: Block, start: int, without: Iterable[str]
) -> Block:
    if link.recoding is None:
        return block
    has = {"weights": dataset.has_weights, "groups": dataset.has_groups, "ids": dataset.has_ids}
    per_row = filled(block.per_row(), {name for name in has if has[name]} - set(without))
    per_row["label_codes"] = link.recoding.apply(LABELS, block.label_codes)
    if dataset.has_groups:  # Each source has numbered its lone rows from the same start.
        alone = np.flatnonzero(per_row["groups"] >= NO_GROUP)
        per_row["groups"][alone] = NO_GROUP + start + alone
    numbers = parts_of(block.cells)[0]
    if not isinstance(numbers, np.ndarray):
        numbers.resize((numbers.shape[0], dataset.n_features))
    for column in map(int, dataset.categories):
        if (codes := link.recoding.codes.get(feature_key(column))) is not None:
            stored = np.fmin(numbers[:, column], len(codes)).astype(np.int64)
            numbers[:, column] = np.append(codes, np.nan)[stored]
    return Block(block.cells, **per_row)


def fetch_blobs(
    database: Database,
    dataset: Dataset,
    source_id: str,
    position: int | None,
    numbers: Sequence[int],
) -> list[bytes]:
    table: Any = DatasetBlock if position is None else OptionalBlock
    query = sa.select(table.content).filter_by(dataset_id=source_id).order_by(table.block)
    if position is not None:
        query = query.filter_by(position=position)
    if numbers[-1] - numbers[0] < len(numbers):
        query = query.where(table.block.between(numbers[0], numbers[-1]))
    else:
        query = query.where(table.block.in_(numbers))
    with database.read_once() as session:
        found = list(session.scalars(query.execution_options(has_blobs=True)))
    if len(found) < len(numbers):
        raise _deleted(dataset)
    return found


def _deleted(dataset: Dataset) -> NotFoundError:
    return NotFoundError(f"Dataset {dataset.id} has been deleted.")
