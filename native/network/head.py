"""The arc head that both networks share: from a vector for each position to each arc's score and hazards."""

from typing import NamedTuple

import numpy as np

from native.jit import kernel, step
from native.layers.dense import affine
from native.layers.functions import softplus
from native.layers.packing import Dense
from native.network.sizes import GAPS
from native.search.lattice import NEVER, Lattice
from native.simd import LANES, fma, load, maximum, splat, store, total

# A path's hazard, and its riskiest cut: that cut's hazard, its words in the batch, and the part that is grammar's.
DOUBT = np.dtype([("hazard", "f8"), ("worst", "f8"), ("first", "i8"), ("end", "i8"), ("grammar", "f8")])


class Head(NamedTuple):
    """The formula is in `reducer.training.arcs.ArcHead`."""

    projection: Dense  # A, B, C, D and E, and then the score for keeping the word
    gaps: np.ndarray  # [GAPS, width]
    outputs: np.ndarray  # [the score and each hazard, width]
    biases: np.ndarray


class Vectors(NamedTuple):
    """All that a network makes of some sentences. Each has a row for its start, each of its words, and its end."""

    origins: np.ndarray  # each sentence's first row
    ends: np.ndarray  # [row, 2 * width]: what it adds to the hidden layer of a cut from it, and of one to it
    keep: np.ndarray


@kernel(_nrt=False)
def read_states(
    head: Head,
    states: np.ndarray,
    top: int,
    size: int,
    vectors: Vectors,
    sentence: int,
    room: np.ndarray,
    tile: np.ndarray,
) -> None:
    """Fill a sentence's rows from `size` rows of `states`. `room` has space for as many of the projection's."""
    (panels, bias, stride), zero = head.projection, np.int64(0)
    affine(size, panels, bias, stride, (states, top, zero), (room, zero, zero), -np.inf, tile)
    read_projection(room, size, vectors, vectors.origins[sentence])


@step
def read_projection(room: np.ndarray, size: int, vectors: Vectors, origin: int) -> None:
    width, stride = vectors.ends.shape[1] // 2, room.shape[1]
    for lane in range(0, width, LANES):
        passed = splat(0.0)
        for at in range(size):
            here, before, after = (
                at * stride + lane,
                max(at - 1, 0) * stride + lane,
                min(at + 1, size - 1) * stride + lane,
            )
            row = (origin + at) * 2 * width + lane
            store(vectors.ends, row + width, load(room, before + 2 * width) + load(room, here + 3 * width) + passed)
            passed = passed + load(room, here + 4 * width)
            store(vectors.ends, row, fma(passed, splat(-1.0), load(room, here) + load(room, after + width)))
    for at in range(size):
        vectors.keep[origin + at] = room[at, 5 * width]


@step(forceinline=True)
def _cut(head: Head, ends: np.ndarray, i: int, j: int) -> tuple:
    """The score of the cut between two rows, and its hazards before their softplus."""
    width = head.gaps.shape[1]
    score = grammar = meaning = point = splat(0.0)
    for lane in range(0, width, LANES):
        hidden = load(ends, 2 * i * width + lane) + load(ends, (2 * j + 1) * width + lane)
        hidden = maximum(hidden + load(head.gaps, min(j - i, GAPS - 1) * width + lane), splat(0.0))
        score = fma(hidden, load(head.outputs, lane), score)
        grammar = fma(hidden, load(head.outputs, width + lane), grammar)
        meaning = fma(hidden, load(head.outputs, 2 * width + lane), meaning)
        point = fma(hidden, load(head.outputs, 3 * width + lane), point)
    bias = head.biases
    return total(score) + bias[0], total(grammar) + bias[1], total(meaning) + bias[2], total(point) + bias[3]


@kernel
def add_arcs(
    lattice: Lattice, head: Head, vectors: Vectors, fault_cost: float, point_cost: float, room: np.ndarray
) -> None:
    """Add its score, less the cost of its hazards, to each arc that is allowed.

    `room` is zeros: [3, the longest sentence + LANES].
    """
    stride = room.shape[1]
    for sentence in range(len(lattice.first)):
        size, origin = lattice.end[sentence] - lattice.first[sentence] + 2, vectors.origins[sentence]
        for j in range(1, size):
            row, keep, nearest = lattice.offset[sentence] + j * size, vectors.keep[origin + j], j
            lattice.arcs[row + j - 1] += keep
            for i in range(j - 2, -1, -1):
                if lattice.arcs[row + i] != NEVER:
                    score, room[0, i], room[1, i], room[2, i] = _cut(head, vectors.ends, origin + i, origin + j)
                    lattice.arcs[row + i] += keep + score
                    nearest = i
            for i in range(nearest, j - 1, LANES):
                hazard = softplus(load(room, i)) + softplus(load(room, stride + i))
                cost = fma(hazard, splat(fault_cost), softplus(load(room, 2 * stride + i)) * splat(point_cost))
                store(room, i, hazard)
                store(room, stride + i, cost)
            for i in range(nearest, j - 1):
                lattice.hazards[row + i] = room[0, i]
                lattice.arcs[row + i] -= room[1, i]


@kernel
def find_doubts(
    head: Head, vectors: Vectors, first: np.ndarray, end: np.ndarray, kept: np.ndarray, doubts: np.ndarray
) -> None:
    """Fill a DOUBT, which starts as zeros, for each sentence's path."""
    for sentence in range(len(first)):
        doubt, i, shift = doubts[sentence], first[sentence] - 1, vectors.origins[sentence] + 1 - first[sentence]
        for j in range(first[sentence], end[sentence] + 1):
            if j < end[sentence] and not kept[j]:
                continue
            if j > i + 1:
                _, grammar, meaning, _ = _cut(head, vectors.ends, shift + i, shift + j)
                grammar, meaning = np.logaddexp(0.0, grammar), np.logaddexp(0.0, meaning)
                doubt.hazard += grammar + meaning
                if grammar + meaning > doubt.worst:
                    doubt.worst, doubt.first, doubt.end, doubt.grammar = grammar + meaning, i + 1, j, grammar
            i = j
