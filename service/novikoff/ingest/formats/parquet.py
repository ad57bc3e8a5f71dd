"""Parquet files of flat columns."""

from typing import IO, Any

import numpy as np

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.columns.typed import column_of_array, column_of_values, value_text
from novikoff.ingest.compression import damaged
from novikoff.ingest.file_format import BinaryFormat, ReadContext
from novikoff.ingest.grid import Column, Grid, Numbers, Texts
from novikoff.ingest.sizes import check_table, check_unpacked


def read_parquet(file: IO[bytes], context: ReadContext) -> Grid:
    import pyarrow as pa
    import pyarrow.parquet as pq

    options, limits = context.options, context.limits
    try:
        metadata = pq.read_metadata(file)
        groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
        rows, width = sum(group.num_rows for group in groups), metadata.num_columns
        check_table(rows, width, limits)
        check_unpacked(sum(group.total_byte_size for group in groups), limits)
        schema = metadata.schema.to_arrow_schema()
        refuse_nested([field for field in schema if field.name not in (options.drop or ())])
        # As dictionaries, long strings that repeat stay as small as they are in the file.
        source = pq.ParquetFile(file, metadata=metadata, read_dictionary=range(width))
        table = source.read(use_threads=False)
        if table.num_rows == 0 or not schema.names:
            raise InvalidError("The file has no rows. Send a table with rows.")
        table.validate(full=True)
        columns = [column_of_arrow(chunks.combine_chunks()) for chunks in table.columns]
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise damaged("Parquet", error) from None
    return Grid(columns, schema.names, np.arange(1, table.num_rows + 1), "Row")


def refuse_nested(fields: list[Any]) -> None:
    import pyarrow as pa

    for field in fields:
        if pa.types.is_nested(field.type):
            raise InvalidError(
                f"Column {quoted(field.name)} holds lists or records. Give each value a "
                "column of its own, or name the column in `drop`.",
                column=field.name,
            )


def column_of_arrow(values: Any) -> Column:
    import pyarrow as pa

    kind = values.type
    if pa.types.is_nested(kind):
        return column_of_values([None] * len(values))
    if pa.types.is_dictionary(kind):
        spellings = [value_text(value) for value in values.dictionary.to_pylist()]
        codes = values.indices.cast(pa.int64()).fill_null(len(spellings)).to_numpy()
        return Texts.of([*spellings, ""], codes).take(np.ones(len(codes), np.bool_))
    if pa.types.is_temporal(kind):
        return column_of_values(values.cast(pa.string()).to_pylist())
    if pa.types.is_decimal(kind):
        return column_of_values([None if v is None else float(v) for v in values.to_pylist()])
    if pa.types.is_floating(kind):
        missing = values.is_null().to_numpy(zero_copy_only=False)
        return Numbers(values.cast(pa.float64()).to_numpy(zero_copy_only=False), missing)
    if pa.types.is_integer(kind) and values.null_count == 0:
        return column_of_array(values.to_numpy())
    return column_of_values(values.to_pylist())


FORMAT = BinaryFormat(read_parquet, b"PAR1\x15")
