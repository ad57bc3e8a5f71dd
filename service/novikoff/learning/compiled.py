"""The one way that loops are compiled."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    # No fastmath: it reorders sums and fuses multiply-adds, so results would vary by CPU.
    return cast(Callable[P, R], numba.njit(nogil=True, cache=True)(function))
