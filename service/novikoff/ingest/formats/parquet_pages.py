"""Measures a Parquet column by the headers of its pages, which pyarrow does not show.

pyarrow unpacks a page to the size that its header states, whatever the file's footer says.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

# From parquet.thrift: the fields of a PageHeader, and some encodings.
_UNPACKED_SIZE, _PACKED_SIZE, _DICTIONARY = 2, 3, 7
_ENCODING_FIELDS = {5: 2, 8: 4}
_PLAIN, _DELTA_LENGTH_BYTE_ARRAY, _DELTA_BYTE_ARRAY = 0, 6, 7
# The way from the FileMetaData to a ColumnMetaData, and the fields of that.
_ROW_GROUPS, _COLUMNS, _META_DATA = 4, 1, 3
_VALUES, _CHUNK_SIZE, _FIRST_DATA_PAGE, _DICTIONARY_PAGE = 5, 7, 9, 11
# The types of Thrift's compact protocol that Parquet has.
_BOOLEANS, _INTEGERS, _BINARY, _LIST, _STRUCT = (1, 2), (4, 5, 6), 8, 9, 12
_FIXED_SIZES = {1: 1, 2: 1, 3: 1, 7: 8}
_DEEPEST = 12

Struct = dict[int, Any]
"""Its fields, by their numbers."""


@dataclass
class Pages:
    unpacked_bytes: int = 0
    has_deltas: bool = False
    longest_repeat: int = 0
    """The most bytes that a string among deltas may take from another."""
    has_plain: bool = False
    """Whether some values are written out, as they are once a dictionary has grown too large."""
    returns_to_dictionary: bool = False

    def add(self, file: IO[bytes], chunk: Struct) -> None:
        is_plain, dictionary_bytes = False, 0
        for header in _headers(file, chunk):
            size = header[_UNPACKED_SIZE]
            self.unpacked_bytes += size
            dictionary_bytes += size if _DICTIONARY in header else 0
            for encoding in (
                header[at][key] for at, key in _ENCODING_FIELDS.items() if at in header
            ):
                self.has_deltas |= encoding in (_DELTA_LENGTH_BYTE_ARRAY, _DELTA_BYTE_ARRAY)
                self.returns_to_dictionary |= is_plain and encoding != _PLAIN
                is_plain |= encoding == _PLAIN
                if encoding == _DELTA_BYTE_ARRAY:
                    self.longest_repeat = max(self.longest_repeat, size)
        self.has_plain |= is_plain
        if self.has_deltas:
            self.longest_repeat = max(self.longest_repeat, dictionary_bytes)


def column_chunks(file: IO[bytes]) -> list[list[Struct]]:
    """Give the ColumnChunk of each column in each group of rows.

    pyarrow's own ends the process: test_a_damaged_parquet_footer_is_refused.
    """
    file.seek(-8, io.SEEK_END)
    file.seek(-8 - int.from_bytes(file.read(4), "little"), io.SEEK_END)
    return [group[_COLUMNS] for group in _struct(file, _DEEPEST)[_ROW_GROUPS]]


def _headers(file: IO[bytes], chunk: Struct) -> Iterator[Struct]:
    about = chunk[_META_DATA]
    offset = about[_FIRST_DATA_PAGE]
    if 0 < about.get(_DICTIONARY_PAGE, 0) < offset:
        offset = about[_DICTIONARY_PAGE]
    end, values = offset + about[_CHUNK_SIZE], 0
    while offset < end and values < about[_VALUES]:
        file.seek(offset)
        header = _struct(file, _DEEPEST)
        if min(header[_UNPACKED_SIZE], header[_PACKED_SIZE]) < 0:
            raise ValueError("a page has a negative size")
        offset = file.tell() + header[_PACKED_SIZE]
        values += sum(header[at][1] for at in _ENCODING_FIELDS if at in header)
        yield header


def _struct(file: IO[bytes], levels_left: int) -> Struct:
    fields: Struct = {}
    number = 0
    while kind := (byte := ord(file.read(1))) & 15:
        number = number + (byte >> 4) if byte >> 4 else _signed(file)
        if kind not in _BOOLEANS:  # Its type is its value.
            fields[number] = _value(file, kind, levels_left)
    return fields


def _value(file: IO[bytes], kind: int, levels_left: int) -> Any:
    """Give None for any but a whole number, a list or a struct."""
    if kind in _INTEGERS:
        return _signed(file)
    if kind == _STRUCT and levels_left:
        return _struct(file, levels_left - 1)
    if kind == _LIST and levels_left:
        byte = ord(file.read(1))
        count = _unsigned(file) if byte >> 4 == 15 else byte >> 4
        return [_value(file, byte & 15, levels_left - 1) for _ in range(count)]
    size = _unsigned(file) if kind == _BINARY else _FIXED_SIZES[kind]
    if size and file.seek(size - 1, io.SEEK_CUR) and not file.read(1):
        raise ValueError("its description is cut off")
    return None


def _unsigned(file: IO[bytes]) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = ord(file.read(1))
        number |= (byte & 127) << shift
        if byte < 128:
            return number
    raise ValueError("a page's header is broken")


def _signed(file: IO[bytes]) -> int:
    number = _unsigned(file)
    return (number >> 1) ^ -(number & 1)
