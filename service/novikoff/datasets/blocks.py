"""Read a dataset's rows, which are stored in blocks."""

import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from operator import attrgetter
from typing import Any, Protocol, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache, cachedmethod

from novikoff.context import Context
from novikoff.datasets import fetching, views
from novikoff.datasets.block import Block, concatenated
from novikoff.datasets.links import BlockLayout
from novikoff.datasets.tables import Dataset, Sampled
from novikoff.errors import InvalidError
from novikoff.ingest.optional import UsedColumn, Written
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Texts
from novikoff.learning.interrupting import check_in
from novikoff.phases import phase

# Loading rows costs about as much as this many passes over them in memory.
LOADING_PASSES = 50
# Each takes a connection to the database.
_LOADING_THREADS = 2
_BLOCKS_PER_QUERY = 4
_ROWS_AT_ONCE = 200_000


class _Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


Kept = TypeVar("Kept", bound=_Sized)


class Blocks:
    """Reads rows through a cache that is limited in bytes. Datasets never change."""

    def __init__(self, context: Context) -> None:
        self._database, cache_bytes = context.database, context.settings.cache_bytes
        self._fetcher, self._most_cells = fetching.Fetcher(context), context.limits.cells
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

    def layout(self, dataset: Dataset) -> BlockLayout:
        key = dataset.id, "layout"
        return self.cached(key, lambda: fetching.fetch_layout(self._database, dataset))

    def can_hold(self, dataset: Dataset) -> bool:
        """Say whether `whole` will load it. An upload was within the limit when it came."""
        return dataset.parent_id is None or dataset.n_cells <= self._most_cells

    def check_can_hold(self, dataset: Dataset, what: str, instead: str = "") -> None:
        """Refuse `what` needs all rows in memory, and say what would work `instead`."""
        if not self.can_hold(dataset):
            fewer = f"{instead} Or use fewer rows" if instead else "Use fewer rows"
            raise InvalidError(
                f"{what} needs all rows in memory, but the dataset has {dataset.n_cells:,} cells "
                f"and the limit is {self._most_cells:,}. {fewer}, or raise NOVIKOFF_MAX_CELLS.",
                limit=self._most_cells,
            )

    def whole(self, dataset: Dataset) -> Block:
        self.check_can_hold(dataset, "This")
        if dataset.sampled and dataset is dataset.plain:
            return dataset.sampled.rows
        if not dataset.sampled and len(self.layout(dataset).blocks) == 1:
            return self._block(dataset, 0)

        def load() -> Block:
            if dataset is dataset.plain:
                return self.span(dataset, 0, dataset.n_rows)
            return self._viewed(dataset, self.whole(dataset.plain), 0, keeps_dates=True)

        key = dataset.cache_key
        whole = self._in_use[key] = self.cached(key, lambda: self._in_use.get(key) or load())
        return whole

    def span(self, dataset: Dataset, start: int, stop: int, with_names: bool = False) -> Block:
        """Load the rows from `start` up to `stop`, past the cache.

        Names are lines, ids and the groups' texts.
        """
        layout, stop = self.layout(dataset), min(stop, dataset.n_rows)
        blocks = layout.holding(start, stop)
        first, end = layout.rows_of(blocks)
        rows = self._load(dataset.plain, layout, blocks, with_names)
        if (first, end) != (start, stop):
            rows = rows.take(slice(start - first, stop - first))
        return rows if dataset is dataset.plain else self._viewed(dataset, rows, start)

    def optional(
        self, dataset: Dataset, name: str, start: int = 0, stop: int | None = None
    ) -> Written:
        """Fetch a column that is no feature, as it was written. One that it lacks is missing."""
        if dataset.sampled:
            return self._optional_of_sample(dataset.sampled, name).take(slice(start, stop))
        plain, layout = dataset.plain, self.layout(dataset)
        stop = plain.n_rows if stop is None else min(stop, plain.n_rows)
        blocks = layout.holding(start, stop)
        if any(one["name"] == name for one in plain.optional_columns):
            written = self._fetcher.optional(plain, name, layout.links_to(blocks))
        elif plain.has_ids and plain.detected.get("id_column") == name:
            ids = (self._block(plain, number).ids for number in blocks)
            written = Written.of(np.concatenate([one for one in ids if one is not None]))
        else:
            return Written.missing(stop - start)
        first = layout.rows_of(blocks)[0]
        return written.take(slice(start - first, stop - first))

    def gather(self, dataset: Dataset, rows: Integers) -> Block:
        """Fetch `rows`, which must be in order, touching only the blocks that hold them."""
        parts = [block for _, block in self.scan(dataset, rows)]
        return Block.joined(parts) if parts else self._block(dataset, 0).take(rows)

    def scan(self, dataset: Dataset, rows: Integers) -> Iterator[tuple[Integers, Block]]:
        """Fetch `rows`, which must be in order, a block at a time."""
        if dataset.sampled:
            yield rows, self.whole(dataset).take(rows)
            return
        layout = self.layout(dataset)
        edges = rows.searchsorted(layout.starts)
        for number in np.flatnonzero(np.diff(edges)).tolist():
            part = rows[edges[number] : edges[number + 1]]
            yield part, self._block(dataset, number).take(part - layout.starts[number])

    def _optional_of_sample(self, sampled: Sampled, name: str) -> Written:
        source, numbers = sampled.source, sampled.numbers
        parts = []
        for some in np.split(numbers, np.flatnonzero(np.diff(numbers // _ROWS_AT_ONCE)) + 1):
            check_in()
            written = self.optional(source, name, int(some[0]), int(some[-1]) + 1)
            parts.append(written.take(some - some[0]).compacted())
        return Written.joined(parts)

    def _block(self, dataset: Dataset, number: int) -> Block:
        def load() -> Block:
            layout = self.layout(dataset)
            if dataset is dataset.plain:
                return self._load(dataset, layout, range(number, number + 1), with_names=True)
            plain = self._block(dataset.plain, number)
            return self._viewed(dataset, plain, int(layout.starts[number]), keeps_dates=True)

        return self.cached((dataset.cache_key, number), load)

    @phase("load")
    def _load(
        self, dataset: Dataset, layout: BlockLayout, blocks: range, with_names: bool
    ) -> Block:
        def read(some: range) -> Iterator[tuple[int, Block]]:
            start = layout.rows_of(some)[0]
            for link in layout.links_to(some):
                yield from self._fetcher.blocks(dataset, link, start, with_names)
                start += link.n_rows

        step = _BLOCKS_PER_QUERY
        queries = [blocks[at : at + step] for at in range(0, len(blocks), step)]
        if len(queries) == 1 or dataset.sparse or dataset.text_columns:
            return Block.joined([block for some in queries for _, block in read(some)])
        # Filling in place holds the matrix once, where joining would hold it twice.
        first, end = layout.rows_of(blocks)
        cells = np.empty((end - first, dataset.n_features))

        def fill(some: range) -> list[dict[str, Any]]:
            rest = []
            for start, block in read(some):
                cells[start - first :][: len(block.label_codes)] = block.features
                rest.append(block.per_row())
            return rest

        with ThreadPoolExecutor(_LOADING_THREADS, "loading") as threads:
            rest = [one for some in threads.map(fill, queries) for one in some]
        return Block(cells, **concatenated(rest))

    @phase("load")
    def _viewed(self, view: Dataset, plain: Block, start: int, keeps_dates: bool = False) -> Block:
        stop = start + len(plain.label_codes)

        def read(used: UsedColumn) -> Floats | Texts:
            if used["column"] < view.plain.n_features:
                written = views.feature_as_written(view, used, plain.cells)
            else:
                written = self.optional(view, used["name"], start, stop)
            return views.column_cells(view, used, written)

        def read_once(used: UsedColumn) -> Floats | Texts:
            """Dates are slow to read, and a sweep has them in several views."""
            if used["kind"] != "date" or not keeps_dates:
                return read(used)
            key = view.id, used["name"], used["date_style"], start, stop
            return self.cached(key, lambda: read(used))

        return replace(plain, cells=views.view_cells(view, plain.cells, read_once))
