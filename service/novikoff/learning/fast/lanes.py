"""Vector operations, prefetching and a wide product, which Numba's language lacks.

They are written in LLVM's portable form, which it lowers to whatever the CPU has.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

LANES = 16
LINE_BYTES = 64

Shorts = NDArray[np.int16]
Singles = NDArray[np.float32]

_INT = ir.IntType(32)
_ADDRESS = ir.IntType(8).as_pointer()
_SINGLES = ir.VectorType(ir.FloatType(), LANES)
_SHORTS = ir.VectorType(ir.IntType(16), LANES)


def aligned_zeros(count: int, dtype: type[np.generic]) -> NDArray[Any]:
    """Start on a cache line, so that no vector straddles two."""
    size = count * np.dtype(dtype).itemsize
    room = np.zeros(size + LINE_BYTES, np.uint8)
    start = -room.ctypes.data % LINE_BYTES
    return room[start : start + size].view(dtype)


def _variable(builder: Any, value: Any) -> Any:
    with builder.goto_entry_block():
        place = builder.alloca(value.type)
    builder.store(value, place)
    return place


def _declared(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    return builder.module.declare_intrinsic(name, fnty=ir.FunctionType(result, arguments))


def _array(context: Any, builder: Any, signature: Any, values: Any, place: int) -> Any:
    return context.make_array(signature.args[place])(context, builder, values[place])


def _operands(context: Any, builder: Any, signature: Any, values: Any) -> tuple[Any, Any]:
    singles, shorts = (_array(context, builder, signature, values, place) for place in (0, 1))
    return singles, builder.gep(shorts.data, [values[2]])


def _vector_at(builder: Any, data: Any, start: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(data, [start]), kind.as_pointer())


def _load_both(builder: Any, singles: Any, shorts: Any, start: Any) -> tuple[Any, Any]:
    whole = builder.load(_vector_at(builder, shorts, start, _SHORTS), align=2)
    return (
        builder.load(_vector_at(builder, singles.data, start, _SINGLES), align=4),
        builder.sitofp(whole, _SINGLES),
    )


@contextmanager
def _every(builder: Any, step: int, count: Any) -> Iterator[Any]:
    """Emit a loop over 0, step, 2·step, … below `count`. It runs at least once."""
    before, body, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.branch(body)
    builder.position_at_end(body)
    place = builder.phi(count.type)
    yield place
    following = builder.add(place, count.type(step))
    place.add_incoming(count.type(0), before)
    place.add_incoming(following, builder.block)
    again = builder.cbranch(builder.icmp_signed("<", following, count), body, after)
    # These loops turn a few times, and unrolled they spend longer on choosing a way in.
    module = builder.module
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = (loop, module.add_metadata(["llvm.loop.unroll.disable"]))
    again.set_metadata("llvm.loop", loop)
    builder.position_at_end(after)


def _dot(_: Any, singles: Any, shorts: Any, first: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = _operands(context, builder, signature, values)
        sums = _variable(builder, _SINGLES(None))
        with _every(builder, LANES, left.nitems) as start:
            products = builder.fmul(*_load_both(builder, left, right, start), flags=["contract"])
            builder.store(builder.fadd(builder.load(sums), products, flags=["contract"]), sums)
        single = _SINGLES.element
        add_up = _declared(
            builder, f"llvm.vector.reduce.fadd.v{LANES}f32", single, single, _SINGLES
        )
        return builder.call(add_up, [single(-0.0), builder.load(sums)], fastmath=["reassoc"])

    return types.float32(singles, shorts, types.intp), emit


def _add_multiple(_: Any, singles: Any, shorts: Any, first: Any, factor: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        left, right = _operands(context, builder, signature, values)
        one = builder.insert_element(_SINGLES(None), values[3], _INT(0))
        factors = builder.shuffle_vector(one, one, ir.VectorType(_INT, LANES)(None))
        with _every(builder, LANES, left.nitems) as start:
            old, terms = _load_both(builder, left, right, start)
            new = builder.fadd(old, builder.fmul(factors, terms))
            builder.store(new, _vector_at(builder, left.data, start, _SINGLES), align=4)

    return types.void(singles, shorts, types.intp, types.float32), emit


def _prefetch(_: Any, array: Any, first: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = _array(context, builder, signature, values, 0).data
        hint = _declared(builder, "llvm.prefetch.p0", ir.VoidType(), _ADDRESS, _INT, _INT, _INT)
        to_read, keep_close, as_data = _INT(0), _INT(3), _INT(1)
        start = builder.gep(data, [values[1]])
        with _every(builder, LINE_BYTES * 8 // array.dtype.bitwidth, values[2]) as place:
            cell = builder.bitcast(builder.gep(start, [place]), _ADDRESS)
            builder.call(hint, [cell, to_read, keep_close, as_data])

    return types.void(array, types.intp, types.intp), emit


def _folded_product(_: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide, word = ir.IntType(128), ir.IntType(64)
        product = builder.mul(*(builder.zext(value, wide) for value in values))
        return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), word)

    return types.uint64(types.uint64, types.uint64), emit


dot = cast(Callable[[Singles, Shorts, int], float], intrinsic(_dot))
"""Sum the products in float32, each lane on its own and then the lanes in any order.

The singles fill whole vectors, and meet as many shorts from the given place on.
"""

add_multiple = cast(Callable[[Singles, Shorts, int, float], None], intrinsic(_add_multiple))
"""singles += factor·shorts, in float32, on arrays as for `dot`."""

prefetch = cast(Callable[[NDArray[Any], int, int], None], intrinsic(_prefetch))
"""Ask for so many elements from a place on to be cached. A place beyond the array is harmless."""

folded_product = cast(Callable[[np.uint64, np.uint64], np.uint64], intrinsic(_folded_product))
"""The upper half of a 128-bit product, xor its lower half."""
