"""Eight floats, or four complex numbers, that compiled code works on at once.

The compiler finds such instructions by itself for a plain loop, but not for a Fourier transform. LLVM turns these into
whatever the processor has. Places count floats, and are not checked against the array's length.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

LANE_COUNT = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANE_COUNT)
Lanes = Any


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Any) -> None:
        super().__init__(manager, lanes, _VECTOR)


def _instruction(define: Callable[..., Any]) -> Callable[..., Any]:
    """Numba itself gives the first argument."""
    return intrinsic(define)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


def _mask(places: tuple[int, ...]) -> ir.Constant:
    return ir.Constant(ir.VectorType(ir.IntType(32), LANE_COUNT), list(places))


@_instruction
def load(_: Any, floats: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _LANES(floats, types.intp), emit


@_instruction
def store(_: Any, floats: Any, place: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.none(floats, types.intp, _LANES), emit


@_instruction
def repeated(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _mask((0,) * LANE_COUNT))

    return _LANES(types.float32), emit


@_instruction
def total_of(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        for distance in (4, 2, 1):
            others = _mask(tuple(lane ^ distance for lane in range(LANE_COUNT)))
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, others))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(_LANES), emit


def picker(*places: int) -> Callable[[Lanes, Lanes], Lanes]:
    """A function that takes these places from its two arguments, laid end to end."""

    def pick(_: Any, one: Any, other: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.shuffle_vector(*arguments, _mask(places))

        return _LANES(_LANES, _LANES), emit

    return _instruction(pick)


def _define(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    @_instruction
    def apply(_: Any, one: Any, other: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _LANES(_LANES, _LANES), emit

    overload(symbol)(lambda one, other: (lambda one, other: apply(one, other)) if one == other == _LANES else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
