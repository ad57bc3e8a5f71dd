"""Add, read and delete datasets."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.errors import ConflictError
from novikoff.ingest.table import Columns, Table
from novikoff.learning.encoding import Encoding
from novikoff.operations import idempotency, purging
from novikoff.operations.context import Context
from novikoff.operations.finding import Page, find, newest_first, number_cursor, paged
from novikoff.storage.blocks import Block, block_rows
from novikoff.storage.ids import new_id
from novikoff.storage.models import Dataset, DatasetBlock, Run, now

View = dict[str, Any]

# Unnamed features are listed as x0, x1, and so on, up to this many.
NAMED_FEATURES = 10_000
BLOCKS_PER_COMMIT = 16


def describe_table(table: Table, name: str | None, sha256: str) -> Dataset:
    """Build the dataset's row, without storing it."""
    counts = np.bincount(table.label_codes, minlength=len(table.labels)).tolist()
    return Dataset(
        id=new_id(),
        name=name,
        n_rows=int(table.cells.shape[0]),
        n_features=int(table.cells.shape[1]),
        block_rows=block_rows(table.cells),
        sparse=not isinstance(table.cells, np.ndarray),
        feature_names=table.feature_names,
        categories={str(column): values for column, values in table.categories.items()},
        labels=[{"label": x, "count": n} for x, n in zip(table.labels, counts, strict=True)],
        sha256=sha256,
        detected=table.detected,
        warnings=table.warnings,
    )


@contextmanager
def publishing(context: Context, dataset: Dataset, table: Table) -> Iterator[Session]:
    """Store the dataset, and yield the transaction that makes it visible.

    SQLite has one writer, so a large dataset goes in a few blocks at a time, while it is hidden.
    """
    whole, size = Block(table.cells, table.label_codes, table.lines), dataset.block_rows
    dataset_id, count = dataset.id, -(-dataset.n_rows // size)
    try:
        for first in range(0, count, BLOCKS_PER_COMMIT):
            blocks = [
                {
                    "dataset_id": dataset_id,
                    "block": number,
                    "content": whole.take(slice(number * size, (number + 1) * size)).pack(),
                }
                for number in range(first, min(count, first + BLOCKS_PER_COMMIT))
            ]
            is_last = first + len(blocks) == count
            with context.database.write() as session:
                session.add(dataset)
                dataset.hidden_since = None if is_last else now()
                session.flush()
                session.execute(sa.insert(DatasetBlock), blocks)
                if is_last:
                    yield session
    except Exception:
        if count > BLOCKS_PER_COMMIT:
            purging.abandon_dataset(context, dataset_id)
        raise


def add_dataset(
    context: Context, table: Table, name: str | None, sha256: str, ticket: idempotency.Ticket | None
) -> str:
    dataset = describe_table(table, name, sha256)
    with publishing(context, dataset, table) as session:
        idempotency.remember(context, session, ticket, dataset.id)
    return dataset.id


def load_dataset(context: Context, dataset_id: str) -> Dataset:
    with context.database.read() as session:
        return find(session, Dataset, dataset_id)


def get_dataset(context: Context, dataset_id: str) -> View:
    return _view(load_dataset(context, dataset_id))


def list_datasets(context: Context, cursor: str | None, limit: int) -> Page[View]:
    with context.database.read() as session:
        found = newest_first(session, Dataset, cursor, limit)
        return paged(((one.id, _view(one)) for one in found), limit, context.limits.page_bytes)


def read_rows(
    context: Context, dataset_id: str, cursor: str | None, limit: int, rows: list[int] | None = None
) -> Page[View]:
    """Page through all rows, or through those of `rows` that exist."""
    dataset = load_dataset(context, dataset_id)
    first = number_cursor(cursor, 0)
    if rows is None:
        wanted = np.arange(first, min(dataset.n_rows, first + limit + 1))
    else:
        wanted = np.unique(np.array([r for r in rows if first <= r < dataset.n_rows], np.int64))
    categories = categories_of(dataset)

    def entries() -> Iterator[tuple[int, View]]:
        for start in range(0, len(wanted), dataset.block_rows):
            numbers = wanted[start : start + dataset.block_rows]
            block = context.blocks.gather(dataset, numbers)
            for place, row in enumerate(numbers.tolist()):
                yield (
                    row,
                    {
                        "row": row,
                        "features": _values(dataset, categories, block, place),
                        "label": dataset.labels[block.label_codes[place]]["label"],
                        "line": None if block.lines is None else int(block.lines[place]),
                    },
                )

    return paged(entries(), limit, context.limits.page_bytes)


def delete_dataset(context: Context, dataset_id: str) -> None:
    with context.database.write() as session:
        dataset = find(session, Dataset, dataset_id, with_for_update=True)
        users = sa.select(sa.func.count(Run.id)).filter_by(dataset_id=dataset_id, hidden_since=None)
        if count := session.scalar(users):
            raise ConflictError(
                f"The dataset is used by {count} run{'s' * (count > 1)}. List them with "
                f"GET /v1/runs?dataset_id={dataset_id} and delete them first."
            )
        dataset.hidden_since = now()
    purging.purge_dataset(context, dataset_id)


def categories_of(dataset: Dataset) -> dict[int, list[str]]:
    return {int(column): values for column, values in dataset.categories.items()}


def columns_of(encoding: Encoding, params: dict[str, Any]) -> Columns:
    """Describe the rows that a run takes."""
    # A feature that training never saw has no weight, but it does add to a distance.
    by_distance = params["kernel"]["type"] == "rbf" and not params["standardize"]
    fills_gaps = encoding.detected.get("missing") == "mean" and not encoding.sparse
    return Columns(
        count=encoding.n_columns,
        names=encoding.names,
        categories=encoding.categories,
        sparse=encoding.sparse,
        takes_missing=bool(encoding.gaps) or fills_gaps,
        detected=encoding.detected,
        keeps_extra=by_distance and encoding.sparse,
    )


def _values(
    dataset: Dataset, categories: dict[int, list[str]], block: Block, place: int
) -> list[Any] | dict[str, float]:
    cells = block.cells
    if not isinstance(cells, np.ndarray):
        span = slice(cells.indptr[place], cells.indptr[place + 1])
        names = dataset.feature_names
        pairs = zip(cells.indices[span].tolist(), cells.data[span].tolist(), strict=True)
        return {names[column] if names else f"x{column}": value for column, value in pairs}
    values: list[Any] = cells[place].tolist()
    for column, known in categories.items():
        values[column] = None if np.isnan(values[column]) else known[int(values[column])]
    return values


def _view(dataset: Dataset) -> View:
    names = dataset.feature_names
    if names is None and dataset.n_features <= NAMED_FEATURES:
        names = [f"x{column}" for column in range(dataset.n_features)]
    own = dataset.feature_names
    return {
        "id": dataset.id,
        "name": dataset.name,
        "n_rows": dataset.n_rows,
        "n_features": dataset.n_features,
        "feature_names": names,
        "categories": {
            own[column] if own else f"x{column}": values
            for column, values in categories_of(dataset).items()
        },
        "sparse": dataset.sparse,
        "labels": dataset.labels,
        "sha256": dataset.sha256,
        "detected": dataset.detected,
        "warnings": dataset.warnings,
        "created_at": dataset.created_at,
    }
