"""The one way that loops are compiled.

Compiled code allocates nothing: its callers pass every array in.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.extending import register_jitable

from novikoff.learning.caching import writable_cache

P = ParamSpec("P")
R = TypeVar("R")

# No fastmath: it reorders sums and fuses multiply-adds, so results would vary by CPU.
# No runtime: it would count references to every array in a tuple, atomically, at each call.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
# import-linter sees to it that these folders hold no compiled code.
_UNCOMPILED = ("encoding", "validation")


def sources_checksum(folder: Path) -> int:
    """Cover every module at any depth, so that none can change or move unnoticed."""
    paths = sorted(one for one in folder.rglob("*.py") if one.parent.name not in _UNCOMPILED)
    return zlib.crc32(b"".join(bytes(one.relative_to(folder)) + one.read_bytes() for one in paths))


# import-linter keeps all compiled code, and all that it calls, in this folder.
_SOURCES = sources_checksum(Path(__file__).parent)


def compiled(function: Callable[P, R], nogil: bool = True) -> Callable[P, R]:
    """Compile a loop that Python calls."""
    # Numba watches only the loop's own file, and would serve old code after an edit to a rule.
    # Its cache files are named after this.
    function.__qualname__ += f"_{_SOURCES:08x}"
    with writable_cache(function, f"{_SOURCES:08x}"):
        return cast(Callable[P, R], numba.njit(nogil=nogil, cache=True, **_OPTIONS)(function))


def brief(function: Callable[P, R]) -> Callable[P, R]:
    """Like `compiled`, for a loop that is over sooner than other threads could take a turn."""
    return compiled(function, nogil=False)


def inner(function: Callable[P, R]) -> Callable[P, R]:
    """Let compiled loops call a function, without the cost of compiling a way in from Python."""
    return register_jitable(**_OPTIONS)(function)


def unordered(function: Callable[P, R]) -> Callable[P, R]:
    """Like `inner`, with sums in any order, which vectorises them. Not for a rule's steps."""
    return register_jitable(fastmath={"reassoc"}, **_OPTIONS)(function)


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Like `inner`, for what runs on every visit: a call would copy its tuples each time."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)
