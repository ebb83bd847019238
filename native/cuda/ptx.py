"""Instructions that numba does not offer. Indices are flat, in elements, and unchecked."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.cuda.extending import intrinsic

_INT, _FLOAT = ir.IntType(32), ir.FloatType()


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args))

    return array.dtype(array, types.intp), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, array, *args[:2]))

    return types.none(array, types.intp, array.dtype), generate


@intrinsic
def load_four(typing: Any, array: Any, index: Any) -> Any:
    """Sixteen aligned bytes, as four float32 from an array of them, and as four int32 from any other."""
    kind, element = (types.float32, _FLOAT) if array.dtype == types.float32 else (types.int32, _INT)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(_address(context, builder, array, *args), ir.VectorType(element, 4).as_pointer())
        vector = builder.load(address, align=16)
        values = [builder.extract_element(vector, _INT(place)) for place in range(4)]
        return context.make_tuple(builder, signature.return_type, values)

    return types.UniTuple(kind, 4)(array, types.intp), generate


@intrinsic
def store_four(typing: Any, array: Any, index: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(_FLOAT, 4)(None)
        for place in range(4):
            vector = builder.insert_element(vector, builder.extract_value(args[2], place), _INT(place))
        address = builder.bitcast(_address(context, builder, array, *args[:2]), vector.type.as_pointer())
        builder.store(vector, address, align=16)

    return types.none(array, types.intp, types.UniTuple(types.float32, 4)), generate


@intrinsic
def rounded_product(typing: Any, a: Any, b: Any) -> Any:
    """a * b, which the compiler may not fuse with a sum that follows."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.asm(ir.FunctionType(_FLOAT, [_FLOAT] * 2), "mul.rn.f32 $0, $1, $2;", "=f,f,f", args, False)

    return types.float32(types.float32, types.float32), generate


@intrinsic
def add_byte_products(typing: Any, a: Any, b: Any, sums: Any) -> Any:
    """sums[16, 8] + a[16, 32] · b[32, 8] on the tensor cores, with `a` unsigned. A whole warp calls it together.

    Lane 4 g + m holds, in words of four bytes: words m and m + 4 of rows g and g + 8 of `a`, the row changing first;
    words m and m + 4 of column g of `b`; and columns 2 m and 2 m + 1 of the sums' rows g and g + 8.
    """
    text = "mma.sync.aligned.m16n8k32.row.col.s32.u8.s8.s32 {$0,$1,$2,$3}, {$4,$5,$6,$7}, {$8,$9}, {$10,$11,$12,$13};"

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = [builder.extract_value(each, place) for each in args for place in range(each.type.count)]
        kind = ir.FunctionType(ir.LiteralStructType([_INT] * 4), [_INT] * 10)
        new = builder.asm(kind, text, ",".join(["=r"] * 4 + ["r"] * 10), words, True)
        return context.make_tuple(builder, signature.return_type, [builder.extract_value(new, at) for at in range(4)])

    four, two = types.UniTuple(types.int32, 4), types.UniTuple(types.int32, 2)
    return four(four, two, four), generate
