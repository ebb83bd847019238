"""Additive attention with coverage in one kernel: energies, softmax, context and the coverage update."""

import math
from typing import Any

from numba import cuda, float32, uintp

from native.cuda.geometry import SHAPES
from native.cuda.jit import kernel

TEAM, TEAMS = SHAPES["TEAM"], SHAPES["TEAMS"]
ATTENTION_THREADS = TEAM * TEAMS


@kernel
def attend(
    owners: Any,
    starts: Any,
    features: Any,
    outputs: Any,
    weights: Any,
    state: Any,
    query_column: int,
    coverage_column: int,
    context_column: int,
    accumulate: bool,
    attention: Any,
) -> None:
    """A block to a row. A sentence's rows are neighbours, so they find its features in the second-level cache.

    Unsigned indices spare the inner loops numba's test for negative ones.
    """
    parts = cuda.shared.array((TEAMS, TEAM), float32)
    row, thread = cuda.blockIdx.x, cuda.threadIdx.x
    team, member = thread // TEAM, thread % TEAM
    start = starts[owners[row]]
    shares = attention[row]
    length, width = starts[owners[row] + 1] - start, features.shape[1]

    for first in range(0, length, TEAMS):
        position = first + team
        if position < length:
            covered, energy = state[row, coverage_column + position], float32(0)
            feature, query = features[start + position], state[row, query_column:]
            for turn in range(width // TEAM):
                column = uintp(turn * TEAM + member)
                mixed = feature[column] + query[column]
                energy += weights[0, column] * math.tanh(mixed + covered * weights[1, column])
            parts[team, member] = energy
        cuda.syncthreads()
        if position < length and member == 0:
            energy = float32(0)
            for other in range(TEAM):
                energy += parts[team, other]
            shares[position] = energy
        cuda.syncthreads()

    # Sentences are short, so each thread finding these for itself is quicker than a reduction.
    peak, mass = shares[0], float32(0)
    for position in range(length):
        peak = max(peak, shares[uintp(position)])
    for position in range(length):
        mass += math.exp(shares[uintp(position)] - peak)
    cuda.syncthreads()
    for position in range(thread, length, ATTENTION_THREADS):
        share = shares[position] = math.exp(shares[position] - peak) / mass
        if accumulate:
            state[row, coverage_column + position] += share
    cuda.syncthreads()

    for column in range(thread, width, ATTENTION_THREADS):
        context = float32(0)
        for position in range(length):
            context += shares[uintp(position)] * outputs[uintp(start + position), uintp(column)]
        state[row, context_column + column] = context
