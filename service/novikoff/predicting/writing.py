"""Write tables of scored rows as one file, piece by piece."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from novikoff.ingest.csv_text import PLAIN_TEXT, csv_text


def as_csv(tables: Iterable[Any]) -> Iterator[bytes]:
    for number, table in enumerate(tables):
        if number == 0:
            yield b",".join(map(csv_text, table.column_names)) + b"\n"
        if len(table):
            cells = [_cells(column.combine_chunks()) for column in table.columns]
            cells[-1] = pc.binary_join_element_wise(cells[-1].fill_null(""), "\n", "")
            lines = pc.binary_join_element_wise(*cells, ",", null_handling="replace")
            yield lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()].to_pybytes()


def as_parquet(tables: Iterable[Any]) -> Iterator[bytes]:
    """There must be a table. After a fault no footer is sent, so that no reader takes the file."""
    import pyarrow.parquet as pq

    outbox, writer = io.BytesIO(), None
    for table in map(_without_dictionaries, tables):
        writer = writer or pq.ParquetWriter(outbox, table.schema, compression="zstd")
        writer.write_table(table)
        yield outbox.getvalue()
        outbox.truncate(outbox.seek(0))  # The writer keeps its own count of the bytes.
    assert writer is not None
    writer.close()
    yield outbox.getvalue()


def _cells(column: Any) -> Any:
    if pa.types.is_dictionary(column.type):
        return _cells(column.dictionary).take(column.indices)
    if not pa.types.is_string(column.type):
        return column.cast(pa.string())
    is_odd = pc.and_not(pc.not_equal(column, ""), pc.match_substring_regex(column, PLAIN_TEXT))
    odd = column.filter(is_odd).to_pylist()
    if not odd:
        return column
    return pc.replace_with_mask(column, is_odd, pa.array(map(csv_text, odd), pa.string()))


def _without_dictionaries(table: Any) -> Any:
    """A reader would take them for categories."""
    types = [getattr(field.type, "value_type", field.type) for field in table.schema]
    return table.cast(pa.schema(zip(table.column_names, types, strict=True)))
