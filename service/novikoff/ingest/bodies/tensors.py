"""The Open Inference Protocol's tensors: as JSON, and as its extension `binary_tensor_data`."""

import contextlib
import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from novikoff.errors import InvalidError
from novikoff.ingest.bodies.json_values import DECODE_FAULTS, decode, described

DATATYPES: dict[str, np.dtype[Any]] = {
    "BOOL": np.dtype(np.bool_),
    **{f"UINT{bits}": np.dtype(f"<u{bits // 8}") for bits in (8, 16, 32, 64)},
    **{f"INT{bits}": np.dtype(f"<i{bits // 8}") for bits in (8, 16, 32, 64)},
    **{f"FP{bits}": np.dtype(f"<f{bits // 8}") for bits in (16, 32, 64)},
    "BYTES": np.dtype(object),
}

_NAMES = {dtype: name for name, dtype in DATATYPES.items()}
_ELEMENTS: dict[str, Any] = {"b": bool, "u": int, "i": int, "f": float, "O": str}
_FLAT = {kind: msgspec.json.Decoder(list[one]) for kind, one in _ELEMENTS.items()}  # type: ignore[valid-type]
_NESTED = {kind: msgspec.json.Decoder(list[list[one]]) for kind, one in _ELEMENTS.items()}  # type: ignore[valid-type]
_FIELD = "inputs[0].data"
_LENGTH_BYTES = 4


def datatype_of(array: NDArray[Any]) -> str:
    return _NAMES[array.dtype]


def read_json_tensor(data: msgspec.Raw, datatype: str, shape: Sequence[int]) -> NDArray[Any]:
    """Read a matrix, given flat or row by row."""
    dtype = DATATYPES[datatype]
    elements = _elements(data, datatype, shape)
    _check_count(len(elements), shape)
    with contextlib.suppress(OverflowError, FloatingPointError), np.errstate(over="raise"):
        return np.array(elements, dtype).reshape(shape)
    raise _misfit(elements, datatype)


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


def _elements(data: msgspec.Raw, datatype: str, shape: Sequence[int]) -> list[Any]:
    kind = DATATYPES[datatype].kind
    with contextlib.suppress(*DECODE_FAULTS):
        return _FLAT[kind].decode(data)
    try:
        rows = _NESTED[kind].decode(data)
    except DECODE_FAULTS:
        given = decode(data, _FIELD)
        if not isinstance(given, list):
            raise InvalidError(f"{_FIELD}: it must be an array, not {described(given)}.") from None
        if all(isinstance(row, list) for row in given):
            given = list(chain.from_iterable(given))
        raise _misfit(given, datatype) from None
    for number, row in enumerate(rows):
        if len(row) != shape[1]:
            raise InvalidError(
                f"{_FIELD}: row {number} has {len(row):,} elements, but the shape is {list(shape)}."
            )
    return list(chain.from_iterable(rows))


def _misfit(elements: list[Any], datatype: str) -> InvalidError:
    dtype = DATATYPES[datatype]

    def fits(element: Any) -> bool:
        if dtype.kind == "f":
            return type(element) in (int, float) and abs(element) <= float(np.finfo(dtype).max)
        if dtype.kind in "iu":
            return type(element) is int and np.iinfo(dtype).min <= element <= np.iinfo(dtype).max
        return type(element) is _ELEMENTS[dtype.kind]

    place = next(place for place, element in enumerate(elements) if not fits(element))
    return InvalidError(
        f"{_FIELD}: element {place} is {described(elements[place])}, which is no {datatype}. "
        "Correct it, or the datatype."
    )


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
