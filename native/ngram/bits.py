"""Machine words: the few operations on them that numba lacks. None of them checks bounds."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from native.jit import step
from native.pointers import intrinsic
from native.simd import spread

EACH_BYTE = np.uint64(0x0101010101010101)
SPAN = 64  # items that `marks_between` reads
_I32, _I64 = ir.IntType(32), ir.IntType(64)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.bitcast(builder.gep(array.data, [args[1]]), _I64.as_pointer())


@intrinsic
def load_eight(typing: Any, array: Any, index: Any) -> Any:
    """The eight bytes that start at `array[index]`, the first of them lowest."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=1)

    return types.uint64(array, types.int64), build


@intrinsic
def item_bytes(typing: Any, array: Any) -> Any:
    """`array.itemsize` as a constant, which the compiler can fold."""
    return types.int64(array), lambda *_: _I64(array.dtype.bitwidth // 8)


@intrinsic
def store_eight(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=1)

    return types.void(array, types.int64, types.uint64), build


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into the cache. Any index is safe."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _I32(0), _I32(3), _I32(1)])

    return types.void(array, types.int64), build


@intrinsic
def marks_between(typing: Any, array: Any, index: Any, low: Any, high: Any) -> Any:
    """A bit for each of `SPAN` unsigned items from `array[index]` on, set if it is from `low` to `high`."""
    vector = ir.VectorType(ir.IntType(array.dtype.bitwidth), SPAN)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def as_items(value: Any) -> Any:
            return spread(builder, builder.trunc(value, vector.element), SPAN)

        items = builder.load(builder.bitcast(_address(context, builder, signature, args), vector.as_pointer()), align=1)
        above, room = builder.sub(items, as_items(args[2])), as_items(builder.sub(args[3], args[2]))
        return builder.bitcast(builder.icmp_unsigned("<=", above, room), _I64)

    return types.uint64(array, types.int64, types.int64, types.int64), build


@intrinsic
def lowest_bit(typing: Any, marks: Any) -> Any:
    """The place of the lowest bit that is set, or 64."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(types.uint64), build


@intrinsic
def folded_product(typing: Any, one: Any, other: Any) -> Any:
    """The upper half of the 128-bit product, xor the lower."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
        return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), _I64)

    return types.uint64(types.uint64, types.uint64), build


@intrinsic
def choose(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A conditional value that the compiler does not turn into a branch."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = ir.IntType(if_true.bitwidth)
        chosen = builder.select(args[0], builder.bitcast(args[1], bits), builder.bitcast(args[2], bits))
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return builder.bitcast(chosen, args[1].type)

    return if_true(types.boolean, if_true, if_true), build


@step
def bytes_below(eight: np.uint64, limit: int) -> np.uint64:
    """A mark on each byte below `limit`. Bytes after the first such one may be marked wrongly."""
    return (eight - EACH_BYTE * np.uint64(limit)) & ~eight & (EACH_BYTE << np.uint64(7))


@step
def first_marked(marks: np.uint64) -> int:
    """The place of the lowest byte that is not zero, or 8."""
    return lowest_bit(marks) >> 3
