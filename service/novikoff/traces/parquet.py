"""A range of a trace as Parquet, sent a row group at a time.

pyarrow is imported only when asked for, since that takes a while and most processes never need it.
"""

import io
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from novikoff.ingest.bodies.arrays import label_array
from novikoff.learning.trace.theorem import Theorem
from novikoff.traces.ranges import TraceRange
from novikoff.traces.trace import Record

_GROUP_CELLS = 1 << 19
# A slow range must still send something, or no one would notice that its reader has gone.
_GROUP_SECONDS = 5
_COUNTS = {"step", "epoch", "row", "updates", "training_errors"}


def pieces(span: TraceRange) -> Iterator[bytes]:
    import pyarrow.parquet as pq

    # After a fault nothing more is sent, and without its footer no reader takes the file.
    outbox, schema = io.BytesIO(), _table(span, []).schema
    with pq.ParquetWriter(outbox, schema, compression="zstd") as writer:
        for items in _groups(span):
            writer.write_table(_table(span, items))
            yield outbox.getvalue()
            outbox.truncate(outbox.seek(0))  # The writer keeps its own count of the bytes.
    yield outbox.getvalue()


def _groups(span: TraceRange) -> Iterator[list[Record]]:
    items: list[Record] = []
    cells, began = 0, time.monotonic()
    for item in span.stream():
        items.append(item)
        cells += len(item) + len(span.weight_names)
        if "alphas" in item:
            cells += 2 * len(item["alphas"]["rows"])
        if cells >= _GROUP_CELLS or time.monotonic() - began > _GROUP_SECONDS:
            yield items
            items, cells, began = [], 0, time.monotonic()
    if items:
        yield items


def _table(span: TraceRange, items: list[Record]) -> Any:
    import pyarrow as pa

    columns: dict[str, Any] = {}
    for field in span.fields:
        for name, column in _columns(span, field, [item[field] for item in items]):
            # Two features can share a name, and readers refuse two columns that do.
            while name in columns:
                name += "_"
            columns[name] = column
    return pa.table(columns)


def _columns(span: TraceRange, field: str, values: list[Any]) -> Iterator[tuple[str, Any]]:
    import pyarrow as pa

    if field == "weights":
        if names := span.weight_names:
            by_feature = np.array(values, np.float64).reshape(len(values), len(names)).T.copy()
            yield from zip([f"w_{name}" for name in names], map(pa.array, by_feature), strict=True)
    elif field == "theorem":
        for name in Theorem._fields:
            yield name, pa.array([value and value[name] for value in values], pa.float64())
    elif field == "alphas":
        parts = {"rows": pa.list_(pa.int64()), "values": pa.list_(pa.float64())}
        yield field, pa.array(values, pa.struct(parts))
    elif field == "id":
        yield field, pa.array(values, pa.string())
    elif field == "label":
        codes = {label: code for code, label in enumerate(span.labels)}
        places = pa.array([codes.get(value) for value in values], pa.int64())
        yield field, pa.array(label_array(span.labels)).take(places)
    else:
        yield field, pa.array(values, pa.int64() if field in _COUNTS else pa.float64())
