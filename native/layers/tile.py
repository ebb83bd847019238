"""The innermost block of a matrix product, held in vector registers.

BLAS is not used: its order of summation, and so a sentence's result, depends on how many rows share the call,
and it has no integer products.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from native.layers.instructions import INTS, add_pair_products, add_raised_products, best_for_bytes, excess
from native.simd import FLOATS, LANES, add_float_product, spread

ROWS = 6
COLUMNS = 4 * LANES


@intrinsic
def multiply_tile(typing: Any, source: Any, row: Any, end: Any, column: Any, panel: Any, tile: Any) -> Any:
    """tile[ROWS, COLUMNS] = source[row:, column:] · panel[depth, COLUMNS], for the rows before `end`.

    The two factors are both float32; or both int32, which each hold two int16; or the source is uint32 and the panel
    int32, and each holds four bytes. The tile is float32. Integer sums are exact, so every processor gives the same.
    """
    is_float = source.dtype == types.float32
    vector = FLOATS if is_float else INTS

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        inputs, weights, out = (context.make_array(signature.args[i])(context, builder, args[i]) for i in (0, 4, 5))
        first, end, column = args[1:4]
        size, depth = first.type, builder.extract_value(weights.shape, 0)
        triple, processor, features = context.codegen().magic_tuple()
        add_product = {
            types.float32: add_float_product,
            types.int32: add_pair_products,
            types.uint32: best_for_bytes(triple, processor, features),
        }[source.dtype]

        def address(array: Any, offset: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())

        def multiply(rows: int, strip: int) -> None:
            starts = []
            for offset in range(rows):
                wanted = builder.add(first, size(offset))
                index = builder.select(builder.icmp_signed("<", wanted, end), wanted, first)
                start = builder.add(builder.mul(index, builder.extract_value(inputs.shape, 1)), column)
                starts.append(builder.gep(inputs.data, [start]))
            zeros = [vector.element(0)] * rows
            if add_product is add_raised_products:
                zeros = [builder.neg(excess(builder, start, depth)) for start in starts]
            for left in range(0, COLUMNS, strip):
                multiply_strip(starts, zeros, range(left, left + strip, LANES))

        def multiply_strip(starts: list, zeros: list, lanes: range) -> None:
            sums = [[cgutils.alloca_once_value(builder, spread(builder, zero)) for _ in lanes] for zero in zeros]
            with cgutils.for_range(builder, depth) as loop:
                line = builder.mul(loop.index, size(COLUMNS))
                factors = [builder.load(address(weights, builder.add(line, size(lane))), align=4) for lane in lanes]
                for start, row_sums in zip(starts, sums, strict=True):
                    value = spread(builder, builder.load(builder.gep(start, [loop.index])))
                    for factor, total in zip(factors, row_sums, strict=True):
                        builder.store(add_product(builder, value, factor, builder.load(total)), total)
            for offset, row_sums in enumerate(sums):
                for lane, total in zip(lanes, row_sums, strict=True):
                    value = builder.load(total) if is_float else builder.sitofp(builder.load(total), FLOATS)
                    builder.store(builder.bitcast(value, vector), address(out, size(offset * COLUMNS + lane)), align=4)

        with builder.if_else(builder.icmp_signed("==", builder.add(first, size(1)), end)) as (alone, several):
            with alone:
                multiply(1, COLUMNS)
            with several:
                # Only AVX-512 has the registers for the whole tile; other processors take it in strips.
                multiply(ROWS, COLUMNS if "+avx512f" in features else LANES)

    if is_float != (panel.dtype == types.float32) or any(array.layout != "C" for array in (source, panel, tile)):
        return None
    return types.none(source, types.intp, types.intp, types.intp, panel, tile), generate
