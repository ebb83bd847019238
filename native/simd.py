"""Sixteen float32 lanes as one value, for the loops that the compiler would not keep in registers.

LLVM splits the vector to fit the processor. Indices are flat, in elements, and unchecked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
FLOATS = ir.VectorType(ir.FloatType(), LANES)


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = Lanes()


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, FLOATS)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), FLOATS.as_pointer())


def _is_floats(array: Any) -> bool:
    """Or packed bytes, which are only copied."""
    return isinstance(array, types.Array) and array.dtype in (types.float32, types.uint32) and array.layout == "C"


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), LANES), order))


def spread(builder: Any, value: Any, count: int = LANES) -> Any:
    """Emit a vector with the value in every lane."""
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))


def add_float_product(builder: Any, a: Any, b: Any, total: Any) -> Any:
    kind = ir.FunctionType(FLOATS, [FLOATS] * 3)
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.fmuladd.v16f32"), [a, b, total])


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=4)

    return (_lanes(array, types.intp), generate) if _is_floats(array) else None


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=4)

    return (types.none(array, types.intp, _lanes), generate) if _is_floats(array) else None


@intrinsic
def store_bytes(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Store the whole parts of values from 0 to 255, at an index in bytes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        integers, small = (ir.VectorType(ir.IntType(bits), LANES) for bits in (32, 8))
        data = builder.bitcast(context.make_array(array)(context, builder, args[0]).data, small.element.as_pointer())
        address = builder.bitcast(builder.gep(data, [args[1]]), small.as_pointer())
        builder.store(builder.trunc(builder.fptosi(args[2], integers), small), address, align=1)

    return types.none(array, types.intp, _lanes), generate


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return spread(builder, args[0])

    return _lanes(types.float32), generate


@intrinsic
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return add_float_product(builder, *args)

    return _lanes(_lanes, _lanes, _lanes), generate


def _lanewise(combine: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def lanewise(typing: Any, a: Any, b: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda context, builder, signature, args: combine(builder, *args)

    return lanewise


def _across(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = args[0]
        for half in (8, 4, 2, 1):
            vector = combine(builder, vector, _shuffle(builder, vector, [lane ^ half for lane in range(LANES)]))
        return builder.extract_element(vector, ir.IntType(32)(0))

    @intrinsic
    def across(typing: Any, vector: Any) -> Any:
        return types.float32(_lanes), generate

    return across


def _define(symbol: Any, operation: Any) -> None:
    @overload(symbol, jit_options={"no_cpython_wrapper": True, "no_cfunc_wrapper": True})
    def on_lanes(a: Any, b: Any) -> Any:
        if a != _lanes or b != _lanes:
            return None

        def apply(a: Any, b: Any) -> Any:
            return operation(a, b)

        return apply


maximum = _lanewise(_larger)
minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
total = _across(ir.IRBuilder.fadd)
largest = _across(_larger)
_define(operator.add, _lanewise(ir.IRBuilder.fadd))
_define(operator.mul, _lanewise(ir.IRBuilder.fmul))
_define(operator.truediv, _lanewise(ir.IRBuilder.fdiv))
