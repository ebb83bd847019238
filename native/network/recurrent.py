"""The small network: embeddings and a BiLSTM. Sentences go ROWS at a time, so that each weight serves several."""

import numpy as np

from native.jit import kernel, step
from native.layers.dense import lstm
from native.layers.packing import Dense, empty, new_tile
from native.layers.tile import ROWS
from native.network.head import Head, Vectors, read_states
from native.network.sizes import EMBEDDING, HIDDEN
from native.simd import LANES, load, splat, store

START_ROW, END_ROW = 0, 1
_WIDTH = 2 * HIDDEN  # of a layer's output; the embeddings are no wider
_STEP = _WIDTH + 2 * HIDDEN  # a step's input, state and cell


@step
def _embed(embeddings: np.ndarray, features: np.ndarray, first: int, size: int, states: np.ndarray, top: int) -> None:
    for lane in range(0, EMBEDDING, LANES):
        store(states, top * _WIDTH + lane, load(embeddings, START_ROW * EMBEDDING + lane))
        store(states, (top + size - 1) * _WIDTH + lane, load(embeddings, END_ROW * EMBEDDING + lane))
        for word in range(size - 2):
            sums = splat(0.0)
            for feature in range(len(features)):
                sums = sums + load(embeddings, features[feature, first + word] * EMBEDDING + lane)
            store(states, (top + word + 1) * _WIDTH + lane, sums)


@step
def _run(layer: Dense, backward: int, sizes: np.ndarray, inputs: np.ndarray, outputs: np.ndarray, room: tuple) -> None:
    """One direction of one layer, over sentences that are longest first and lie `sizes[0]` rows apart."""
    (steps, tile), depth, count = room, layer.panels.shape[1] - HIDDEN, len(sizes)
    for cell in range(0, ROWS * _STEP, LANES):
        store(steps, cell, splat(0.0))
    for time in range(sizes[0]):
        while sizes[count - 1] <= time:
            count -= 1
        now, then = time % 2 * ROWS, (time + 1) % 2 * ROWS
        for row in range(count):
            at = (row * sizes[0] + (sizes[row] - 1 - time if backward else time)) * _WIDTH
            for lane in range(0, depth, LANES):
                store(steps, (now + row) * _STEP + _WIDTH - depth + lane, load(inputs, at + lane))
        lstm(count, layer.panels, layer.bias, (steps, now, _WIDTH - depth), (steps, then, np.int64(_WIDTH)), tile)
        for row in range(count):
            at = (row * sizes[0] + (sizes[row] - 1 - time if backward else time)) * _WIDTH
            for lane in range(0, HIDDEN, LANES):
                store(outputs, at + backward * HIDDEN + lane, load(steps, (then + row) * _STEP + _WIDTH + lane))


@kernel(_nrt=False)
def _read(network: tuple, features: np.ndarray, sentences: tuple, vectors: Vectors, room: tuple) -> None:
    (embeddings, runs, head), (order, first, sizes), (states, projected, steps, tile) = network, sentences, room
    for group in range(0, len(order), ROWS):
        own = sizes[group : group + ROWS]
        for row in range(len(own)):
            _embed(embeddings, features, first[group + row], own[row], states[0], row * own[0])
        for run in range(len(runs)):
            _run(runs[run], run % 2, own, states[run // 2 % 2], states[1 - run // 2 % 2], (steps, tile))
        for row in range(len(own)):
            top = states[len(runs) // 2 % 2]
            read_states(head, top, row * own[0], own[row], vectors, order[group + row], projected, tile)


def read_sentences(
    network: tuple[np.ndarray, tuple[Dense, ...], Head],
    features: np.ndarray,
    first: np.ndarray,
    end: np.ndarray,
    vectors: Vectors,
) -> None:
    """`network` has the embeddings, each layer's two directions, and the head. `features` is [feature, word]."""
    order, longest = np.argsort(first - end), (end - first).max(initial=0) + 2
    states, projected = empty((2, ROWS * longest, _WIDTH)), empty((longest, network[2].projection.width))
    room = states, projected, empty((2 * ROWS, _STEP)), new_tile()
    _read(network, features, (order, first[order], (end - first + 2)[order]), vectors, room)
