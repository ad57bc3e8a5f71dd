"""Measures a Parquet column by the headers of its pages, which pyarrow does not show.

pyarrow unpacks a page to the size that its header states, whatever the file's footer says.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

# From parquet.thrift: the fields of a PageHeader, and some encodings.
_UNPACKED_SIZE, _PACKED_SIZE, _DICTIONARY = 2, 3, 7
_ENCODING_FIELDS = {5: 2, 8: 4}
_PLAIN, _DELTA_LENGTH_BYTE_ARRAY, _DELTA_BYTE_ARRAY = 0, 6, 7
# The types of Thrift's compact protocol that a header has.
_BOOLEANS, _INTEGERS, _BINARY, _STRUCT = (1, 2), (4, 5, 6), 8, 12
_DEEPEST = 4


@dataclass
class Pages:
    unpacked_bytes: int = 0
    has_deltas: bool = False
    longest_repeat: int = 0
    """The most bytes that a string among deltas may take from another."""
    has_plain: bool = False
    """Whether some values are written out, as they are once a dictionary has grown too large."""
    returns_to_dictionary: bool = False

    def add(self, file: IO[bytes], chunk: Any) -> None:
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


def _headers(file: IO[bytes], chunk: Any) -> Iterator[dict[int, Any]]:
    offset = chunk.data_page_offset
    if chunk.has_dictionary_page and 0 < chunk.dictionary_page_offset < offset:
        offset = chunk.dictionary_page_offset
    end, values = offset + chunk.total_compressed_size, 0
    while offset < end and values < chunk.num_values:
        file.seek(offset)
        header = _struct(file, _DEEPEST)
        if min(header[_UNPACKED_SIZE], header[_PACKED_SIZE]) < 0:
            raise ValueError("a page has a negative size")
        offset = file.tell() + header[_PACKED_SIZE]
        values += sum(header[at][1] for at in _ENCODING_FIELDS if at in header)
        yield header


def _struct(file: IO[bytes], levels_left: int) -> dict[int, Any]:
    fields: dict[int, Any] = {}
    number = 0
    while kind := (byte := ord(file.read(1))) & 15:
        number = number + (byte >> 4) if byte >> 4 else _signed(file)
        if kind in _INTEGERS:
            fields[number] = _signed(file)
        elif kind == _BINARY:
            file.seek(_unsigned(file), 1)
        elif kind == _STRUCT and levels_left:
            fields[number] = _struct(file, levels_left - 1)
        elif kind not in _BOOLEANS:
            raise ValueError("a page's header is broken")
    return fields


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
