"""The small network: embeddings and a BiLSTM, in bytes. Sentences go ROWS at a time, so each weight serves several."""

from typing import Any

import numpy as np

from native.jit import kernel, step
from native.layers.functions import rough_tanh
from native.layers.packing import BYTE_ONE, BYTE_ZERO, Rounded, empty, new_tile
from native.layers.tile import COLUMNS, ROWS, multiply_tile
from native.network.head import Vectors, read_projection
from native.network.sizes import EMBEDDING, HIDDEN
from native.simd import LANES, fma, load, maximum, minimum, splat, store, store_bytes

START_ROW, END_ROW = 0, 1
# In fours of bytes: a direction's state, a layer's output (the embeddings are no wider), and a step's input and state.
_STATE = HIDDEN // 4
_WIDTH = 2 * _STATE
_STEP = _WIDTH + _STATE


@step(forceinline=True)
def _to_byte(value: Any) -> Any:
    return fma(value, splat(BYTE_ONE), splat(BYTE_ZERO + 0.5))


@step(forceinline=True)
def _output(layer: Rounded, tile: np.ndarray, row: int, panel: int, lane: int) -> Any:
    column = panel * COLUMNS + lane
    return fma(load(tile, row * COLUMNS + lane), load(layer.units, column), load(layer.bias, column))


@step
def _embed(embeddings: np.ndarray, features: np.ndarray, first: int, size: int, states: np.ndarray, top: int) -> None:
    for at in range(size):
        for lane in range(0, EMBEDDING, LANES):
            sums = splat(0.0)
            if at == 0 or at == size - 1:
                sums = load(embeddings, (END_ROW if at else START_ROW) * EMBEDDING + lane)
            else:
                for feature in range(len(features)):
                    sums = sums + load(embeddings, features[feature, first + at - 1] * EMBEDDING + lane)
            store_bytes(states, (top + at) * 4 * _WIDTH + lane, _to_byte(minimum(maximum(sums, splat(-1)), splat(1))))


@step
def _advance(layer: Rounded, steps: np.ndarray, now: int, count: int, cells: np.ndarray, tile: np.ndarray) -> None:
    """Read `count` rows of `steps` from `now`, and write their new states in its other half."""
    half = splat(0.5)
    for panel in range(HIDDEN // LANES):
        multiply_tile(steps, now, now + count, _STEP - layer.panels.shape[1], layer.panels[panel], tile)
        for row in range(count):
            admit = fma(rough_tanh(_output(layer, tile, row, panel, np.int64(0))), half, half)
            retain = fma(rough_tanh(_output(layer, tile, row, panel, np.int64(LANES))), half, half)
            update = rough_tanh(_output(layer, tile, row, panel, np.int64(2 * LANES)))
            unit = row * HIDDEN + panel * LANES
            store(cells, unit, fma(retain, load(cells, unit), admit * update))
        for row in range(count):
            emit = fma(rough_tanh(_output(layer, tile, row, panel, np.int64(3 * LANES))), half, half)
            state = emit * rough_tanh(load(cells, row * HIDDEN + panel * LANES))
            store_bytes(steps, 4 * ((ROWS - now + row) * _STEP + _WIDTH) + panel * LANES, _to_byte(state))


@step
def _run(layer: Rounded, backward: int, sizes: np.ndarray, source: int, target: int, room: tuple) -> None:
    """One direction of one layer, over sentences that are longest first and lie `sizes[0]` rows of `states` apart."""
    (states, steps, cells, tile), depth, count = room, layer.panels.shape[1] - _STATE, len(sizes)
    for unit in range(0, ROWS * HIDDEN, LANES):
        store(cells, unit, splat(0.0))
        store_bytes(steps, 4 * (unit // HIDDEN * _STEP + _WIDTH) + unit % HIDDEN, splat(BYTE_ZERO))
    for time in range(sizes[0]):
        while sizes[count - 1] <= time:
            count -= 1
        now = time % 2 * ROWS
        for row in range(count):
            at = (source + row * sizes[0] + (sizes[row] - 1 - time if backward else time)) * _WIDTH
            for lane in range(0, depth, LANES):
                store(steps, (now + row) * _STEP + _WIDTH - depth + lane, load(states, at + lane))
        _advance(layer, steps, now, count, cells, tile)
        for row in range(count):
            at = (target + row * sizes[0] + (sizes[row] - 1 - time if backward else time)) * _WIDTH
            store(states, at + backward * _STATE, load(steps, (ROWS - now + row) * _STEP + _WIDTH))


@step
def _project(layer: Rounded, states: np.ndarray, top: int, size: int, projected: np.ndarray, tile: np.ndarray) -> None:
    width = projected.shape[1]
    for panel in range(len(layer.panels)):
        for block in range(0, size, ROWS):
            multiply_tile(states, top + block, top + size, 0, layer.panels[panel], tile)
            for row in range(min(ROWS, size - block)):
                for lane in range(0, min(COLUMNS, width - panel * COLUMNS), LANES):
                    value = _output(layer, tile, row, panel, lane)
                    store(projected, (block + row) * width + panel * COLUMNS + lane, value)


@kernel(_nrt=False)
def _read(
    network: tuple, features: np.ndarray, sentences: tuple, vectors: Vectors, projected: np.ndarray, room: tuple
) -> None:
    (embeddings, runs, projection), (origins, first, sizes), states = network, sentences, room[0]
    half = len(states) // 2  # each layer reads one half, and writes the other
    for group in range(0, len(sizes), ROWS):
        own = sizes[group : group + ROWS]
        for row in range(len(own)):
            _embed(embeddings, features, first[group + row], own[row], states, row * own[0])
        for run in range(len(runs)):
            _run(runs[run], run % 2, own, run // 2 % 2 * half, (1 - run // 2 % 2) * half, room)
        for row in range(len(own)):
            _project(projection, states, len(runs) // 2 % 2 * half + row * own[0], own[row], projected, room[3])
            read_projection(projected, own[row], vectors, origins[group + row])


def read_sentences(
    network: tuple[np.ndarray, tuple[Rounded, ...], Rounded],
    features: np.ndarray,
    first: np.ndarray,
    end: np.ndarray,
    vectors: Vectors,
) -> None:
    """`network` has the embeddings, each layer's two directions, and the head's projection.

    `features` is [feature, word].
    """
    order, longest = np.argsort(first - end), (end - first).max(initial=0) + 2
    states, steps = empty((2 * ROWS * longest, _WIDTH), np.uint32), empty((2 * ROWS, _STEP), np.uint32)
    sentences = vectors.origins[order], first[order], (end - first + 2)[order]
    room = states, steps, empty((ROWS, HIDDEN)), new_tile()
    _read(network, features, sentences, vectors, empty((longest, len(network[2].bias))), room)
