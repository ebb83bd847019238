"""`native.simd` on the device, where each lane is a thread, so that a CPU's step runs there and gives the same bits.

A kernel that loads, stores or sums across lanes has blocks that are LANES threads wide: a team to each `threadIdx.y`.
"""

import functools
from types import FunctionType
from typing import Any

from numba import cuda
from numpy import float32, int32, uint32

from native.cuda import ptx
from native.cuda.jit import step
from native.simd import LANES


@step
def load(array: Any, index: int) -> float:
    return ptx.load(array, index + cuda.threadIdx.x)


@step
def store(array: Any, index: int, value: float) -> None:
    ptx.store(array, index + cuda.threadIdx.x, value)


@step
def store_bytes(array: Any, index: int, value: float) -> None:
    store(array, index, int32(value) & 255)


@step
def splat(value: float) -> float32:
    return float32(value)


@step
def fma(a: float, b: float, c: float) -> float:
    return cuda.fma(a, b, c)


@step
def maximum(a: float, b: float) -> float:
    return a if a > b else b


@step
def minimum(a: float, b: float) -> float:
    return a if a < b else b


@step
def _opposite(value: float, half: int) -> float:
    team = uint32(0xFFFF << cuda.threadIdx.y % 2 * LANES)  # two share a warp, and one may have no row
    return cuda.shfl_xor_sync(team, value, half)


@step
def total(value: float) -> float:
    for half in (8, 4, 2, 1):
        value = value + _opposite(value, half)
    return value


@step
def largest(value: float) -> float:
    for half in (8, 4, 2, 1):
        value = maximum(value, _opposite(value, half))
    return value


@step
def _lowest_bits_as_exponent(value: float) -> float32:
    return int32(float32(value).view(int32) << 23).view(float32)


@functools.cache
def for_device(cpu_step: Any) -> Any:
    """The step compiled again, with this module's function in place of each of the CPU's that has its name."""
    function = cpu_step.py_func
    names = dict(function.__globals__)
    for name in names.keys() & function.__code__.co_names:
        if name in globals():
            names[name] = globals()[name]
        elif hasattr(names[name], "py_func"):
            names[name] = for_device(names[name])
    return step(FunctionType(function.__code__, names))
