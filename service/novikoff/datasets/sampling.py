"""Go through a large dataset a part at a time, and keep a sample of it in memory."""

import copy
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
import sqlalchemy as sa

from novikoff.context import Context
from novikoff.datasets.block import Block
from novikoff.datasets.blocks import Blocks
from novikoff.datasets.tables import Dataset, Sampled
from novikoff.errors import NotFoundError
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.encoding.shaping import ROWS_PER_CATEGORY
from novikoff.learning.interrupting import check_in, checked_threads
from novikoff.learning.repeatable import uniform_draws
from novikoff.phases import phase
from novikoff.settings import usable_cores

T = TypeVar("T")

_PART_CELLS = 2_000_000
# Optional texts are not among a dataset's cells, but its blocks have fewer rows for them.
_PART_BLOCKS, _SAMPLE_BLOCKS = 16, 40
# Each holds a part or two, and a connection to the database.
_MOST_THREADS = 8
# A sample has at most this share of the cells that may be held at once.
_SHARE_OF_CELLS = 0.2
# Each label has at least this share of the sample's rows, or else all its own.
_SHARE_OF_A_LABEL = 0.03


def sample_size(context: Context, dataset: Dataset) -> int:
    """Say about how many rows the sample of a dataset has."""
    if dataset.sample_rows:
        return dataset.sample_rows
    categories = max(map(len, dataset.categories.values()), default=0)
    wanted = max(context.settings.sample_rows, ROWS_PER_CATEGORY * categories)
    room = _SHARE_OF_CELLS * context.limits.cells * dataset.n_rows / max(1, dataset.n_cells)
    if any(one["kind"] == "text" for one in dataset.optional_columns):
        room = min(room, _SAMPLE_BLOCKS * dataset.block_rows)
    return max(1, int(min(wanted, room, dataset.n_rows)))


def in_parts(
    context: Context, dataset: Dataset, work: Callable[[int, Block], T], row_cells: int = 1
) -> Iterator[T]:
    """Do the work on each part, given with its first row's number, and yield the results in order.

    `row_cells` says how many numbers the work makes of a row.
    """
    blocks, count = context.instance(Blocks), min(usable_cores(), _MOST_THREADS)
    most = min(_PART_CELLS, context.limits.cells // 4)
    step = max(1, most // max(row_cells, dataset.n_cells // dataset.n_rows))
    step = min(step, _PART_BLOCKS * dataset.block_rows)

    def do(start: int) -> T:
        check_in()
        return work(start, blocks.span(dataset, start, start + step))

    begun: deque[Future[T]] = deque()
    with checked_threads(count, "part") as threads:
        for start in range(0, dataset.n_rows, step):
            begun.append(threads.submit(do, start))
            if len(begun) > count:
                yield begun.popleft().result()
        yield from (one.result() for one in begun)


def sample_of(context: Context, dataset: Dataset) -> Dataset:
    """Give a dataset that is not stored, and holds some of these rows in their order.

    Rare labels have more than their share, and weigh less for it. Rows of weight 0 are left out.
    """
    size, sample = _settled_size(context, dataset), dataset.copied()
    key = f"{size} rows of {dataset.id}"
    drawn = context.instance(Blocks).cached(key, lambda: _draw(context, dataset, size))
    numbers, rows, _ = drawn
    counts = np.bincount(rows.label_codes, minlength=len(dataset.labels)).tolist()
    sample.labels = copy.deepcopy(dataset.labels)
    for entry, count in zip(sample.labels, counts, strict=True):
        entry["count"] = count
    sample.id, sample.n_rows, sample.n_cells = key, len(numbers), int(rows.cells.size)
    sample.has_weights, sample.has_ids = rows.weights is not None, False
    sample.sampled = Sampled(dataset.plain, *drawn)
    return sample


def _settled_size(context: Context, dataset: Dataset) -> int:
    """Runs know their rows by the sample, so it must stay the same whatever the settings become."""
    if dataset.sample_rows:
        return dataset.sample_rows
    size = sa.func.coalesce(Dataset.sample_rows, sample_size(context, dataset))
    settle = sa.update(Dataset).filter_by(id=dataset.id).values(sample_rows=size)
    with context.database.write() as session:
        settled = session.scalar(settle.returning(Dataset.sample_rows))
    if settled is None:
        raise NotFoundError(f"Dataset {dataset.id} has been deleted.")
    return int(settled)


class _Drawn(NamedTuple):
    numbers: Integers
    rows: Block
    is_stratified: bool = False

    @property
    def nbytes(self) -> int:
        return self.numbers.nbytes + self.rows.nbytes


@phase("sample")
def _draw(context: Context, dataset: Dataset, size: int) -> _Drawn:
    shares = _shares(_counts(context, dataset), size)

    def pick(start: int, part: Block) -> _Drawn:
        bits = np.random.PCG64(0)
        bits.advance(start)
        is_taken = uniform_draws(bits, len(part.label_codes)) < shares[part.label_codes]
        places = np.flatnonzero(is_taken if part.weights is None else is_taken * part.weights)
        return _Drawn(start + places, part.take(places))

    numbers, parts, _ = zip(*in_parts(context, dataset.plain, pick), strict=True)
    rows = Block.joined(parts)
    if is_stratified := bool(np.ptp(shares)):
        weights = (shares.min() / shares)[rows.label_codes]
        rows = replace(rows, weights=weights if rows.weights is None else weights * rows.weights)
    return _Drawn(np.concatenate(numbers), rows, is_stratified)


def _counts(context: Context, dataset: Dataset) -> Integers:
    """Count each label's rows, but for those of weight 0."""
    if not dataset.has_weights:
        return np.array([entry["count"] for entry in dataset.labels])

    def count(_: int, part: Block) -> Integers:
        return np.bincount(part.label_codes[part.weights != 0], minlength=len(dataset.labels))

    return np.asarray(sum(in_parts(context, dataset.plain, count)))


def _shares(counts: Integers, size: int) -> Floats:
    least = size * min(_SHARE_OF_A_LABEL, 0.5 / len(counts))
    return np.asarray((least / counts.clip(1)).clip(min(1, size / counts.sum()), 1))
