"""Parquet files of flat columns."""

from dataclasses import replace
from typing import IO, Any

import numpy as np

from novikoff.ingest.columns.typed import column_of_array, column_of_values, value_text
from novikoff.ingest.file_format import BinaryFormat, ReadContext
from novikoff.ingest.grid import Column, Grid, Numbers, Texts


def read_parquet(file: IO[bytes], context: ReadContext) -> Grid:
    import pyarrow as pa

    from novikoff.ingest.formats.parquet_batches import ParquetColumns, parquet_faults

    expansion, dropped = context.expansion, context.options.drop or ()
    with parquet_faults():
        source = ParquetColumns(file, expansion)
        names, count = source.names, sum(source.group_rows)
        expansion.check_parquet_table(count, len(names))
        chunks: dict[int, list[Any]] = {
            at: []
            for at, name in enumerate(names)
            if not (source.is_nested(at) and name in dropped)
        }
        held = 0
        for batch in source.batches(chunks, count) if chunks else ():
            for at, values in batch.items():
                chunks[at].append(values := _shared(values))
                held += values.dictionary.nbytes if pa.types.is_dictionary(values.type) else 0
                expansion.check_held(held)
        empty = pa.nulls(count)
        columns = [
            column_of_arrow(pa.chunked_array(chunks.pop(at, [empty])).combine_chunks())
            for at in range(len(names))
        ]
    return Grid(columns, names, np.arange(1, count + 1), "Row")


def _shared(values: Any) -> Any:
    """Give strings as a dictionary of those that some row has."""
    import pyarrow as pa

    from novikoff.ingest.formats.parquet_batches import is_text

    kind = values.type
    if pa.types.is_dictionary(kind):
        used = values.indices.dictionary_encode()
        return pa.DictionaryArray.from_arrays(used.indices, values.dictionary.take(used.dictionary))
    if isinstance(kind, pa.BaseExtensionType) and not isinstance(kind, pa.UuidType):
        return _shared(values.storage)
    return values.dictionary_encode() if is_text(kind) else values


def column_of_arrow(values: Any) -> Column:
    import pyarrow as pa

    values = _shared(values)
    kind = values.type
    if pa.types.is_dictionary(kind):
        spellings = [value_text(value) for value in values.dictionary.to_pylist()]
        codes = values.indices.cast(pa.int64()).fill_null(len(spellings)).to_numpy()
        return Texts.of([*spellings, ""], codes).take(np.ones(len(codes), np.bool_))
    if pa.types.is_floating(kind) or pa.types.is_null(kind):
        missing = values.is_null().to_numpy(zero_copy_only=False)
        return Numbers(values.cast(pa.float64()).to_numpy(zero_copy_only=False), missing)
    if pa.types.is_integer(kind) and values.null_count == 0:
        return column_of_array(values.to_numpy())
    if isinstance(kind, pa.UuidType):
        return column_of_values(values.to_pylist())
    if pa.types.is_decimal(kind) and kind.byte_width < 16:
        values = values.cast(pa.decimal128(kind.precision, kind.scale))
    # An object for each row would take many times the room of the column.
    coded = values.dictionary_encode("encode")
    distinct, codes = _column_of_distinct(coded.dictionary), coded.indices.to_numpy()
    if isinstance(distinct, Numbers):
        return Numbers(distinct.values[codes], distinct.missing[codes])
    return replace(distinct, codes=distinct.codes[codes])


def _column_of_distinct(values: Any) -> Column:
    import pyarrow as pa

    if pa.types.is_temporal(values.type):
        return column_of_values(values.cast(pa.string()).to_pylist())
    if pa.types.is_decimal(values.type):
        return column_of_values([None if v is None else float(v) for v in values.to_pylist()])
    return column_of_values(values.to_pylist())


FORMAT = BinaryFormat(read_parquet, b"PAR1\x15")
