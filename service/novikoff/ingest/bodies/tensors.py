"""The Open Inference Protocol's tensors: as JSON, and as its extension `binary_tensor_data`."""

import contextlib
import math
from collections.abc import Sequence
from itertools import chain
from types import NoneType
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from novikoff.errors import InvalidError
from novikoff.ingest.bodies.json_values import decode, described

DATATYPES: dict[str, np.dtype[Any]] = {
    "BOOL": np.dtype(np.bool_),
    **{f"UINT{bits}": np.dtype(f"<u{bits // 8}") for bits in (8, 16, 32, 64)},
    **{f"INT{bits}": np.dtype(f"<i{bits // 8}") for bits in (8, 16, 32, 64)},
    **{f"FP{bits}": np.dtype(f"<f{bits // 8}") for bits in (16, 32, 64)},
    "BYTES": np.dtype(object),
}
DATATYPE_NAMES = {dtype: name for name, dtype in DATATYPES.items()}

_TYPES: dict[str, set[type]] = {"b": {bool}, "u": {int}, "i": {int}, "f": {int, float}, "O": {str}}
_BLANKS = {"b": False, "O": ""}
_FIELD = "inputs[0].data"
_LENGTH_BYTES = 4


def read_json_tensor(data: msgspec.Raw, datatype: str, shape: Sequence[int]) -> NDArray[Any]:
    """Read a matrix, given flat or row by row. Null is a missing cell."""
    elements = decode(data, _FIELD)
    if not isinstance(elements, list):
        raise InvalidError(f"{_FIELD}: it must be an array, not {described(elements)}.")
    if all(isinstance(row, list) for row in elements):
        for number, row in enumerate(elements):
            if len(row) != shape[1]:
                raise InvalidError(
                    f"{_FIELD}: row {number} has {len(row):,} elements, but the shape is "
                    f"{list(shape)}."
                )
        elements = list(chain.from_iterable(elements))
    dtype = DATATYPES[datatype]
    kinds, gaps = set(map(type, elements)), []
    if NoneType in kinds:
        gaps = [place for place, element in enumerate(elements) if element is None]
        blank = _BLANKS.get(dtype.kind, 0)
        elements = [blank if element is None else element for element in elements]
    if kinds - {NoneType} <= _TYPES[dtype.kind]:
        _check_count(len(elements), shape)
        with contextlib.suppress(OverflowError, FloatingPointError), np.errstate(over="raise"):
            array = np.array(elements, dtype)
            if gaps and not dtype.hasobject:
                array = array if dtype.kind == "f" else array.astype(np.float64)
                array[gaps] = np.nan
            return array.reshape(shape)
    place = next(place for place, element in enumerate(elements) if not _fits(element, dtype))
    raise InvalidError(
        f"{_FIELD}: element {place} is {described(elements[place])}, which is no {datatype}. "
        "Correct it, or the datatype."
    )


def read_binary_tensor(data: memoryview, datatype: str, shape: Sequence[int]) -> NDArray[Any]:
    dtype = DATATYPES[datatype]
    if dtype.hasobject:
        texts = _texts(data)
        _check_count(len(texts), shape)
        return np.array(texts, object).reshape(shape)
    size = math.prod(shape) * dtype.itemsize
    if len(data) != size:
        raise InvalidError(
            f"inputs[0]: the shape {list(shape)} of {datatype} calls for {size:,} bytes, but "
            f"{len(data):,} were sent."
        )
    return np.frombuffer(data, dtype).reshape(shape)


def binary_tensor(array: NDArray[Any]) -> bytes:
    """
    >>> binary_tensor(np.array(["é"], object)).hex(" ")
    '02 00 00 00 c3 a9'
    """
    if not array.dtype.hasobject:
        return array.tobytes()
    encoded = map(str.encode, array.ravel().tolist())
    return b"".join(len(text).to_bytes(_LENGTH_BYTES, "little") + text for text in encoded)


def _fits(element: Any, dtype: np.dtype[Any]) -> bool:
    if type(element) not in _TYPES[dtype.kind]:
        return False
    if dtype.kind == "f":
        return bool(abs(element) <= float(np.finfo(dtype).max))
    return dtype.kind not in "iu" or bool(np.iinfo(dtype).min <= element <= np.iinfo(dtype).max)


def _check_count(count: int, shape: Sequence[int]) -> None:
    if count != math.prod(shape):
        raise InvalidError(
            f"inputs[0]: the shape {list(shape)} calls for {math.prod(shape):,} elements, but "
            f"{count:,} were sent."
        )


def _texts(data: memoryview) -> list[str]:
    texts: list[str] = []
    end = 0
    while end < len(data):
        start = end + _LENGTH_BYTES
        end = start + int.from_bytes(data[end:start], "little")
        if end > len(data):
            raise InvalidError(f"inputs[0]: element {len(texts)} runs past the end of the data.")
        try:
            texts.append(str(data[start:end], "utf-8"))
        except UnicodeError:
            raise InvalidError(f"inputs[0]: element {len(texts)} is not UTF-8.") from None
    return texts
