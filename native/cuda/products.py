"""The large network's products of bytes, on the tensor cores.

A warp makes 32 rows of one panel, in its registers. A block's warps read the same rows and panels, and so share them
in the first-level cache, with no barrier. Integer sums may be taken in any order, so each lane loads whatever sixteen
bytes lie together, and the panels are read as they lie in their files.
"""

from typing import Any

from numba import cuda, float32, int32

from native.cuda import ptx
from native.cuda.geometry import SHAPES
from native.cuda.jit import kernel, step
from native.cuda.lanes import for_device
from native.cuda.packing import blocks
from native.layers.functions import gelu
from native.layers.tile import COLUMNS
from native.network.transformer import ADDED, GELU

_WARP = _WARP_ROWS = 32
_ACROSS, _DOWN = SHAPES["WARPS_ACROSS"], SHAPES["WARPS_DOWN"]
_gelu = for_device(gelu)


def multiply(count: int, rounded: Any, ranges: Any, panels: Any, outputs: Any, target: Any, then: int) -> None:
    grid = blocks(len(panels), _ACROSS), blocks(count, _DOWN * _WARP_ROWS)
    _multiply[grid, (_WARP, _ACROSS, _DOWN)](count, rounded, ranges, panels, outputs, target, then)


@step
def _add_products(upper: tuple, lower: tuple, word: int, even: tuple, odd: tuple, sums: tuple) -> tuple:
    """Two words of two of the lane's rows, times the same two words of four of its columns."""
    a = upper[word], lower[word], upper[word + 1], lower[word + 1]
    return (
        ptx.add_byte_products(a, (even[0], odd[0]), sums[0]),
        ptx.add_byte_products(a, (even[1], odd[1]), sums[1]),
        ptx.add_byte_products(a, (even[2], odd[2]), sums[2]),
        ptx.add_byte_products(a, (even[3], odd[3]), sums[3]),
    )


@step
def _add_half(rows: tuple, panels: Any, at: int, sums: tuple) -> tuple:
    """Four words of each of the lane's four rows, times half of the panel."""
    above, below = sums
    for word in (0, 2):
        even, odd = ptx.load_four(panels, at + word * COLUMNS), ptx.load_four(panels, at + (word + 1) * COLUMNS)
        above = _add_products(rows[0], rows[1], word, even, odd, above)
        below = _add_products(rows[2], rows[3], word, even, odd, below)
    return above, below


@step
def _finish_four(sums: tuple, place: int, row: int, column: int, ending: tuple) -> None:
    ranges, outputs, target, then = ending
    width, unit, least = target.shape[1], ptx.load(ranges, 2 * row), ptx.load(ranges, 2 * row + 1)
    units, weights = ptx.load_four(outputs, column), ptx.load_four(outputs, width + column)
    biases, at = ptx.load_four(outputs, 2 * width + column), row * width + column
    a = cuda.fma(float32(sums[0][place]) * unit, units[0], cuda.fma(weights[0], least, biases[0]))
    b = cuda.fma(float32(sums[1][place]) * unit, units[1], cuda.fma(weights[1], least, biases[1]))
    c = cuda.fma(float32(sums[2][place]) * unit, units[2], cuda.fma(weights[2], least, biases[2]))
    d = cuda.fma(float32(sums[3][place]) * unit, units[3], cuda.fma(weights[3], least, biases[3]))
    if then == GELU:
        a, b, c, d = _gelu(a), _gelu(b), _gelu(c), _gelu(d)
    elif then == ADDED:
        old = ptx.load_four(target, at)
        a, b, c, d = a + old[0], b + old[1], c + old[2], d + old[3]
    ptx.store_four(target, at, (a, b, c, d))


@step
def _finish(sums: tuple, count: int, row: int, column: int, ending: tuple) -> None:
    """Eight neighbouring columns of two rows."""
    if row < count:
        _finish_four(sums, 0, row, column, ending)
        _finish_four(sums, 1, row, column + 4, ending)
    if row + 8 < count:
        _finish_four(sums, 2, row + 8, column, ending)
        _finish_four(sums, 3, row + 8, column + 4, ending)


@kernel(launch_bounds=(_WARP * _ACROSS * _DOWN, 2))
def _multiply(count: int, rounded: Any, ranges: Any, panels: Any, outputs: Any, target: Any, then: int) -> None:
    """Written out with tuples, which stay in registers whether or not the compiler unrolls a loop."""
    panel, top = cuda.blockIdx.x * _ACROSS + cuda.threadIdx.y, (cuda.blockIdx.y * _DOWN + cuda.threadIdx.z) * _WARP_ROWS
    if panel >= len(panels) or top >= count:
        return
    group, member = cuda.threadIdx.x >> 2, cuda.threadIdx.x & 3
    row, last, stride, words = top + group, count - 1, rounded.shape[1], panels.shape[1]
    zeros = int32(0), int32(0), int32(0), int32(0)
    left = right = (zeros, zeros, zeros, zeros), (zeros, zeros, zeros, zeros)
    for first in range(0, words, 16):
        word = first + 4 * member
        rows = (
            ptx.load_four(rounded, min(row, last) * stride + 4 * word),
            ptx.load_four(rounded, min(row + 8, last) * stride + 4 * word),
            ptx.load_four(rounded, min(row + 16, last) * stride + 4 * word),
            ptx.load_four(rounded, min(row + 24, last) * stride + 4 * word),
        )
        at = (panel * words + word) * COLUMNS + 4 * group
        left, right = _add_half(rows, panels, at, left), _add_half(rows, panels, at + COLUMNS // 2, right)
    column, ending = panel * COLUMNS + 8 * member, (ranges, outputs, target, then)
    _finish(left[0], count, row, column, ending)
    _finish(left[1], count, row + 16, column, ending)
    _finish(right[0], count, row, column + COLUMNS // 2, ending)
    _finish(right[1], count, row + 16, column + COLUMNS // 2, ending)
