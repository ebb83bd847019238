"""Additive attention with coverage: energies, softmax and context in one pass over a sentence."""

import math

import numpy as np

from native.jit import kernel
from native.layers.functions import tanh
from native.simd import LANES, fma, load, splat, store, total

Array = np.ndarray


@kernel
def attend(
    count: int,
    owners: Array,
    memory: tuple[Array, Array, Array],
    weights: Array,
    state: Array,
    columns: tuple[int, int, int],
    accumulate: bool,
    attention: Array,
) -> None:
    starts, features, outputs = memory
    query_column, coverage_column, context_column = columns
    width = features.shape[1]
    for row in range(count):
        start = starts[owners[row]]
        length = starts[owners[row] + 1] - start
        query, context = row * state.shape[1] + query_column, row * state.shape[1] + context_column

        peak = np.float32(-np.inf)
        for position in range(length):
            covered, energy = splat(state[row, coverage_column + position]), splat(0.0)
            for lane in range(0, width, LANES):
                mixed = load(features, (start + position) * width + lane) + load(state, query + lane)
                energy = fma(load(weights, lane), tanh(fma(covered, load(weights, width + lane), mixed)), energy)
            attention[row, position] = total(energy)
            peak = max(peak, attention[row, position])

        mass = np.float32(0)
        for position in range(length):
            attention[row, position] = math.exp(attention[row, position] - peak)
            mass += attention[row, position]

        for lane in range(0, width, LANES):
            store(state, context + lane, splat(0.0))
        for position in range(length):
            share = attention[row, position] = attention[row, position] / mass
            if accumulate:
                state[row, coverage_column + position] += share
            for lane in range(0, width, LANES):
                output = load(outputs, (start + position) * width + lane)
                store(state, context + lane, fma(splat(share), output, load(state, context + lane)))
