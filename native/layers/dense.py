"""Row copies, affine layers and the LSTM step. Weights come as panels: [panel, input, COLUMNS]."""

import numpy as np

from native.jit import kernel, step
from native.layers.functions import sigmoid, tanh
from native.layers.tile import COLUMNS, ROWS, multiply_tile
from native.simd import LANES, fma, load, maximum, splat, store

Array = np.ndarray
Window = tuple[Array, int, int]

# So many rows of input stay in the second-level cache while the panels go by.
_ROWS_PER_PASS = 16 * ROWS


@step(forceinline=True)
def flat(window: Window, row: int) -> int:
    array, top, left = window
    return (top + row) * array.shape[1] + left


@kernel
def gather(count: int, width: int, indices: Array, source: Window, target: Window) -> None:
    for row in range(count):
        values = source[0][source[1] + max(indices[row], 0), source[2] :]
        copy = target[0][target[1] + row, target[2] :]
        is_zero = indices[row] < 0
        for column in range(width):
            copy[column] = np.float32(0) if is_zero else values[column]


@kernel(_nrt=False)
def affine(
    count: int, panels: Array, bias: Array, width: int, source: Window, target: Window, floor: float, tile: Array
) -> None:
    inputs, top, left = source
    for first in range(0, count, _ROWS_PER_PASS):
        for panel in range(len(panels)):
            for block in range(first, min(first + _ROWS_PER_PASS, count), ROWS):
                multiply_tile(inputs, top + block, top + count, left, panels[panel], tile)
                for row in range(min(ROWS, count - block)):
                    for lane in range(0, min(COLUMNS, width - panel * COLUMNS), LANES):
                        column = panel * COLUMNS + lane
                        value = load(tile, row * COLUMNS + lane) + load(bias, column)
                        store(target[0], flat(target, block + row) + column, maximum(value, splat(floor)))


@kernel(_nrt=False)
def lstm(count: int, panels: Array, bias: Array, source: Window, target: Window, tile: Array) -> None:
    """A panel holds the four gates of sixteen units, so the cell is updated straight from the tile."""
    inputs, top, left = source
    units, depth = len(panels) * LANES, panels.shape[1]
    for first in range(0, count, _ROWS_PER_PASS):
        for panel in range(len(panels)):
            for block in range(first, min(first + _ROWS_PER_PASS, count), ROWS):
                multiply_tile(inputs, top + block, top + count, left, panels[panel], tile)
                for row in range(min(ROWS, count - block)):
                    sums, biases, unit = row * COLUMNS, panel * COLUMNS, panel * LANES
                    admit = sigmoid(load(tile, sums) + load(bias, biases))
                    retain = sigmoid(load(tile, sums + LANES) + load(bias, biases + LANES))
                    update = tanh(load(tile, sums + 2 * LANES) + load(bias, biases + 2 * LANES))
                    emit = sigmoid(load(tile, sums + 3 * LANES) + load(bias, biases + 3 * LANES))
                    cell = fma(retain, load(inputs, flat(source, block + row) + depth + unit), admit * update)
                    store(target[0], flat(target, block + row) + unit, emit * tanh(cell))
                    store(target[0], flat(target, block + row) + units + unit, cell)
