"""An *octet* is eight float64 numbers in one vector, for compiled code.

Arithmetic, comparisons and `max` work on each of the eight alone, and round as they do on
one number. A plain number counts as eight alike.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

SIZE = 8
Octet = Any

_INT = ir.IntType(32)
_NUMBERS, _FLAGS = ir.VectorType(ir.DoubleType(), SIZE), ir.VectorType(ir.IntType(1), SIZE)


class _Kind(types.Type):
    pass


_OCTET, _MASK = _Kind("octet"), _Kind("mask")


@register_model(_Kind)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Kind) -> None:
        super().__init__(manager, kind, _NUMBERS if kind == _OCTET else _FLAGS)  # type: ignore[no-untyped-call]


def _emitter(build: Callable[..., Any]) -> Callable[..., Any]:
    """Hand `build` the builder and the operands, each as a vector."""

    def spread(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, _Kind):
            return value
        number = context.cast(builder, value, kind, types.float64)
        one = builder.insert_element(_NUMBERS(None), number, _INT(0))
        return builder.shuffle_vector(one, one, ir.VectorType(_INT, SIZE)(None))

    return lambda context, builder, signature, values: build(
        builder,
        *(spread(context, builder, *one) for one in zip(signature.args, values, strict=True)),
    )


def _define(function: Any, result: _Kind, build: Callable[[Any, Any, Any], Any]) -> None:
    def takes(*kinds: Any) -> bool:
        return len(kinds) == 2 and any(isinstance(kind, _Kind) for kind in kinds)

    @infer_global(function)  # type: ignore[no-untyped-call]
    class Typing(AbstractTemplate):
        def generic(self, kinds: Any, _: Any) -> Any:
            return result(*kinds) if takes(*kinds) else None

    for pair in ((_Kind, _Kind), (_Kind, types.Number), (types.Number, _Kind)):
        lower_builtin(function, *pair)(_emitter(build))  # type: ignore[no-untyped-call]


def _compare(sign: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, one, other: builder.fcmp_ordered(sign, one, other)


def _pick(sign: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, one, other: builder.select(
        builder.fcmp_ordered(sign, other, one), other, one
    )


_define(operator.add, _OCTET, ir.IRBuilder.fadd)
_define(operator.sub, _OCTET, ir.IRBuilder.fsub)
_define(operator.mul, _OCTET, ir.IRBuilder.fmul)
_define(operator.le, _MASK, _compare("<="))
_define(operator.gt, _MASK, _compare(">"))
_define(operator.xor, _MASK, ir.IRBuilder.xor)
_define(max, _OCTET, _pick(">"))


def _place(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, _NUMBERS.as_pointer()), [values[1]])


def _load(_: Any, table: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_place(context, builder, signature, values), align=8)

    return _OCTET(table, types.intp), emit


def _store(_: Any, table: Any, row: Any, octet: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _place(context, builder, signature, values), align=8)

    return types.void(table, types.intp, _OCTET), emit


def _spread(_: Any, number: Any) -> Any:
    return _OCTET(number), _emitter(lambda builder, octet: octet)


def _where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    return _OCTET(mask, chosen, otherwise), _emitter(ir.IRBuilder.select)


def _any_of(_: Any, mask: Any) -> Any:
    def build(builder: Any, flags: Any) -> Any:
        bits = ir.IntType(SIZE)
        return builder.icmp_unsigned("!=", builder.bitcast(flags, bits), bits(0))

    return types.boolean(mask), _emitter(build)


def _fused(_: Any, total: Any, one: Any, other: Any) -> Any:
    def build(builder: Any, total: Any, one: Any, other: Any) -> Any:
        return builder.fadd(total, builder.fmul(one, other, flags=["contract"]), flags=["contract"])

    return _OCTET(total, one, other), _emitter(build)


load = cast(Callable[[Any, int], Octet], intrinsic(_load))
store = cast(Callable[[Any, int, Octet], None], intrinsic(_store))
"""Both take a table of eight columns, and the number of a row."""
spread = cast(Callable[[float], Octet], intrinsic(_spread))
where = cast(Callable[[Octet, Octet, Octet], Octet], intrinsic(_where))
any_of = cast(Callable[[Octet], bool], intrinsic(_any_of))
fused = cast(Callable[[Octet, Octet, float], Octet], intrinsic(_fused))
"""total + one·other, which some CPUs round only once. For estimates alone."""
