"""The large network's layers, with products of bytes.

Each row is rounded by itself and integer sums are exact, so a sentence's vectors never depend on its batch.
The public steps are also compiled for the GPU, by `native.cuda.transformer`.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from native.jit import kernel, step
from native.layers.functions import exp, gelu
from native.layers.packing import aligned, empty, new_tile
from native.layers.tile import COLUMNS, ROWS, multiply_tile
from native.network.head import Head, Vectors, read_states
from native.simd import LANES, fma, largest, load, maximum, minimum, splat, store, store_bytes, total

HEAD_SIZE = COLUMNS
PLAIN, GELU, ADDED = range(3)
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
    norms: Any  # [after attention, at the end; scale, shift; channel]


class Weights(NamedTuple):
    embeddings: tuple[np.ndarray, np.ndarray, np.ndarray]  # each subword's bytes, its unit, and each position's vector
    first_norm: np.ndarray
    layers: list[Layer]
    head: Head

    @property
    def widths(self) -> tuple[int, int]:
        """Of a subword's state, and of its widened form."""
        return self.first_norm.shape[1], self.layers[0].widen.outputs.shape[1]


class Group(NamedTuple):
    """Sentences end to end. A sentence's start and its end count as words."""

    ids: np.ndarray
    starts: np.ndarray  # each word's first subword, then the end
    words: np.ndarray  # each sentence's first word, then the end

    @property
    def bounds(self) -> np.ndarray:
        """Each sentence's first subword, then the end."""
        return self.starts[self.words]


@step(forceinline=True)
def round_row(source: np.ndarray, row: int, evening: np.ndarray, rounded: np.ndarray, start: int) -> tuple:
    """Write the row's bytes from `start` on. Returns their unit and the least value."""
    depth, high, low = source.shape[1], splat(-np.inf), splat(np.inf)
    for lane in range(0, depth, LANES):
        value = fma(load(source, row * depth + lane), load(evening, lane), load(evening, depth + lane))
        high, low = maximum(high, value), minimum(low, value)
    least = -largest(low * splat(-1.0))
    unit = max(np.float64(largest(high) - least), 1e-6) / 255
    scale, shift = splat(1 / unit), splat(0.5 - least / unit)
    for lane in range(0, depth, LANES):
        value = fma(load(source, row * depth + lane), load(evening, lane), load(evening, depth + lane))
        store_bytes(rounded, start + lane, fma(value, scale, shift))
    return unit, least


@kernel(_nrt=False)
def _multiply(room: tuple, source: np.ndarray, product: Product, target: np.ndarray, then: int) -> None:
    (rounded, ranges, tile), outputs, (count, width) = room, product.outputs, target.shape
    for row in range(count):
        ranges[row, 0], ranges[row, 1] = round_row(source, row, product.inputs, rounded, 4 * row * rounded.shape[1])
    for panel in range(len(product.panels)):
        for block in range(0, count, ROWS):
            multiply_tile(rounded, block, count, 0, product.panels[panel], tile)
            for row in range(block, min(block + ROWS, count)):
                unit, least = splat(ranges[row, 0]), splat(ranges[row, 1])
                for lane in range(0, COLUMNS, LANES):
                    column = panel * COLUMNS + lane
                    value = fma(load(outputs, width + column), least, load(outputs, 2 * width + column))
                    value = fma(load(tile, (row - block) * COLUMNS + lane) * unit, load(outputs, column), value)
                    if then == GELU:
                        value = gelu(value)
                    elif then == ADDED:
                        value = value + load(target, row * width + column)
                    store(target, row * width + column, value)


@step(forceinline=True)
def normalise_row(states: np.ndarray, row: int, norm: np.ndarray) -> None:
    width = states.shape[1]
    sums = squares = splat(0.0)
    for lane in range(0, width, LANES):
        sums = sums + load(states, row * width + lane)
    shift = splat(-np.float64(total(sums)) / width)
    for lane in range(0, width, LANES):
        value = load(states, row * width + lane) + shift
        squares = fma(value, value, squares)
    scale = splat(1 / math.sqrt(np.float64(total(squares)) / width + _EPSILON))
    for lane in range(0, width, LANES):
        value = (load(states, row * width + lane) + shift) * scale
        store(states, row * width + lane, fma(value, load(norm, lane), load(norm, width + lane)))


@kernel(_nrt=False)
def _normalise(states: np.ndarray, norm: np.ndarray) -> None:
    for row in range(len(states)):
        normalise_row(states, row, norm)


@step(forceinline=True)
def average_rows(states: np.ndarray, first: int, end: int, means: np.ndarray, word: int) -> None:
    width = states.shape[1]
    for lane in range(0, width, LANES):
        sums = splat(0.0)
        for row in range(first, end):
            sums = sums + load(states, row * width + lane)
        store(means, word * width + lane, sums / splat(end - first))


@kernel(_nrt=False)
def _average(states: np.ndarray, starts: np.ndarray, means: np.ndarray) -> None:
    for word in range(len(starts) - 1):
        average_rows(states, starts[word], starts[word + 1], means, word)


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


def encode(layers: list[Layer], arrays: tuple, multiply: Callable, attend: Callable, normalise: Callable) -> None:
    """Run the states, [subword, channel], through the layers in place, with either device's operations."""
    states, mixed, attended, wide = arrays
    for layer in layers:
        multiply(states, layer.attend, mixed, PLAIN)
        attend()
        multiply(attended, layer.merge, states, ADDED)
        normalise(states, layer.norms[0])
        multiply(states, layer.widen, wide, GELU)
        multiply(wide, layer.narrow, states, ADDED)
        normalise(states, layer.norms[1])


class Transformer:
    """On the CPU. Several threads may call it at once."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights

    def fill(self, group: Group, vectors: Vectors) -> None:
        """`vectors` has a row for each of the group's words."""
        (table, units, positions), first_norm, layers, head = self._weights
        (width, inner), count, bounds, tile = self._weights.widths, len(group.ids), group.bounds, new_tile()
        places = np.arange(count) - bounds[:-1].repeat(np.diff(bounds))
        states = aligned(table[group.ids] * units[group.ids, None] + positions[places])
        _normalise(states, first_norm)

        mixed, attended, wide = empty((count, 3 * width)), empty((count, width)), empty((count, inner))
        # The spare lanes keep rows from falling into the same few sets of the cache.
        room = empty((count, max(width, inner) // 4 + LANES), np.uint32), empty((count, 2)), tile
        panels = int(np.diff(bounds).max()) // COLUMNS + 1
        keys, values = empty((panels, HEAD_SIZE, COLUMNS)), empty((panels * COLUMNS, HEAD_SIZE))
        keys[:] = 0  # or stale subnormals past a sentence's end would slow the product
        attention_room = keys, values, empty((ROWS, (panels + 1) * COLUMNS)), empty((ROWS,)), tile
        attend = partial(_attend, mixed, bounds, attended, attention_room)
        encode(layers, (states, mixed, attended, wide), partial(_multiply, room), attend, _normalise)

        _average(states, group.starts, attended)
        sizes = np.diff(group.words).tolist()
        projected = empty((max(sizes), head.projection.width))
        for sentence, size in enumerate(sizes):
            read_states(head, attended, group.words[sentence], size, vectors, sentence, projected, tile)
