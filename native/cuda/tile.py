"""The tiled matrix product that the affine, LSTM and projection kernels share.

A block makes TILE x TILE sums, 8 x 8 in each thread's registers. Slices DEPTH deep pass through two buffers of shared
memory, so the next is fetched while the last is multiplied, with one barrier a slice. Each sum is taken in the
order of its inputs and then its bias, as on a CPU, wherever its row lies in the batch.
"""

from typing import Any

from numba import cuda, float32, uint32, uintp

from native.cuda.geometry import SHAPES
from native.cuda.jit import kernel, step

SIDE = SHAPES["SIDE"]
SPAN = 8
TILE = SPAN * SIDE
TILE_THREADS = SIDE * SIDE
DEPTH = 8

_FETCHES = TILE * DEPTH // TILE_THREADS
# The four spare columns put the transposing stores in different banks, and keep the rows aligned for 128-bit loads.
_INPUTS_SHAPE = (2, DEPTH, TILE + 4)
_WEIGHTS_SHAPE = (2, DEPTH * TILE)

# Holds a kernel to the registers with which two blocks share a multiprocessor.
tiled_kernel = kernel(launch_bounds=(TILE_THREADS, 2))


@step
def place(lane: int, index: int) -> int:
    """Where in the tile a thread's row or column lies: two runs of four, so neighbours read neighbouring memory."""
    return index // 4 * 4 * SIDE + lane * 4 + index % 4


@step
def thread_lanes() -> tuple[int, int]:
    """The thread's lanes for `place`: that of its rows, and that of its columns."""
    thread = uint32(cuda.threadIdx.x)
    return thread // uint32(SIDE), thread % uint32(SIDE)


@step
def _add_products(inputs: Any, weights: Any, k: int, sums: Any) -> None:
    row_lane, column_lane = thread_lanes()
    values = cuda.local.array(SPAN, float32)
    factors = cuda.local.array(SPAN, float32)
    for i in range(SPAN):
        values[i], factors[i] = inputs[k, place(row_lane, i)], weights[k * TILE + place(column_lane, i)]
    for i in range(SPAN):
        for j in range(SPAN):
            sums[i, j] = cuda.fma(values[i], factors[j], sums[i, j])


@step
def _add_slice(inputs: Any, weights: Any, sums: Any) -> None:
    """Unrolled by hand, for numba has no pragma: a loop would stall on each k's loads, not overlap them."""
    _add_products(inputs, weights, 0, sums)
    _add_products(inputs, weights, 1, sums)
    _add_products(inputs, weights, 2, sums)
    _add_products(inputs, weights, 3, sums)
    _add_products(inputs, weights, 4, sums)
    _add_products(inputs, weights, 5, sums)
    _add_products(inputs, weights, 6, sums)
    _add_products(inputs, weights, 7, sums)


@step
def multiply_tile(count: int, source: Any, top: int, left: int, weight: Any, bias: Any, sums: Any) -> None:
    """The thread's share of source[top : top + count, left:] · weight + bias, for the block's tile.

    `weight` is [tile, slice, DEPTH x TILE]. Every thread of the block must call this. Unsigned indices spare the
    loop numba's test for negative ones.
    """
    inputs = cuda.shared.array(_INPUTS_SHAPE, float32)
    weights = cuda.shared.array(_WEIGHTS_SHAPE, float32)
    rows = cuda.local.array(_FETCHES, uint32)
    next_inputs = cuda.local.array(_FETCHES, float32)
    next_weights = cuda.local.array(_FETCHES, float32)
    thread, tile = uint32(cuda.threadIdx.x), uint32(cuda.blockIdx.y)
    for i in range(SPAN):
        for j in range(SPAN):
            sums[i, j] = 0
    for fetch in range(_FETCHES):
        rows[fetch] = top + min(cuda.blockIdx.x * TILE + (thread + fetch * TILE_THREADS) // DEPTH, count - 1)

    slices = weight.shape[1]
    for turn in range(slices + 1):
        filling = turn & 1
        if turn < slices:
            for fetch in range(_FETCHES):
                item = thread + fetch * TILE_THREADS
                next_inputs[fetch] = source[rows[fetch], uintp(left + turn * DEPTH + item % DEPTH)]
                next_weights[fetch] = weight[tile, uintp(turn), item]
        if turn > 0:
            _add_slice(inputs[filling ^ 1], weights[filling ^ 1], sums)
        if turn < slices:
            for fetch in range(_FETCHES):
                item = thread + fetch * TILE_THREADS
                inputs[filling, item % DEPTH, item // DEPTH] = next_inputs[fetch]
                weights[filling, item] = next_weights[fetch]
        cuda.syncthreads()

    _, column_lane = thread_lanes()
    for j in range(SPAN):
        last = bias[tile * TILE + place(column_lane, j)]
        for i in range(SPAN):
            sums[i, j] += last
