"""exp and the functions made of it, on sixteen lanes, to about float32's own precision."""

import math
from typing import Any

from llvmlite import ir
from numba.extending import intrinsic

from native.jit import step
from native.simd import LANES, fma, maximum, minimum, splat

# Adding this rounds a float32 to a whole number, and leaves that number's biased exponent in the lowest bits.
_ROUNDER = 1.5 * 2**23 + 127
_LOG2_E = math.log2(math.e)
# ln 2 in two parts, the first so short that its multiples are exact.
_LN2_HIGH = 355 / 512
_LN2_LOW = math.log(2) - _LN2_HIGH


@intrinsic
def _lowest_bits_as_exponent(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        integers = ir.VectorType(ir.IntType(32), LANES)
        return builder.bitcast(builder.shl(builder.bitcast(args[0], integers), integers([23] * LANES)), args[0].type)

    return vector(vector), generate


@step(forceinline=True)
def exp(x: Any) -> Any:
    """The argument is held within ±60, so that neither the result nor its products become slow subnormals."""
    x = minimum(maximum(x, splat(-60.0)), splat(60.0))
    rounded = fma(x, splat(_LOG2_E), splat(_ROUNDER))
    twos = rounded + splat(-_ROUNDER)
    rest = fma(twos, splat(-_LN2_LOW), fma(twos, splat(-_LN2_HIGH), x))
    series = fma(rest, splat(1 / 720), splat(1 / 120))
    for coefficient in (1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        series = fma(rest, series, splat(coefficient))
    return series * _lowest_bits_as_exponent(rounded)


@step(forceinline=True)
def sigmoid(x: Any) -> Any:
    return splat(1.0) / (splat(1.0) + exp(x * splat(-1.0)))


@step(forceinline=True)
def tanh(x: Any) -> Any:
    return splat(1.0) + splat(-2.0) / (splat(1.0) + exp(x + x))


@step(forceinline=True)
def rough_tanh(x: Any) -> Any:
    """A fitted ratio of polynomials, within 0.0003: plenty for what is then rounded to a byte."""
    x = minimum(maximum(x, splat(-4.5)), splat(4.5))
    square = x * x
    above = fma(square, fma(square, splat(6.6933016e-4), splat(0.10218753)), splat(0.99983125))
    return x * above / fma(square, fma(square, splat(0.012780962), splat(0.43502680)), splat(1.0))


@step(forceinline=True)
def softplus(x: Any) -> Any:
    small = exp(minimum(x, x * splat(-1.0)))
    z = small / (splat(2.0) + small)  # log(1 + small) = 2 atanh z
    series = splat(2 / 9)
    for coefficient in (2 / 7, 2 / 5, 2 / 3, 2.0):
        series = fma(z * z, series, splat(coefficient))
    return fma(z, series, maximum(x, splat(0.0)))


@step(forceinline=True)
def gelu(x: Any) -> Any:
    """In its tanh form, which is within 0.001."""
    return x * sigmoid(x * fma(x * x, splat(0.0713548), splat(1.5957691)))
