"""Reads columns of a Parquet file in batches, none of which is much larger than it is packed."""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.compression import damaged
from novikoff.ingest.expansion import ExpansionLimit
from novikoff.ingest.formats.parquet_pages import Pages, column_chunks
from novikoff.ingest.sizes import check_unpacked
from novikoff.learning.arrays import Integers
from novikoff.limits import MIB

Batch = dict[int, Any]
"""Arrow arrays of one length, by their columns' positions."""

_BATCH_BYTES, _SHORT_STRING = 32 * MIB, 1000
_STRING_TYPES = ("BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY")


@contextmanager
def parquet_faults() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise damaged("Parquet", error) from None


class ParquetColumns:
    def __init__(self, file: IO[bytes], expansion: ExpansionLimit) -> None:
        self._file, self._expansion = file, expansion
        self._metadata = metadata = pq.read_metadata(file)
        self._groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
        self._schema = metadata.schema.to_arrow_schema()
        self.names: list[str] = self._schema.names
        self.group_rows: list[int] = [group.num_rows for group in self._groups]
        if min(self.group_rows, default=0) < 0:
            raise ValueError("a group has fewer than no rows")
        if not (sum(self.group_rows) and self.names):
            raise InvalidError("The file has no rows. Send a table with rows.")
        expansion.check_table(0, len(self.names))

    def is_nested(self, column: int) -> bool:
        return bool(pa.types.is_nested(_stored_type(self._schema.field(column).type)))

    def batches(self, columns: Collection[int], most_rows: int, group: int = 0) -> Iterator[Batch]:
        """Start at a group of rows. Strings come as dictionaries wherever pyarrow can do that."""
        leaves = self._leaves(sorted(columns))
        unshared = self._measure(leaves)
        streams = []
        if shared := {at: leaf for at, leaf in leaves.items() if at not in unshared}:
            streams.append(self._stream(shared, most_rows, group, coded=list(shared.values())))
        if unshared:
            rows = max(1, min(most_rows, _BATCH_BYTES // max(1, sum(unshared.values()))))
            small = self._stream({at: leaves[at] for at in unshared}, rows, group, coded=[])
            streams.append(_gathered(small, most_rows))
        return streams[0] if len(streams) == 1 else _side_by_side(*streams)

    def _leaves(self, columns: list[int]) -> dict[int, int]:
        """A list or a record takes as many of the file's own columns as it has fields."""
        firsts = [0]
        for field in self._schema:
            firsts.append(firsts[-1] + _leaf_count(field.type))
        for column in filter(self.is_nested, columns):
            raise InvalidError(
                f"Column {quoted(self.names[column])} holds lists or records. Give each value a "
                "column of its own, or name the column in `drop`.",
                column=self.names[column],
            )
        return {column: firsts[column] for column in columns}

    def _measure(self, leaves: dict[int, int]) -> dict[int, int]:
        """Give the most that a row may take in each column that is copied for every row."""
        pages = self._pages(leaves)
        check_unpacked(sum(one.unpacked_bytes for one in pages.values()), self._expansion.limits)
        described = {column: self._metadata.schema.column(leaf) for column, leaf in leaves.items()}
        strings = [column for column in leaves if described[column].physical_type in _STRING_TYPES]
        self._expansion.check_held(sum(pages[column].unpacked_bytes for column in strings))
        unshared = {}
        for column in strings:
            if described[column].physical_type == "FIXED_LEN_BYTE_ARRAY":
                self._expansion.check_held(described[column].length)
                unshared[column] = described[column].length
            elif pages[column].has_deltas:
                unshared[column] = pages[column].longest_repeat
            elif pages[column].has_plain and not pages[column].returns_to_dictionary:
                # Strings that seldom repeat are read far quicker as they are.
                longest = self._longest_in_dictionary(leaves[column])
                if longest <= _SHORT_STRING:
                    unshared[column] = longest
        return unshared

    def _pages(self, leaves: dict[int, int]) -> dict[int, Pages]:
        pages = {column: Pages() for column in leaves}
        try:
            for chunks in column_chunks(self._file):
                for column, leaf in leaves.items():
                    pages[column].add(self._file, chunks[leaf])
        except (LookupError, TypeError, AttributeError):
            raise ValueError("its footer, or the header of a page, is broken") from None
        return pages

    def _longest_in_dictionary(self, leaf: int) -> int:
        """The first row of a group comes with all of its dictionary."""
        longest = 0
        for group in range(len(self._groups)):
            for batch in islice(self._stream({0: leaf}, 1, group, coded=[leaf]), 1):
                if not pa.types.is_dictionary(batch[0].type):
                    return sys.maxsize
                longest = int(byte_lengths(batch[0].dictionary).max(initial=longest))
        return longest

    def _stream(
        self, leaves: dict[int, int], rows: int, group: int, coded: list[int]
    ) -> Iterator[Batch]:
        source = pq.ParquetFile(
            self._file,
            metadata=self._metadata,
            read_dictionary=coded,
            buffer_size=MIB,
            pre_buffer=False,
        )
        # Each batch carries its dictionary, which would grow from one group to the next.
        for one in range(group, len(self._groups)):
            count = 0
            for batch in source.reader.iter_batches(rows, [one], list(leaves.values()), False):
                batch.validate(full=True)
                if (count := count + len(batch)) > self.group_rows[one]:
                    break
                yield dict(zip(leaves, batch.columns, strict=True))
            if count != self.group_rows[one]:
                raise ValueError("a group does not have as many rows as it says")


def byte_lengths(values: Any) -> Integers:
    """Give the size of each row's string. A number has none."""
    if pa.types.is_dictionary(values.type):
        each = byte_lengths(values.dictionary)
        places = values.indices.cast(pa.int64()).fill_null(len(each)).to_numpy()
        return np.append(each, 0).take(np.asarray(places, np.int64))
    if isinstance(values.type, pa.BaseExtensionType):
        return byte_lengths(values.storage)
    if not is_text(values.type):
        return np.zeros(len(values), np.int64)
    lengths: Integers = pc.binary_length(values.cast(pa.large_binary())).fill_null(0).to_numpy()
    return lengths


def is_text(kind: Any) -> bool:
    return "string" in str(kind) or "binary" in str(kind)


def row_count(batch: Batch) -> int:
    return len(next(iter(batch.values())))


def sliced(batch: Batch, rows: slice) -> Batch:
    return {column: values[rows] for column, values in batch.items()}


def _gathered(batches: Iterator[Batch], most_rows: int) -> Iterator[Batch]:
    """Join small batches, which mostly take far less than they might."""
    held: list[Batch] = []
    rows = size = 0
    for batch in batches:
        if held and (rows + row_count(batch) > most_rows or size > _BATCH_BYTES // 4):
            yield _joined(held)
            held, rows, size = [], 0, 0
        held.append(batch)
        rows += row_count(batch)
        size += sum(values.nbytes for values in batch.values())
    if held:
        yield _joined(held)


def _joined(batches: list[Batch]) -> Batch:
    return {column: pa.concat_arrays([one[column] for one in batches]) for column in batches[0]}


def _side_by_side(firsts: Iterator[Batch], seconds: Iterator[Batch]) -> Iterator[Batch]:
    second: Batch = {}
    for first in firsts:
        while row_count(first):
            second = second if second and row_count(second) else next(seconds)
            count = min(row_count(first), row_count(second))
            yield sliced(first | second, slice(count))
            first, second = sliced(first, slice(count, None)), sliced(second, slice(count, None))


def _stored_type(kind: Any) -> Any:
    return kind.storage_type if isinstance(kind, pa.BaseExtensionType) else kind


def _leaf_count(kind: Any) -> int:
    kind = _stored_type(kind)
    return sum(_leaf_count(kind.field(at).type) for at in range(kind.num_fields)) or 1
