"""A dataset's rows, stored in blocks of consecutive rows."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from operator import attrgetter
from typing import Self

import numpy as np
import sqlalchemy as sa
from cachetools import LRUCache, cachedmethod
from scipy import sparse

from novikoff.context import Context
from novikoff.datasets.tables import Dataset, DatasetBlock
from novikoff.db import blobs
from novikoff.errors import NotFoundError
from novikoff.learning.arrays import Features, Floats, Integers
from novikoff.learning.flat import Flat, narrowed

BLOCK_CELLS = 1 << 17
# Loading rows costs about as much as this many passes over them in memory.
LOADING_PASSES = 50


@dataclass(frozen=True)
class Block:
    cells: Features
    label_codes: Integers
    lines: Integers | None = None
    weights: Floats | None = None
    groups: Integers | None = None
    """Rows of one group have the same code."""

    @property
    def nbytes(self) -> int:
        width = 12 if sparse.issparse(self.cells) else 8
        return int(self.cells.size * width + 2 * self.label_codes.nbytes)

    def take(self, rows: slice | Integers) -> "Block":
        lines = None if self.lines is None else self.lines[rows]
        return Block(self.cells[rows], self.label_codes[rows], lines)

    def pack(self) -> bytes:
        content: Flat = {"label_codes": narrowed(self.label_codes)}
        if self.lines is not None:
            content["lines"] = narrowed(self.lines)
        if isinstance(self.cells, np.ndarray):
            content["cells"] = self.cells
        else:
            content["values"], content["shape"] = self.cells.data, list(map(int, self.cells.shape))
            content["columns"] = narrowed(self.cells.indices)
            content["starts"] = narrowed(self.cells.indptr)
        return blobs.pack(content)

    @classmethod
    def unpack(cls, blob: bytes) -> Self:
        content = blobs.unpack(blob)
        if "cells" in content:
            cells = content["cells"]
        else:
            places = (content[part].astype(np.int32) for part in ("columns", "starts"))
            cells = sparse.csr_array((content["values"], *places), tuple(content["shape"]))
        lines = content["lines"].astype(np.int64) if "lines" in content else None
        return cls(cells, content["label_codes"].astype(np.int64), lines)


def block_rows(cells: Features) -> int:
    """Choose how many rows go in a block."""
    return int(max(1, BLOCK_CELLS * cells.shape[0] // max(cells.size, cells.shape[0])))


class Blocks:
    """Reads rows through a cache that is limited in bytes. Datasets never change."""

    def __init__(self, context: Context) -> None:
        self._database, cache_bytes = context.database, context.settings.cache_bytes
        self._cache: LRUCache[Hashable, Block] = LRUCache(cache_bytes, lambda block: block.nbytes)
        self._lock = threading.Lock()

    @cachedmethod(attrgetter("_cache"), lambda self, key, make: key, attrgetter("_lock"))
    def cached(self, key: Hashable, make: Callable[[], Block]) -> Block:
        return make()

    def block(self, dataset: Dataset, number: int) -> Block:
        return self.cached((dataset.id, number), lambda: self._load(dataset, number))

    def whole(self, dataset: Dataset) -> Block:
        if dataset.n_rows <= dataset.block_rows:
            return self.block(dataset, 0)
        return self.cached(dataset.id, lambda: self._load_whole(dataset))

    def gather(self, dataset: Dataset, rows: Integers) -> Block:
        """Fetch `rows`, which must be in order, touching only the blocks that hold them."""
        numbers, starts = np.unique(rows // dataset.block_rows, return_index=True)
        if not len(rows):
            return self.block(dataset, 0).take(rows)
        return _joined(
            [
                self.block(dataset, int(number)).take(part % dataset.block_rows)
                for number, part in zip(numbers, np.split(rows, starts[1:]), strict=True)
            ]
        )

    def _load(self, dataset: Dataset, number: int) -> Block:
        with self._database.read() as session:
            blob = session.scalar(
                sa.select(DatasetBlock.content).filter_by(dataset_id=dataset.id, block=number)
            )
        if blob is None:
            raise NotFoundError(f"Dataset {dataset.id} has been deleted.")
        return Block.unpack(blob)

    def _load_whole(self, dataset: Dataset) -> Block:
        starts = range(0, dataset.n_rows, dataset.block_rows)
        if dataset.sparse:
            return _joined([self._load(dataset, number) for number in range(len(starts))])
        # Filling in place holds the matrix once, where joining would hold it twice.
        cells = np.empty((dataset.n_rows, dataset.n_features))
        codes = np.empty(dataset.n_rows, np.int64)
        for number, start in enumerate(starts):
            block = self._load(dataset, number)
            rows = slice(start, start + dataset.block_rows)
            cells[rows], codes[rows] = block.cells, block.label_codes
        return Block(cells, codes)


def _joined(blocks: list[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    parts = [block.cells for block in blocks]
    lines = [block.lines for block in blocks if block.lines is not None]
    return Block(
        sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.concatenate(parts),
        np.concatenate([block.label_codes for block in blocks]),
        np.concatenate(lines) if lines else None,
    )
