"""Fetch what a link leads to, and give it as the linking dataset reads it."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import sqlalchemy as sa

from novikoff.datasets.block import Block, filled
from novikoff.datasets.links import LABELS, Layout, Link, Recoding, feature_key, optional_key
from novikoff.datasets.tables import BlockLink, Dataset, DatasetBlock, OptionalBlock
from novikoff.db import blobs
from novikoff.db.database import Database
from novikoff.errors import NotFoundError
from novikoff.ingest.columns.special import NO_GROUP
from novikoff.ingest.optional import Written
from novikoff.learning.cells import parts_of


def fetch_layout(database: Database, dataset: Dataset) -> Layout:
    if dataset.parent_id is None:  # An upload has just this link, which saves most runs a query.
        return Layout([Link(dataset.id, 0, dataset.block_rows, dataset.n_rows)])
    query = sa.select(BlockLink).filter_by(dataset_id=dataset.id).order_by(BlockLink.place)
    with database.read_once() as session:
        rows = session.scalars(query).all()
    if not rows:
        raise _deleted(dataset)
    unpack = cache(lambda blob: blob and Recoding.unpack(blob))
    return Layout(
        [Link(x.source_id, x.first_block, x.block_rows, x.n_rows, unpack(x.recoding)) for x in rows]
    )


def fetch_blocks(database: Database, dataset: Dataset, link: Link) -> list[bytes]:
    return _contents(database, dataset, link, DatasetBlock)


def read_block(
    dataset: Dataset, link: Link, blob: bytes, start: int, without: Iterable[str]
) -> Block:
    """`start` is the number of its first row."""
    block = Block.unpack(blob, without)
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


def fetch_optional(
    database: Database, dataset: Dataset, name: str, links: Iterable[Link]
) -> Written:
    position = [one["name"] for one in dataset.optional_columns].index(name)
    parts = []
    for link in links:
        contents = _contents(database, dataset, link, OptionalBlock, position=position)
        for part in map(blobs.unpack, contents):
            codes = part["codes"].astype(np.int64)
            if link.recoding:
                codes = link.recoding.apply(optional_key(position), codes)
            parts.append(Written(part.get("values", []), codes))
    joined, categories = Written.joined(parts), dataset.categories_of(name)
    return joined if categories is None else Written([*categories, ""], joined.codes)


def _contents(
    database: Database, dataset: Dataset, link: Link, table: Any, **equal: int
) -> list[bytes]:
    query = (
        sa.select(table.content)
        .filter_by(dataset_id=link.source_id, **equal)
        .where(table.block.between(link.blocks[0], link.blocks[-1]))
        .order_by(table.block)
    )
    with database.read_once() as session:
        contents = list(session.scalars(query.execution_options(has_blobs=True)))
    if len(contents) < len(link.blocks):
        raise _deleted(dataset)
    return contents


def _deleted(dataset: Dataset) -> NotFoundError:
    return NotFoundError(f"Dataset {dataset.id} has been deleted.")
