"""The network's forward pass, from embeddings to arc scores.

Sentences go through ROWS at a time, so that each weight that is loaded serves several. Every sum is taken in the same
order whatever the other rows hold, which BLAS does not promise: a sentence's scores never depend on its batch.
"""

from typing import Any, NamedTuple

import numpy as np

from native.jit import kernel, step
from native.network.sizes import ARC_WIDTH, EMBEDDING, GAPS, HIDDEN, LAYERS
from native.search.lattice import NEVER, Lattice
from native.simd import LANES, fma, load, maximum, minimum, splat, store, total

ROWS = 4
TILE = 4 * LANES  # the columns computed together: the four gates of LANES units
START_ROW, END_ROW = 0, 1
# What is held for each position: the embedding, each layer's two directions, and the head's four projections.
_TOP = EMBEDDING + (LAYERS - 1) * 2 * HIDDEN
_ENDS = _TOP + 2 * HIDDEN
_STRIDE = _ENDS + 4 * ARC_WIDTH


class Weights(NamedTuple):
    embeddings: np.ndarray  # [row, EMBEDDING]
    # For each layer and direction, then for the head: each tile's bias, then a line for each input and state.
    tiles: np.ndarray
    gaps: np.ndarray  # [GAPS, ARC_WIDTH]
    keep: np.ndarray  # 2 * HIDDEN weights and a bias
    cut: np.ndarray  # ARC_WIDTH weights and a bias


@step
def _tile_line(array: np.ndarray, at: int) -> tuple:
    return load(array, at), load(array, at + LANES), load(array, at + 2 * LANES), load(array, at + 3 * LANES)


@step
def _add_scaled(sums: tuple, line: tuple, value: np.float32) -> tuple:
    x = splat(value)
    return fma(x, line[0], sums[0]), fma(x, line[1], sums[1]), fma(x, line[2], sums[2]), fma(x, line[3], sums[3])


@step
def _multiply(tiles: np.ndarray, at: int, count: int, work: np.ndarray, rows: tuple, shift: int, sums: tuple) -> tuple:
    """Add `count` lines of a tile, each scaled by one input of each row."""
    a, b, c, d = sums
    for k in range(count):
        line = _tile_line(tiles, at + k * TILE)
        a = _add_scaled(a, line, work[np.uint64(rows[0] + shift + k)])
        b = _add_scaled(b, line, work[np.uint64(rows[1] + shift + k)])
        c = _add_scaled(c, line, work[np.uint64(rows[2] + shift + k)])
        d = _add_scaled(d, line, work[np.uint64(rows[3] + shift + k)])
    return a, b, c, d


@step
def _tanh(x: Any) -> Any:
    """The [7/6] Padé approximant, within 1e-4 everywhere."""
    x = minimum(maximum(x, splat(-4.97)), splat(4.97))
    square = x * x
    above = fma(fma(square + splat(378.0), square, splat(17325.0)), square, splat(135135.0))
    below = fma(fma(fma(square, splat(28.0), splat(3150.0)), square, splat(62370.0)), square, splat(135135.0))
    return x * above / below


@step
def _sigmoid(x: Any) -> Any:
    return fma(_tanh(x * splat(0.5)), splat(0.5), splat(0.5))


@step
def _place(row: int, time: int, size: int, longest: int, backward: int) -> int:
    """Where a row is at a time step. Before its start it reads zeros; past its end it works in a spare place."""
    position = longest + 1 if time >= size else size - 1 - time if backward else time
    return (row * (longest + 3) + position + 1) * _STRIDE


@step
def _places(time: int, sizes: np.ndarray, longest: int, backward: int) -> tuple:
    return (
        _place(np.int64(0), time, sizes[0], longest, backward),
        _place(np.int64(1), time, sizes[1], longest, backward),
        _place(np.int64(2), time, sizes[2], longest, backward),
        _place(np.int64(3), time, sizes[3], longest, backward),
    )


@step
def _encode(tiles: np.ndarray, sizes: np.ndarray, longest: int, work: np.ndarray) -> None:
    at, cells = np.int64(0), ROWS * (longest + 3) * _STRIDE
    for run in range(2 * LAYERS):
        layer, backward = run // 2, run % 2
        inputs = 2 * HIDDEN if layer else EMBEDDING
        output = EMBEDDING + run * HIDDEN
        source, previous = output - backward * HIDDEN - inputs, output + (_STRIDE if backward else -_STRIDE)
        for cell in range(cells, cells + ROWS * HIDDEN, LANES):
            store(work, cell, splat(0.0))
        for time in range(longest):
            rows = _places(time, sizes, longest, backward)
            for unit in range(0, HIDDEN, LANES):
                tile = at + unit // LANES * (1 + inputs + HIDDEN) * TILE
                bias = _tile_line(tiles, tile)
                sums = _multiply(tiles, tile + TILE, inputs, work, rows, source, (bias, bias, bias, bias))
                sums = _multiply(tiles, tile + (1 + inputs) * TILE, np.int64(HIDDEN), work, rows, previous, sums)
                for row in range(ROWS):
                    admit, forget, content, show = sums[row]
                    cell = cells + row * HIDDEN + unit
                    state = fma(_sigmoid(forget), load(work, cell), _sigmoid(admit) * _tanh(content))
                    store(work, cell, state)
                    store(work, rows[row] + output + unit, _sigmoid(show) * _tanh(state))
        at += (1 + inputs + HIDDEN) * 4 * HIDDEN
    for column in range(0, 4 * ARC_WIDTH, TILE):
        bias = _tile_line(tiles, at)
        for time in range(longest):
            rows = _places(time, sizes, longest, np.int64(0))
            sums = _multiply(
                tiles, at + TILE, np.int64(2 * HIDDEN), work, rows, np.int64(_TOP), (bias, bias, bias, bias)
            )
            for row in range(ROWS):
                for part in range(4):
                    store(work, rows[row] + _ENDS + column + part * LANES, sums[row][part])
        at += (1 + 2 * HIDDEN) * TILE


@step
def _add_arcs(weights: Weights, work: np.ndarray, base: int, size: int, arcs: np.ndarray, at: int) -> None:
    for j in range(1, size):
        here = base + j * _STRIDE
        sums = splat(0.0)
        for lane in range(0, 2 * HIDDEN, LANES):
            sums = fma(load(work, here + _TOP + lane), load(weights.keep, lane), sums)
        keep = total(sums) + weights.keep[2 * HIDDEN]
        arcs[at + j * size + j - 1] += keep
        for i in range(j - 1):
            if arcs[at + j * size + i] != NEVER:
                left, right, gap = base + i * _STRIDE + _ENDS, here + _ENDS, min(j - i, GAPS - 1) * ARC_WIDTH
                sums = splat(0.0)
                for lane in range(0, ARC_WIDTH, LANES):
                    opening = load(work, left + lane) + load(work, left + _STRIDE + ARC_WIDTH + lane)
                    closing = load(work, right - _STRIDE + 2 * ARC_WIDTH + lane) + load(
                        work, right + 3 * ARC_WIDTH + lane
                    )
                    hidden = maximum(opening + closing + load(weights.gaps, gap + lane), splat(0.0))
                    sums = fma(hidden, load(weights.cut, lane), sums)
                arcs[at + j * size + i] += keep + total(sums) + weights.cut[ARC_WIDTH]


@kernel
def _add_scores(
    lattice: Lattice, weights: Weights, features: np.ndarray, order: np.ndarray, sizes: np.ndarray, work: np.ndarray
) -> None:
    for group in range(0, len(order), ROWS):
        count = min(ROWS, len(order) - group)
        for row in range(ROWS):
            sentence = order[group + min(row, count - 1)]
            sizes[row] = lattice.end[sentence] - lattice.first[sentence] + 2
        longest = sizes[ROWS - 1]
        for row in range(ROWS):
            first, base = lattice.first[order[group + min(row, count - 1)]], (row * (longest + 3) + 1) * _STRIDE
            for lane in range(0, _STRIDE, LANES):
                store(work, base - _STRIDE + lane, splat(0.0))
                store(work, base + sizes[row] * _STRIDE + lane, splat(0.0))
            for lane in range(0, EMBEDDING, LANES):
                store(work, base + lane, load(weights.embeddings, START_ROW * EMBEDDING + lane))
                store(
                    work, base + (sizes[row] - 1) * _STRIDE + lane, load(weights.embeddings, END_ROW * EMBEDDING + lane)
                )
                for word in range(sizes[row] - 2):
                    sums = splat(0.0)
                    for feature in range(len(features)):
                        sums = sums + load(weights.embeddings, features[feature, first + word] * EMBEDDING + lane)
                    store(work, base + (word + 1) * _STRIDE + lane, sums)
        _encode(weights.tiles, sizes, longest, work)
        for row in range(count):
            base = (row * (longest + 3) + 1) * _STRIDE
            _add_arcs(weights, work, base, sizes[row], lattice.arcs, lattice.offset[order[group + row]])


def aligned_zeros(count: int) -> np.ndarray:
    """Float32 zeros that start on a cache line, so that no vector straddles two."""
    room = np.zeros(count + LANES, np.float32)
    skip = -room.__array_interface__["data"][0] // room.itemsize % LANES
    return room[skip : skip + count]


def add_network_scores(lattice: Lattice, weights: Weights, features: np.ndarray) -> None:
    """Add the network's score to each arc that is allowed. `features` is [feature, word]: rows of the embeddings."""
    words = lattice.end - lattice.first
    work = aligned_zeros(ROWS * ((words.max(initial=0) + 5) * _STRIDE + HIDDEN))
    _add_scores(lattice, weights, features, words.argsort(), np.empty(ROWS, np.int64), work)
