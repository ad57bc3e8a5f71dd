"""A dataset's rows, stored in blocks of consecutive rows."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, Protocol, Self, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np
import sqlalchemy as sa
from cachetools import LRUCache, cachedmethod
from scipy import sparse

from novikoff.context import Context
from novikoff.datasets import optional_blocks, views
from novikoff.datasets.tables import Dataset, DatasetBlock
from novikoff.db import blobs
from novikoff.errors import NotFoundError
from novikoff.ingest.optional import UsedColumn, Written
from novikoff.learning.arrays import Features, Floats, Integers
from novikoff.learning.cells import Cells, TextCells, Texts, parts_of, stacked, with_texts
from novikoff.learning.flat import Flat, narrowed
from novikoff.phases import phase

BLOCK_CELLS = 1 << 17
# Loading rows costs about as much as this many passes over them in memory.
LOADING_PASSES = 50
_ID_BYTES = 80
# Each takes a connection to the database.
_LOADING_THREADS = 2
# What a row may have beside its cells, each with its type in memory.
_PER_ROW = {
    "label_codes": np.int64,
    "lines": np.int64,
    "weights": np.float64,
    "groups": np.int64,
    "ids": object,
}


class _Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


Kept = TypeVar("Kept", bound=_Sized)


@dataclass(frozen=True)
class Block:
    cells: Cells
    label_codes: Integers
    lines: Integers | None = None
    weights: Floats | None = None
    groups: Integers | None = None
    """Rows of one group have the same code."""
    ids: Texts | None = None

    @property
    def features(self) -> Features:
        """The cells of rows that have been encoded, or never had text."""
        assert not isinstance(self.cells, TextCells)
        return self.cells

    @property
    def nbytes(self) -> int:
        width = 12 if sparse.issparse(self.cells) else 8
        per_row = 16 if self.ids is None else 16 + _ID_BYTES
        return int(self.cells.size * width + per_row * len(self.label_codes))

    def take(self, rows: slice | Integers) -> "Block":
        return Block(self.cells[rows], **{name: one[rows] for name, one in self.per_row().items()})

    def per_row(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in _PER_ROW if vars(self)[name] is not None}

    def pack(self) -> bytes:
        content: Flat = {
            name: narrowed(values) if values.dtype.kind == "i" else values
            for name, values in self.per_row().items()
        }
        if self.ids is not None:
            content["ids"] = self.ids.tolist()
        cells, texts = parts_of(self.cells)
        if isinstance(cells, np.ndarray):
            content["cells"] = cells
        else:
            content["values"], content["shape"] = cells.data, list(map(int, cells.shape))
            content["columns"], content["starts"] = narrowed(cells.indices), narrowed(cells.indptr)
        if texts:
            content["texts"] = {column: values.tolist() for column, values in texts.items()}
        return blobs.pack(content)

    @classmethod
    def unpack(cls, blob: bytes) -> Self:
        content = blobs.unpack(blob)
        if "cells" in content:
            cells = content["cells"]
        else:
            places = (content[part].astype(np.int32) for part in ("columns", "starts"))
            cells = sparse.csr_array((content["values"], *places), tuple(content["shape"]))
        texts = {at: np.array(values, object) for at, values in content.get("texts", {}).items()}
        more = {name: np.array(content[name], t) for name, t in _PER_ROW.items() if name in content}
        return cls(with_texts(cells, texts), **more)


def block_rows(cells: Cells) -> int:
    """Choose how many rows go in a block."""
    return int(max(1, BLOCK_CELLS * cells.shape[0] // max(cells.size, cells.shape[0])))


class Blocks:
    """Reads rows through a cache that is limited in bytes. Datasets never change."""

    def __init__(self, context: Context) -> None:
        self._database, cache_bytes = context.database, context.settings.cache_bytes
        self._cache: LRUCache[Hashable, _Sized] = LRUCache(cache_bytes, lambda kept: kept.nbytes)
        # Threads that want the same thing, as the folds of a run do, wait for the first to make it.
        self._made = threading.Condition()
        # So that a dataset too large for the cache is not loaded again while something holds it.
        self._in_use: WeakValueDictionary[str, Block] = WeakValueDictionary()

    def cached(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """Keep rows, or what has been worked out from them."""
        return cast(Kept, self._cached(key, make))

    @cachedmethod(attrgetter("_cache"), lambda self, key, make: key, condition=attrgetter("_made"))
    def _cached(self, key: Hashable, make: Callable[[], _Sized]) -> _Sized:
        return make()

    def block(self, dataset: Dataset, number: int) -> Block:
        def load() -> Block:
            if dataset is dataset.plain:
                return self._load(dataset, number)
            return self._viewed(
                dataset, self.block(dataset.plain, number), range(number, number + 1)
            )

        return self.cached((dataset.cache_key, number), load)

    def whole(self, dataset: Dataset) -> Block:
        if dataset.n_rows <= dataset.block_rows:
            return self.block(dataset, 0)
        key = dataset.cache_key
        whole = self._in_use[key] = self.cached(
            key, lambda: self._in_use.get(key) or self._load_whole(dataset)
        )
        return whole

    def span(self, dataset: Dataset, start: int, stop: int) -> Block:
        """Load the rows from `start` up to `stop`, without lines and ids, past the cache."""
        plain, size, stop = dataset.plain, dataset.block_rows, min(stop, dataset.n_rows)
        blocks = range(start // size, -(-stop // size))
        rows = _joined([replace(self._load(plain, n), lines=None, ids=None) for n in blocks])
        if dataset is not plain:
            rows = self._viewed(dataset, rows, blocks)
        return rows.take(slice(start - blocks.start * size, stop - blocks.start * size))

    def optional(self, dataset: Dataset, name: str, blocks: range | None = None) -> Written:
        """Fetch a column that is no feature, as it was written. One that it lacks is missing."""
        plain, size = dataset.plain, dataset.block_rows
        blocks = blocks or range(dataset.n_blocks)
        if any(one["name"] == name for one in plain.optional_columns):
            return optional_blocks.load_cells(self._database, plain, name, blocks)
        if plain.has_ids and plain.detected.get("id_column") == name:
            ids = (self.block(plain, number).ids for number in blocks)
            return Written.of(np.concatenate([one for one in ids if one is not None]))
        return Written.missing(min(blocks.stop * size, plain.n_rows) - blocks.start * size)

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

    def scan(self, dataset: Dataset, rows: Integers) -> Iterator[tuple[Integers, Block]]:
        """Fetch `rows`, which must be in order, a block at a time."""
        starts = np.flatnonzero(np.diff(rows // dataset.block_rows)) + 1
        for part in np.split(rows, starts) if len(rows) else ():
            yield part, self.gather(dataset, part)

    @phase("load")
    def _load(self, dataset: Dataset, number: int) -> Block:
        with self._database.read() as session:
            blob = session.scalar(
                sa.select(DatasetBlock.content).filter_by(dataset_id=dataset.id, block=number)
            )
        if blob is None:
            raise NotFoundError(f"Dataset {dataset.id} has been deleted.")
        return Block.unpack(blob)

    @phase("load")
    def _viewed(self, view: Dataset, plain: Block, blocks: range) -> Block:
        def read(used: UsedColumn) -> Floats | Texts:
            if used["column"] < view.plain.n_features:
                written = views.feature_as_written(view, used, plain.cells)
            else:
                written = self.optional(view, used["name"], blocks)
            return views.column_cells(view, used, written)

        def read_once(used: UsedColumn) -> Floats | Texts:
            """Dates are slow to read, and a sweep has them in several views."""
            if used["kind"] != "date":
                return read(used)
            key = view.id, used["name"], used["date_style"], blocks
            return self.cached(key, lambda: read(used))

        return replace(plain, cells=views.view_cells(view, plain.cells, read_once))

    @phase("load")
    def _load_whole(self, dataset: Dataset) -> Block:
        if dataset is not dataset.plain:
            return self._viewed(dataset, self.whole(dataset.plain), range(dataset.n_blocks))
        starts = range(0, dataset.n_rows, dataset.block_rows)
        if dataset.sparse or dataset.text_columns:
            return _joined([self._load(dataset, number) for number in range(len(starts))])
        # Filling in place holds the matrix once, where joining would hold it twice.
        cells = np.empty((dataset.n_rows, dataset.n_features))

        def fill(number: int, start: int) -> dict[str, Any]:
            block = self._load(dataset, number)
            cells[start : start + dataset.block_rows] = block.features
            return replace(block, lines=None, ids=None).per_row()

        with ThreadPoolExecutor(_LOADING_THREADS, "loading") as threads:
            return Block(cells, **_concatenated(threads.map(fill, range(len(starts)), starts)))


def _joined(blocks: list[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    rest = _concatenated(block.per_row() for block in blocks)
    return Block(stacked(block.cells for block in blocks), **rest)


def _concatenated(parts: Iterable[dict[Any, Any]]) -> dict[Any, Any]:
    first, *others = parts
    return {key: np.concatenate([first[key], *(one[key] for one in others)]) for key in first}
