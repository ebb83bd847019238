"""The large network's layers, with products of bytes.

Each row is rounded by itself and integer sums are exact, so a sentence's vectors never depend on its batch.
"""

from typing import NamedTuple

import numpy as np

from native.jit import kernel, step
from native.layers.functions import exp, gelu
from native.layers.packing import empty, new_tile
from native.layers.tile import COLUMNS, ROWS, multiply_tile
from native.simd import LANES, fma, largest, load, maximum, minimum, splat, store, store_bytes, total

HEAD_SIZE = COLUMNS
_PLAIN, _GELU, _ADDED = range(3)
_EPSILON = 1e-5


class Product(NamedTuple):
    inputs: np.ndarray  # [scale, shift; input], which even out the channels before they are rounded
    panels: np.ndarray  # [panel, input / 4, COLUMNS], each int32 being four int8
    outputs: np.ndarray  # [the weights' unit, their sum, bias; output]


class Layer(NamedTuple):
    attend: Product  # queries (scaled already), keys and values
    merge: Product
    widen: Product
    narrow: Product
    norms: np.ndarray  # [after attention, at the end; scale, shift; channel]


@step
def _round_rows(source: np.ndarray, evening: np.ndarray, rounded: np.ndarray, ranges: np.ndarray) -> None:
    """`ranges` gets each row's unit and least value."""
    depth = source.shape[1]
    for row in range(len(source)):
        high, low = splat(-np.inf), splat(np.inf)
        for lane in range(0, depth, LANES):
            value = fma(load(source, row * depth + lane), load(evening, lane), load(evening, depth + lane))
            high, low = maximum(high, value), minimum(low, value)
        least = -largest(low * splat(-1.0))
        unit = max(largest(high) - least, 1e-6) / 255
        ranges[row, 0], ranges[row, 1] = unit, least
        for lane in range(0, depth, LANES):
            value = fma(load(source, row * depth + lane), load(evening, lane), load(evening, depth + lane))
            store_bytes(
                rounded, row * 4 * rounded.shape[1] + lane, fma(value, splat(1 / unit), splat(0.5 - least / unit))
            )


@kernel(_nrt=False)
def _multiply(source: np.ndarray, product: Product, target: np.ndarray, then: int, room: tuple) -> None:
    (rounded, ranges, tile), outputs, (count, width) = room, product.outputs, target.shape
    _round_rows(source, product.inputs, rounded, ranges)
    for panel in range(len(product.panels)):
        for block in range(0, count, ROWS):
            multiply_tile(rounded, block, count, 0, product.panels[panel], tile)
            for row in range(block, min(block + ROWS, count)):
                unit, least = splat(ranges[row, 0]), splat(ranges[row, 1])
                for lane in range(0, COLUMNS, LANES):
                    column = panel * COLUMNS + lane
                    value = fma(load(outputs, width + column), least, load(outputs, 2 * width + column))
                    value = fma(load(tile, (row - block) * COLUMNS + lane) * unit, load(outputs, column), value)
                    if then == _GELU:
                        value = gelu(value)
                    elif then == _ADDED:
                        value = value + load(target, row * width + column)
                    store(target, row * width + column, value)


@kernel
def normalise(states: np.ndarray, norm: np.ndarray) -> None:
    width = states.shape[1]
    for row in range(0, states.size, width):
        sums = squares = splat(0.0)
        for lane in range(0, width, LANES):
            sums = sums + load(states, row + lane)
        shift = splat(-total(sums) / width)
        for lane in range(0, width, LANES):
            value = load(states, row + lane) + shift
            squares = fma(value, value, squares)
        scale = splat(1 / np.sqrt(total(squares) / width + _EPSILON))
        for lane in range(0, width, LANES):
            value = (load(states, row + lane) + shift) * scale
            store(states, row + lane, fma(value, load(norm, lane), load(norm, width + lane)))


@step
def _exponentiate(shares: np.ndarray, row: int, size: int) -> float:
    """Turn a row's first `size` scores into exponentials, and return their sum."""
    start, peaks, sums = row * shares.shape[1], splat(-np.inf), splat(0.0)
    store(shares, start + size, peaks)
    for lane in range(start, start + size, LANES):
        peaks = maximum(peaks, load(shares, lane))
    shift = splat(-largest(peaks))
    for lane in range(start, start + size, LANES):
        value = exp(load(shares, lane) + shift)
        sums = sums + value
        store(shares, lane, value)
    return total(sums)


@kernel(_nrt=False)
def _attend(mixed: np.ndarray, bounds: np.ndarray, target: np.ndarray, room: tuple) -> None:
    """`mixed` has each row's queries, keys and values; `bounds` each sentence's first row, then the end."""
    (keys, values, shares, sums, tile), width = room, target.shape[1]
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        size = end - first
        for head in range(0, width, HEAD_SIZE):
            for at in range(size):
                for channel in range(HEAD_SIZE):
                    keys[at // COLUMNS, channel, at % COLUMNS] = mixed[first + at, width + head + channel]
                for lane in range(0, HEAD_SIZE, LANES):
                    store(values, at * HEAD_SIZE + lane, load(mixed, ((first + at) * 3 + 2) * width + head + lane))
            for block in range(first, end, ROWS):
                count = min(ROWS, end - block)
                for panel in range(-(-size // COLUMNS)):
                    multiply_tile(mixed, block, end, head, keys[panel], tile)
                    for row in range(count):
                        for lane in range(0, COLUMNS, LANES):
                            store(
                                shares, row * shares.shape[1] + panel * COLUMNS + lane, load(tile, row * COLUMNS + lane)
                            )
                for row in range(count):
                    sums[row] = _exponentiate(shares, row, size)
                multiply_tile(shares, 0, count, 0, values[:size], tile)
                for row in range(count):
                    for lane in range(0, HEAD_SIZE, LANES):
                        value = load(tile, row * COLUMNS + lane) / splat(sums[row])
                        store(target, (block + row) * width + head + lane, value)


def encode(layers: list[Layer], states: np.ndarray, bounds: np.ndarray) -> None:
    """Run `states`, [subword, channel], through the layers in place."""
    (count, width), inner, tile = states.shape, layers[0].widen.outputs.shape[1], new_tile()
    mixed, attended, wide = empty((count, 3 * width)), empty((count, width)), empty((count, inner))
    # The spare lanes keep rows from falling into the same few sets of the cache.
    room = empty((count, max(width, inner) // 4 + LANES), np.uint32), empty((count, 2)), tile
    panels = int(np.diff(bounds).max()) // COLUMNS + 1
    keys, values = empty((panels, HEAD_SIZE, COLUMNS)), empty((panels * COLUMNS, HEAD_SIZE))
    keys[:] = 0  # or stale subnormals past a sentence's end would slow the product
    attention_room = keys, values, empty((ROWS, (panels + 1) * COLUMNS)), empty((ROWS,)), tile
    for layer in layers:
        _multiply(states, layer.attend, mixed, _PLAIN, room)
        _attend(mixed, bounds, attended, attention_room)
        _multiply(attended, layer.merge, states, _ADDED, room)
        normalise(states, layer.norms[0])
        _multiply(states, layer.widen, wide, _GELU, room)
        _multiply(wide, layer.narrow, states, _ADDED, room)
        normalise(states, layer.norms[1])
