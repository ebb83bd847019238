"""`total + a · b` on sixteen lanes, for each kind of integer and processor, as LLVM's instructions."""

from functools import cache, partial
from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils

from native.simd import LANES

_BYTE, _INT = ir.IntType(8), ir.IntType(32)
INTS = ir.VectorType(_INT, LANES)
_SUM_OF_BYTES = """
declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>)
define i32 @sum(<16 x i8> %a, <16 x i8> %b) {
    %x = zext <16 x i8> %a to <16 x i32>
    %y = zext <16 x i8> %b to <16 x i32>
    %products = mul <16 x i32> %x, %y
    %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %products)
    ret i32 %sum
}
"""


def add_pair_products(builder: Any, a: Any, b: Any, total: Any) -> Any:
    """Each lane holds two int16. LLVM knows this pattern as one instruction: vpdpwssd, or else pmaddwd."""
    halves, wide = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(_INT, 2 * LANES)
    products = builder.mul(*(builder.sext(builder.bitcast(pairs, halves), wide) for pairs in (a, b)))
    even, odd = (builder.shuffle_vector(products, products, INTS(list(range(i, 2 * LANES, 2)))) for i in (0, 1))
    return builder.add(total, builder.add(even, odd))


def _add_byte_products(builder: Any, a: Any, b: Any, total: Any) -> Any:
    """Each lane holds four bytes, unsigned in `a`. They go as two pairs, since pmaddubsw would saturate."""
    halves = ir.VectorType(ir.IntType(16), 2 * LANES)
    a, b, byte = builder.bitcast(a, halves), builder.bitcast(b, halves), halves([8] * 2 * LANES)
    total = add_pair_products(builder, builder.lshr(a, byte), builder.ashr(b, byte), total)
    low = builder.lshr(builder.shl(a, byte), byte), builder.ashr(builder.shl(b, byte), byte)
    return add_pair_products(builder, *low, total)


def _add_by_instruction(name: str, width: int, factor: Any, builder: Any, a: Any, b: Any, total: Any) -> Any:
    """The instruction adds to `width` lanes at a time, and takes its two factors as the type `factor`."""

    def pick(first: Any, second: Any, start: int, count: int) -> Any:
        return builder.shuffle_vector(first, second, ir.VectorType(_INT, count)(list(range(start, start + count))))

    part, sums = ir.VectorType(_INT, width), []
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(part, [part, factor, factor]), name)
    for start in range(0, LANES, width):
        factors = [builder.bitcast(pick(x, x, start, width), factor) for x in (a, b)]
        sums.append(builder.call(function, [pick(total, total, start, width), *factors]))
    while len(sums) > 1:
        sums = [pick(low, high, 0, 2 * low.type.count) for low, high in zip(sums[::2], sums[1::2], strict=True)]
    return sums[0]


def add_raised_products(builder: Any, a: Any, b: Any, total: Any) -> Any:
    """ARM's udot wants both factors unsigned, so each byte of `b` is raised by 128. `excess` undoes that."""
    raised, factor = builder.xor(b, INTS([0x80808080] * LANES)), ir.VectorType(_BYTE, 16)
    return _add_by_instruction("llvm.aarch64.neon.udot.v4i32.v16i8", 4, factor, builder, a, raised, total)


def excess(builder: Any, row: Any, depth: Any) -> Any:
    """128 times the sum of a row's bytes, of which it has four for each step of depth."""
    total, row = cgutils.alloca_once_value(builder, _INT(0)), builder.bitcast(row, _BYTE.as_pointer())
    with cgutils.for_range(builder, builder.mul(depth, depth.type(4))) as loop:
        value = builder.zext(builder.load(builder.gep(row, [loop.index])), _INT)
        builder.store(builder.add(builder.load(total), value), total)
    return builder.mul(builder.load(total), _INT(128))


@cache
def best_for_bytes(triple: str, processor: str, features: str) -> Any:
    for feature, width in ("+avx512vnni", 16), ("+avxvnni", 8):
        if feature in features.split(","):
            name = f"llvm.x86.avx512.vpdpbusd.{32 * width}"
            return partial(_add_by_instruction, name, width, ir.VectorType(_INT, width))
    if triple.startswith(("aarch64", "arm64")):
        # The features listed leave out those that the processor's name implies, so see what LLVM itself would use.
        machine = binding.Target.from_triple(triple).create_target_machine(processor, features)
        if "udot" in machine.emit_assembly(binding.parse_assembly(_SUM_OF_BYTES)):
            return add_raised_products
    return _add_byte_products
