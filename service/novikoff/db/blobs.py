"""The envelope of every binary value: a version, a checksum, and MessagePack with arrays.

docs/contributors/storage.md gives the layout. Released versions never change; a new layout is a
new version.
"""

import struct
import zlib
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

_HEADER = struct.Struct("<3sBBI")
_MAGIC = b"NVK"
_VERSION = 1
_ARRAY = 1


class DamagedBlobError(Exception):
    pass


def pack(content: dict[str, Any], compress: bool = False) -> bytes:
    """Encode a mapping whose values may be NumPy arrays.

    >>> unpack(pack({"rows": np.arange(3), "period": 2}))
    {'rows': array([0, 1, 2]), 'period': 2}
    """
    payload = msgspec.msgpack.encode(content, enc_hook=_from_array)
    if compress:
        payload = zlib.compress(payload, level=1)
    return _HEADER.pack(_MAGIC, _VERSION, compress, zlib.crc32(payload, compress)) + payload


def unpack(blob: bytes) -> dict[str, Any]:
    if len(blob) < _HEADER.size:
        raise DamagedBlobError("A stored value is cut short.")
    magic, version, compressed, checksum = _HEADER.unpack_from(blob)
    payload = memoryview(blob)[_HEADER.size :]
    if magic != _MAGIC or zlib.crc32(payload, compressed) != checksum:
        raise DamagedBlobError("A stored value does not match its checksum.")
    if version != _VERSION:
        raise DamagedBlobError(f"A stored value has format {version}; upgrade Novikoff to read it.")
    content: dict[str, Any] = msgspec.msgpack.decode(
        zlib.decompress(payload) if compressed else payload, ext_hook=_to_array
    )
    return content


def _from_array(array: NDArray[Any]) -> msgspec.msgpack.Ext:
    little = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
    parts = (little.dtype.str, little.shape, little.reshape(-1).view(np.uint8).data)
    return msgspec.msgpack.Ext(_ARRAY, msgspec.msgpack.encode(parts))


def _to_array(code: int, data: memoryview) -> NDArray[Any]:
    dtype, shape, values = msgspec.msgpack.decode(data, type=tuple[str, list[int], memoryview])
    # The copy is aligned and writable; Numba would compile anew for an array that is not.
    return np.frombuffer(values, dtype).reshape(shape).astype(np.dtype(dtype).newbyteorder("="))
