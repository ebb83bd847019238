"""The innermost block of a matrix product, held in vector registers.

BLAS is not used: its order of summation, and so a sentence's result, depends on how many rows share the call,
and it has no integer products.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from native.simd import LANES

ROWS = 6
COLUMNS = 4 * LANES

_INT = ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(_INT, LANES)


def _add_float_product(builder: Any, a: Any, b: Any, total: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS] * 3)
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.fmuladd.v16f32"), [a, b, total])


def _add_pair_products(builder: Any, a: Any, b: Any, total: Any) -> Any:
    """Each lane holds two int16. LLVM knows this pattern as one instruction: vpdpwssd, or else pmaddwd."""
    halves, wide = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(_INT, 2 * LANES)
    products = builder.mul(*(builder.sext(builder.bitcast(pairs, halves), wide) for pairs in (a, b)))
    even, odd = (builder.shuffle_vector(products, products, _INTS(list(range(i, 2 * LANES, 2)))) for i in (0, 1))
    return builder.add(total, builder.add(even, odd))


def _add_byte_products(builder: Any, a: Any, b: Any, total: Any) -> Any:
    """Each lane holds four bytes, unsigned in `a`. They go as two pairs, since pmaddubsw would saturate."""
    halves = ir.VectorType(ir.IntType(16), 2 * LANES)
    a, b, byte = builder.bitcast(a, halves), builder.bitcast(b, halves), halves([8] * 2 * LANES)
    total = _add_pair_products(builder, builder.lshr(a, byte), builder.ashr(b, byte), total)
    low = builder.lshr(builder.shl(a, byte), byte), builder.ashr(builder.shl(b, byte), byte)
    return _add_pair_products(builder, *low, total)


def _add_byte_products_at_once(builder: Any, a: Any, b: Any, total: Any) -> Any:
    kind = ir.FunctionType(_INTS, [_INTS] * 3)
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx512.vpdpbusd.512")
    return builder.call(function, [total, a, b])


def _add_byte_products_by_halves(builder: Any, a: Any, b: Any, total: Any) -> Any:
    half, sums = ir.VectorType(_INT, LANES // 2), []
    kind = ir.FunctionType(half, [half] * 3)
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx512.vpdpbusd.256")
    for lanes in range(LANES // 2), range(LANES // 2, LANES):
        sums.append(builder.call(function, [builder.shuffle_vector(x, x, half(list(lanes))) for x in (total, a, b)]))
    return builder.shuffle_vector(*sums, _INTS(list(range(LANES))))


@intrinsic
def multiply_tile(typing: Any, source: Any, row: Any, end: Any, column: Any, panel: Any, tile: Any) -> Any:
    """tile[ROWS, COLUMNS] = source[row:, column:] · panel[depth, COLUMNS], for the rows before `end`.

    The two factors are both float32; or both int32, which each hold two int16; or the source is uint32 and the panel
    int32, and each holds four bytes. The tile is float32. Integer sums are exact, so every processor gives the same.
    """
    is_float = source.dtype == types.float32
    vector = _FLOATS if is_float else _INTS

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        inputs, weights, out = (context.make_array(signature.args[i])(context, builder, args[i]) for i in (0, 4, 5))
        first, end, column = args[1:4]
        size, features = first.type, context.codegen().magic_tuple()[2]
        on_bytes = {"+avx512vnni": _add_byte_products_at_once, "+avxvnni": _add_byte_products_by_halves}
        add_product = {
            types.float32: _add_float_product,
            types.int32: _add_pair_products,
            types.uint32: next(
                (on_bytes[name] for name in on_bytes if name in features.split(",")), _add_byte_products
            ),
        }[source.dtype]

        def address(array: Any, offset: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())

        def multiply(rows: int, lanes: range) -> None:
            starts = []
            for offset in range(rows):
                wanted = builder.add(first, size(offset))
                index = builder.select(builder.icmp_signed("<", wanted, end), wanted, first)
                start = builder.add(builder.mul(index, builder.extract_value(inputs.shape, 1)), column)
                starts.append(builder.gep(inputs.data, [start]))
            sums = [[cgutils.alloca_once_value(builder, vector(None)) for _ in lanes] for _ in starts]
            with cgutils.for_range(builder, builder.extract_value(weights.shape, 0)) as loop:
                line = builder.mul(loop.index, size(COLUMNS))
                factors = [builder.load(address(weights, builder.add(line, size(lane))), align=4) for lane in lanes]
                for start, row_sums in zip(starts, sums, strict=True):
                    value = builder.load(builder.gep(start, [loop.index]))
                    value = builder.insert_element(vector(None), value, _INT(0))
                    value = builder.shuffle_vector(value, value, _INTS(None))
                    for factor, total in zip(factors, row_sums, strict=True):
                        builder.store(add_product(builder, value, factor, builder.load(total)), total)
            for offset, row_sums in enumerate(sums):
                for lane, total in zip(lanes, row_sums, strict=True):
                    value = builder.load(total) if is_float else builder.sitofp(builder.load(total), _FLOATS)
                    builder.store(builder.bitcast(value, vector), address(out, size(offset * COLUMNS + lane)), align=4)

        # Only AVX-512 has the registers for the whole tile; other processors take it in strips.
        strip = COLUMNS if "+avx512f" in features else LANES
        with builder.if_else(builder.icmp_signed("==", builder.add(first, size(1)), end)) as (alone, several):
            with alone:
                multiply(1, range(0, COLUMNS, LANES))
            with several:
                for left in range(0, COLUMNS, strip):
                    multiply(ROWS, range(left, left + strip, LANES))

    if is_float != (panel.dtype == types.float32) or any(array.layout != "C" for array in (source, panel, tile)):
        return None
    return types.none(source, types.intp, types.intp, types.intp, panel, tile), generate
