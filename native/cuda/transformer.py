"""The large network on the device, from subword ids to the arc head's vectors.

Every float32 step is the CPU's, in the CPU's order. Nothing less would do: one last bit can change how a row is
rounded to bytes, and the later layers make that a difference in the cuts.
"""

import math
from functools import partial
from typing import Any

import numpy as np
from numba import cuda, float32

from native.cuda import dense, packing, products, ptx
from native.cuda.geometry import SHAPES
from native.cuda.jit import kernel, step
from native.cuda.lanes import fma, for_device, load, maximum, store
from native.cuda.packing import blocks, upload
from native.cuda.tile import TILE_THREADS
from native.layers.functions import exp
from native.network.head import Vectors, read_projection
from native.network.transformer import (
    HEAD_SIZE,
    Group,
    Layer,
    Product,
    Weights,
    average_rows,
    encode,
    normalise_row,
    round_row,
)
from native.simd import LANES

_TEAMS, _THREADS = SHAPES["ROW_TEAMS"], SHAPES["THREADS"]
_exp, _round_row, _normalise_row, _average_rows, _read_projection = map(
    for_device, (exp, round_row, normalise_row, average_rows, read_projection)
)


class Transformer:
    """Keeps its working memory, about 32 KB a subword, so it reads one group at a time."""

    MOST_SUBWORDS = 32_768  # a corpus's batch, whose products are then many times the size of the device

    def __init__(self, weights: Weights) -> None:
        self._embeddings, self._first_norm = tuple(map(upload, weights.embeddings)), upload(weights.first_norm)
        self._layers = [
            Layer._make([*(Product._make(map(upload, each)) for each in layer[:-1]), tuple(map(upload, layer.norms))])
            for layer in weights.layers
        ]
        (panels, bias, stride), (width, inner) = weights.head.projection, weights.widths
        rows = panels.transpose(0, 2, 1).reshape(-1, width)[:stride]
        self._projection = packing.pack_affine(rows, bias)

        def room(columns: int, dtype: type = np.float32) -> Any:
            return packing.empty((self.MOST_SUBWORDS, columns), dtype)

        self._arrays = room(width), room(3 * width), room(width), room(inner)
        self._rounded, self._ranges = room(max(width, inner), np.uint8), room(2)
        self._ends, self._keep = room(2 * weights.head.gaps.shape[1]), packing.empty((self.MOST_SUBWORDS,))
        self._projected = room(stride)

    def fill(self, group: Group, vectors: Vectors) -> None:
        count, words, sentences = len(group.ids), len(group.starts) - 1, len(group.words) - 1
        ids, starts, word_bounds, bounds = map(upload, (*group, group.bounds))
        owners = upload(np.arange(sentences).repeat(np.diff(group.bounds)))
        states, mixed, attended, _ = self._arrays
        heads = blocks(count, _THREADS), states.shape[1] // HEAD_SIZE
        normalise = _by_teams(_normalise, count)

        _by_teams(_embed, count)(ids, owners, bounds, *self._embeddings, states)
        normalise(states, self._first_norm)
        attend = partial(_attend[heads, _THREADS], count, owners, bounds, mixed, attended)
        encode(self._layers, self._arrays, partial(self._multiply, count), attend, normalise)

        _by_teams(_average, words)(states, starts, attended)
        project = dense.affine[packing.tile_grid(words, self._projection), TILE_THREADS]
        project(words, *self._projection, attended, 0, 0, self._projected, 0, 0, np.float32(-np.inf))
        _by_teams(_read, sentences)(self._projected, Vectors(word_bounds, self._ends, self._keep))
        self._ends[:words].copy_to_host(vectors.ends)
        self._keep[:words].copy_to_host(vectors.keep)

    def _multiply(self, count: int, source: Any, product: Product, target: Any, then: int) -> None:
        _by_teams(_round, count)(source, product.inputs, self._rounded, self._ranges)
        products.multiply(count, self._rounded, self._ranges, product.panels, product.outputs, target, then)


def _by_teams(rows_kernel: Any, count: int) -> Any:
    return partial(rows_kernel[blocks(count, _TEAMS), (LANES, _TEAMS)], count)


@step
def _team() -> int:
    return cuda.blockIdx.x * _TEAMS + cuda.threadIdx.y


@kernel
def _embed(count: int, ids: Any, owners: Any, bounds: Any, table: Any, units: Any, positions: Any, states: Any) -> None:
    row = _team()
    if row < count:
        word, place, width = ids[row], row - bounds[owners[row]], states.shape[1]
        for lane in range(0, width, LANES):
            value = ptx.rounded_product(float32(load(table, word * width + lane)), units[word])
            store(states, row * width + lane, value + load(positions, place * width + lane))


@kernel
def _round(count: int, source: Any, evening: Any, rounded: Any, ranges: Any) -> None:
    row = _team()
    if row < count:
        unit, least = _round_row(source, row, evening, rounded, row * rounded.shape[1])
        if cuda.threadIdx.x == 0:
            ranges[row, 0], ranges[row, 1] = unit, least


@kernel
def _normalise(count: int, states: Any, norm: Any) -> None:
    row = _team()
    if row < count:
        _normalise_row(states, row, norm)


@kernel
def _average(count: int, states: Any, starts: Any, means: Any) -> None:
    word = _team()
    if word < count:
        _average_rows(states, starts[word], starts[word + 1], means, word)


@step
def _score(query: Any, mixed: Any, key: int) -> float:
    score = float32(0)
    for channel in range(0, HEAD_SIZE, 4):
        four = ptx.load_four(mixed, key + channel)
        for place in range(4):
            score = fma(query[channel + place], four[place], score)
    return score


@kernel
def _attend(count: int, owners: Any, bounds: Any, mixed: Any, target: Any) -> None:
    """A thread to a row's head. Neighbours read the same key at the same time, and so in one load.

    Finding each score twice, first for the peak, costs less than keeping it.
    """
    query, result = cuda.local.array(HEAD_SIZE, float32), cuda.local.array(HEAD_SIZE, float32)
    sums = cuda.local.array(LANES, float32)
    row, head, width = cuda.grid(1), cuda.blockIdx.y * HEAD_SIZE, target.shape[1]
    if row >= count:
        return
    first, end, peak = bounds[owners[row]], bounds[owners[row] + 1], float32(-math.inf)
    for channel in range(0, HEAD_SIZE, 4):
        four = ptx.load_four(mixed, 3 * row * width + head + channel)
        for place in range(4):
            query[channel + place], result[channel + place] = four[place], 0
    for other in range(first, end):
        peak = maximum(peak, _score(query, mixed, (3 * other + 1) * width + head))

    for lane in range(LANES):
        sums[lane] = 0
    for other in range(first, end):
        share = _exp(_score(query, mixed, (3 * other + 1) * width + head) - peak)
        sums[(other - first) & (LANES - 1)] += share
        for channel in range(0, HEAD_SIZE, 4):
            four = ptx.load_four(mixed, (3 * other + 2) * width + head + channel)
            for place in range(4):
                result[channel + place] = fma(share, four[place], result[channel + place])
    for spare in range((first - end) & (LANES - 1)):  # as on a CPU, where the last vector is filled up
        sums[LANES - 1 - spare] += _exp(float32(-math.inf))
    for half in (8, 4, 2, 1):
        for lane in range(half):
            sums[lane] += sums[lane + half]
    for channel in range(HEAD_SIZE):
        ptx.store(target, row * width + head + channel, result[channel] / sums[0])


@kernel
def _read(count: int, projected: Any, vectors: Vectors) -> None:
    """`vectors.origins` has the last sentence's end too."""
    sentence = _team()
    if sentence < count:
        first, end = vectors.origins[sentence], vectors.origins[sentence + 1]
        _read_projection(projected[first:], end - first, vectors, first)
