"""Keep what is worked out from a matrix for as long as the matrix lives. That must not change."""

import threading
import weakref
from collections.abc import Callable
from typing import Generic, TypeVar

from novikoff.learning.arrays import Features

T = TypeVar("T")


class Derived(Generic[T]):
    """Calls `build` once for each matrix, however many threads ask."""

    def __init__(self, build: Callable[[Features], T]) -> None:
        self._build = build
        self._kept: dict[int, T] = {}
        self._building = threading.RLock()

    def has(self, features: Features) -> bool:
        return id(features) in self._kept

    def __call__(self, features: Features) -> T:
        key = id(features)
        if key not in self._kept:
            with self._building:
                if key not in self._kept:
                    self._kept[key] = self._build(features)
                    weakref.finalize(features, self._kept.pop, key)
        return self._kept[key]
