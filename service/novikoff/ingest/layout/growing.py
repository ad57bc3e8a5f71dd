"""An array that is filled a piece at a time."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class GrowingArray:
    """Unlike `array.array` it can reserve room, which spares it most of its copying.

    >>> grown = GrowingArray(np.int64)
    >>> grown.extend([1, 2]), grown.reserve(10), grown.extend([3]), grown.values
    (None, None, None, array([1, 2, 3]))
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self._room: NDArray[Any] = np.empty(0, dtype)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    @property
    def values(self) -> NDArray[Any]:
        return self._room[: self._count]

    def reserve(self, count: int) -> None:
        """Room that is never written takes no memory."""
        if count > len(self._room):
            room = np.empty(max(count, len(self._room) * 3 // 2), self._room.dtype)
            room[: self._count] = self.values
            self._room = room

    def extend(self, values: NDArray[Any] | list[Any]) -> None:
        end = self._count + len(values)
        self.reserve(end)
        self._room[self._count : end] = values
        self._count = end
