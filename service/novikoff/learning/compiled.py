"""The one way that loops are compiled.

Compiled code allocates nothing: its callers pass every array in.
"""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.extending import register_jitable

P = ParamSpec("P")
R = TypeVar("R")

# No fastmath: it reorders sums and fuses multiply-adds, so results would vary by CPU.
# No runtime: it would count references to every array in a tuple, atomically, at each call.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a loop that Python calls."""
    return cast(Callable[P, R], numba.njit(nogil=True, cache=True, **_OPTIONS)(function))


def inner(function: Callable[P, R]) -> Callable[P, R]:
    """Let compiled loops call a function, without the cost of compiling a way in from Python."""
    return register_jitable(**_OPTIONS)(function)


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Like `inner`, for what runs on every visit: a call would copy its tuples each time."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)
