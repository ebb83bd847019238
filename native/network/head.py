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
_NO_GAP = GAPS + LANES  # the column for a gap of 0, with a whole vector of the longest gap before the others
_GAP_COLUMNS = _NO_GAP + LANES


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
    """The hazards of grammar and of meaning in the cut between two rows, before their softplus."""
    width = head.gaps.shape[1]
    grammar = meaning = splat(0.0)
    for lane in range(0, width, LANES):
        hidden = load(ends, 2 * i * width + lane) + load(ends, (2 * j + 1) * width + lane)
        hidden = maximum(hidden + load(head.gaps, min(j - i, GAPS - 1) * width + lane), splat(0.0))
        grammar = fma(hidden, load(head.outputs, width + lane), grammar)
        meaning = fma(hidden, load(head.outputs, 2 * width + lane), meaning)
    return total(grammar) + head.biases[1], total(meaning) + head.biases[2]


@step(forceinline=True)
def _cuts(head: Head, ends: np.ndarray, to: int, turned: np.ndarray, i: int, gap: int) -> tuple:
    """The scores and hazards of the cuts to a row from sixteen places. `turned` has a column for each of those."""
    width, outputs, biases = head.gaps.shape[1], head.outputs, head.biases
    score, grammar, meaning, point = splat(biases[0]), splat(biases[1]), splat(biases[2]), splat(biases[3])
    for unit in range(width):
        hidden = load(turned, unit * turned.shape[1] + i) + splat(ends[to, width + unit])
        hidden = maximum(hidden + load(turned, unit * turned.shape[1] + gap), splat(0.0))
        score, grammar = fma(hidden, splat(outputs[0, unit]), score), fma(hidden, splat(outputs[1, unit]), grammar)
        meaning, point = fma(hidden, splat(outputs[2, unit]), meaning), fma(hidden, splat(outputs[3, unit]), point)
    return score, softplus(grammar) + softplus(meaning), softplus(point)


@kernel(_nrt=False)
def _add_arcs(
    lattice: Lattice, head: Head, vectors: Vectors, costs: tuple, turned: np.ndarray, room: np.ndarray
) -> None:
    """The columns of `turned` are the vectors of the gaps, longest first, and then those of a sentence's rows."""
    for column in range(_GAP_COLUMNS):
        for unit in range(len(turned)):
            turned[unit, column] = head.gaps[min(max(_NO_GAP - column, 0), GAPS - 1), unit]
    for sentence in range(len(lattice.first)):
        size, origin = lattice.end[sentence] - lattice.first[sentence] + 2, vectors.origins[sentence]
        for i in range(size):
            for unit in range(len(turned)):
                turned[unit, _GAP_COLUMNS + i] = vectors.ends[origin + i, unit]
        for j in range(1, size):
            row, keep, nearest = lattice.offset[sentence] + j * size, vectors.keep[origin + j], 0
            lattice.arcs[row + j - 1] += keep
            while nearest < j - 1 and lattice.arcs[row + nearest] == NEVER:
                nearest += 1
            for i in range(nearest, j - 1, LANES):
                gap = max(_NO_GAP - (j - i), 0)
                score, hazard, point = _cuts(head, vectors.ends, origin + j, turned, _GAP_COLUMNS + i, gap)
                store(room, i, fma(hazard, splat(-costs[0]), fma(point, splat(-costs[1]), score + splat(keep))))
                store(room, room.shape[1] + i, hazard)
            for i in range(nearest, j - 1):
                lattice.arcs[row + i] += room[0, i]
                lattice.hazards[row + i] = room[1, i]


def add_arcs(lattice: Lattice, head: Head, vectors: Vectors, fault_cost: float, point_cost: float) -> None:
    """Add its score, less the cost of its hazards, to each arc that is allowed."""
    longest = (lattice.end - lattice.first).max(initial=0) + 2 + LANES
    turned = np.zeros((head.gaps.shape[1], _GAP_COLUMNS + longest), np.float32)
    _add_arcs(
        lattice, head, vectors, (float(fault_cost), float(point_cost)), turned, np.empty((2, longest), np.float32)
    )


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
                grammar, meaning = _cut(head, vectors.ends, shift + i, shift + j)
                grammar, meaning = np.logaddexp(0.0, grammar), np.logaddexp(0.0, meaning)
                doubt.hazard += grammar + meaning
                if grammar + meaning > doubt.worst:
                    doubt.worst, doubt.first, doubt.end, doubt.grammar = grammar + meaning, i + 1, j, grammar
            i = j
