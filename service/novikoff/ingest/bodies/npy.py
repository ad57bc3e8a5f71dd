"""One NumPy array, as `numpy.save` writes it. Nothing is ever pickled or unpickled."""

import io
import math
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from novikoff.errors import InvalidError, MalformedError, TooLargeError
from novikoff.ingest.bodies.arrays import check_shape, check_text
from novikoff.ingest.table import Columns
from novikoff.limits import Limits

MAGIC = b"\x93NUMPY"

HEADER_FAULTS = (ValueError, SyntaxError, TokenError, TypeError, IndexError, RecursionError)


def read_header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """The shape, whether the array is stored by column, and the dtype."""
    is_old = npy.read_magic(file) == (1, 0)
    return (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(file)


@lru_cache(maxsize=64)
def _known_header(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """NumPy compiles a header as Python, which takes longer than scoring a thousand rows."""
    return read_header(io.BytesIO(header))


def read_npy(body: bytes, columns: Columns, limits: Limits) -> NDArray[Any]:
    # From version 2 on the header's length has four bytes, but NumPy reads none that needs them.
    start = (10 if body[6:8] == b"\1\0" else 12) + int.from_bytes(body[8:10], "little")
    try:
        shape, is_by_column, dtype = _known_header(body[:start])
        if not all(0 <= length <= sys.maxsize for length in shape):
            raise ValueError
    except (*HEADER_FAULTS, MemoryError):
        raise MalformedError(
            "The body does not start with a valid .npy header. Write it with numpy.save."
        ) from None
    if dtype.kind not in "biufU" or not dtype.itemsize:
        what = "pickled objects" if dtype.hasobject else f"the dtype {dtype.name}"
        raise InvalidError(
            f"The array holds {what}, which is not read. Send real numbers, as with "
            "features.astype(float), or text, as with features.astype(str)."
        )
    check_shape(shape, columns, limits)
    size = math.prod(shape) * dtype.itemsize
    if len(body) - start != size:
        raise MalformedError(
            f"The .npy header calls for {size:,} bytes of data, but {len(body) - start:,} follow. "
            "Send one whole array."
        )
    if dtype.kind == "U":
        points = np.frombuffer(body, dtype.str[0] + "u4", offset=start)
        if ((points > sys.maxunicode) | (points >> 11 == 0xD800 >> 11)).any():
            raise MalformedError("The array's text is not Unicode. Write it with numpy.save.")
    flat = np.frombuffer(body, dtype, offset=start)
    array = flat.reshape(tuple(map(int, shape)), order="F" if is_by_column else "C")
    check_text(array, columns, limits)
    return array


def write_npy(
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    parts: Callable[[], Iterator[NDArray[Any]]],
    limits: Limits,
) -> tuple[int, Iterator[bytes]]:
    """Give the size and the bytes of an array that `parts` gives some rows at a time."""
    if dtype.hasobject:
        # Every element takes the room of the longest.
        longest = max(len(text) for part in parts() for text in set(part.tolist())) or 1
        if 4 * longest * shape[0] > limits.body_bytes:
            raise TooLargeError(
                f"As .npy these labels would take more than {limits.body_bytes:,} bytes. Send "
                "fewer rows, or ask for output=scores.",
                limit=limits.body_bytes,
            )
        dtype = np.dtype(f"<U{longest}")
    header = _header(dtype.str, shape)
    data = (part.astype(dtype, copy=False).tobytes() for part in parts())
    return len(header) + math.prod(shape) * dtype.itemsize, chain([header], data)


@lru_cache(maxsize=64)
def _header(dtype: str, shape: tuple[int, ...]) -> bytes:
    header = io.BytesIO()
    npy.write_array_header_1_0(header, {"descr": dtype, "fortran_order": False, "shape": shape})
    return header.getvalue()
