"""Row copies, affine layers and the LSTM step. A window comes as three arguments: array, top and left."""

import math
from typing import Any

from numba import cuda, float32

from native.cuda.jit import kernel, step
from native.cuda.tile import DEPTH, SPAN, TILE, multiply_tile, place, thread_lanes, tiled_kernel


@kernel
def gather(
    width: int, indices: Any, source: Any, source_top: int, source_left: int, target: Any, top: int, left: int
) -> None:
    """A block to a row."""
    row = cuda.blockIdx.x
    index = indices[row]
    for column in range(cuda.threadIdx.x, width, cuda.blockDim.x):
        target[top + row, left + column] = (
            source[source_top + index, source_left + column] if index >= 0 else float32(0)
        )


@tiled_kernel
def affine(
    count: int,
    weight: Any,
    bias: Any,
    width: int,
    source: Any,
    source_top: int,
    source_left: int,
    target: Any,
    top: int,
    left: int,
    floor: float,
) -> None:
    sums = cuda.local.array((SPAN, SPAN), float32)
    multiply_tile(count, source, source_top, source_left, weight, bias, sums)
    row_lane, column_lane = thread_lanes()
    for i in range(SPAN):
        row = cuda.blockIdx.x * TILE + place(row_lane, i)
        for j in range(SPAN):
            column = cuda.blockIdx.y * TILE + place(column_lane, j)
            if row < count and column < width:
                target[top + row, left + column] = max(sums[i, j], floor)


@step
def _sigmoid(x: float) -> float:
    return float32(0.5) + float32(0.5) * math.tanh(float32(0.5) * x)


@tiled_kernel
def lstm(
    count: int,
    weight: Any,
    bias: Any,
    width: int,
    source: Any,
    source_top: int,
    source_left: int,
    target: Any,
    top: int,
    left: int,
) -> None:
    """A unit's four gates are four neighbouring columns, so the thread that summed them updates the cell."""
    sums = cuda.local.array((SPAN, SPAN), float32)
    multiply_tile(count, source, source_top, source_left, weight, bias, sums)
    row_lane, column_lane = thread_lanes()
    units = width // 4
    for i in range(SPAN):
        row = cuda.blockIdx.x * TILE + place(row_lane, i)
        for run in range(SPAN // 4):
            j = 4 * run
            unit = (cuda.blockIdx.y * TILE + place(column_lane, j)) // 4
            if row < count and unit < units:
                cell = source[source_top + row, source_left + weight.shape[1] * DEPTH + unit]
                cell = _sigmoid(sums[i, j + 1]) * cell + _sigmoid(sums[i, j]) * math.tanh(sums[i, j + 2])
                target[top + row, left + unit] = _sigmoid(sums[i, j + 3]) * math.tanh(cell)
                target[top + row, left + units + unit] = cell
