"""Machine words: the few operations on them that numba lacks. None of them checks bounds."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from native.jit import step

EACH_BYTE = np.uint64(0x0101010101010101)
_HIGH_BITS = np.uint64(0x8080808080808080)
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
def first_marked(typing: Any, marks: Any) -> Any:
    """The place of the lowest byte that is not zero, or 8."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.lshr(builder.cttz(args[0], ir.IntType(1)(0)), _I64(3))

    return types.int64(types.uint64), build


@step
def bytes_below(eight: np.uint64, limit: int) -> np.uint64:
    """A mark on each byte below `limit`. Bytes after the first such one may be marked wrongly."""
    return (eight - EACH_BYTE * np.uint64(limit)) & ~eight & _HIGH_BITS


@step
def scramble(value: np.uint64) -> np.uint64:
    """A one-to-one map under which each bit depends on all the others."""
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return value ^ (value >> np.uint64(32))
