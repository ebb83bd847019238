"""The projection onto the vocabulary, with its softmax total and its best words, without storing the logits.

The sweep over all words multiplies 16-bit integers, at twice the rate of float32 and with a logit's error near
1e-4 of the logits' spread. It only finds the leading words and sums the rest, whose errors average out.
Every word that the search may choose then gets its logit in float32.
"""

import math

import numpy as np

from native.jit import kernel, step
from native.layers.dense import Window, flat
from native.layers.functions import exp
from native.layers.tile import COLUMNS, ROWS, multiply_tile
from native.pointer.backend import NEVER
from native.pointer.ranking import insert_ranked
from native.simd import LANES, fma, largest, load, maximum, splat, store, total

Array = np.ndarray

# Two vectors no longer than this have a dot product that fits 32 bits, by the Cauchy-Schwarz inequality.
_LENGTH = 46_000
_LARGEST = 32_767


@step
def _quantise(values: Array, start: int, out: Array) -> np.float32:
    """Round `len(out)` values to int16, and return the size of their unit."""
    squares = peaks = splat(1e-30)
    for lane in range(start, start + len(out), LANES):
        value = load(values, lane)
        squares, peaks = fma(value, value, squares), maximum(peaks, value * value)
    unit = np.float32(max(math.sqrt(total(squares)) / _LENGTH, math.sqrt(largest(peaks)) / _LARGEST))
    inverse = np.float32(1) / unit
    for index in range(len(out)):
        out[index] = np.int32(np.rint(values.flat[start + index] * inverse))
    return unit


@kernel
def pack(weight: Array, shortlist: int, word: Array, word_pairs: Array, panels: Array, units: Array) -> None:
    """Fill `panels` and `units`. `word` is room for one row of int16, and `word_pairs` its view as int32."""
    for index in range(shortlist):
        units[index] = _quantise(weight, index * weight.shape[1], word)
        for pair in range(len(word_pairs)):
            panels[index // COLUMNS, pair, index % COLUMNS] = word_pairs[pair]


@step
def _admit(logits: Array, first_word: int, ids: Array, values: Array) -> None:
    """Insert the logits that belong there into a sorted list of the best."""
    for lane in range(0, COLUMNS, LANES):
        if largest(load(logits, lane)) > values[-1]:
            for column in range(lane, lane + LANES):
                insert_ranked(ids, values, first_word + column, logits[column])


@kernel(_nrt=False)
def sweep(
    count: int,
    layer: tuple[Array, Array, Array],
    space: tuple[Array, Array, Array, Array, Array],
    source: Window,
    menu_width: int,
    ids: Array,
    values: Array,
) -> None:
    """Leave each row's best words after its menu, and in `sums` its exponentials relative to the very best."""
    panels, word_units, bias = layer
    inputs, input_pairs, input_units, sums, tile = space
    for row in range(count):
        input_units[row] = _quantise(source[0], flat(source, row), inputs[row])
        store(sums, row * LANES, splat(0.0))
        for column in range(menu_width, ids.shape[1]):
            ids[row, column], values[row, column] = -1, NEVER

    for panel in range(len(panels)):
        word = panel * COLUMNS
        for block in range(0, count, ROWS):
            multiply_tile(input_pairs, block, count, 0, panels[panel], tile)
            for row in range(block, min(block + ROWS, count)):
                logits, unit, peaks = tile[row - block], splat(input_units[row]), splat(NEVER)
                for lane in range(0, COLUMNS, LANES):
                    logit = fma(load(logits, lane) * unit, load(word_units, word + lane), load(bias, word + lane))
                    store(logits, lane, logit)
                    peaks = maximum(peaks, logit)
                mass = load(sums, row * LANES)
                if largest(peaks) > values[row, ids.shape[1] - 1]:
                    former_best = values[row, menu_width]
                    _admit(logits, word, ids[row, menu_width:], values[row, menu_width:])
                    if values[row, menu_width] > former_best:
                        mass = mass * exp(splat(former_best - values[row, menu_width]))
                shift, added = splat(-values[row, menu_width]), splat(0.0)
                for lane in range(0, COLUMNS, LANES):
                    added = added + exp(load(logits, lane) + shift)
                store(sums, row * LANES, mass + added)


@kernel
def rescore(
    count: int,
    weight: Array,
    bias: Array,
    sums: Array,
    source: Window,
    owners: Array,
    menus: Array,
    out: tuple[Array, Array, Array],
) -> None:
    """Give the menu and the best words their float32 logits, and put the latter in the total in place of the rough."""
    ids, values, log_totals = out
    menu_width, depth = menus.shape[1], weight.shape[1]
    for row in range(count):
        best, mass = np.float64(values[row, menu_width]), np.float64(total(load(sums, row * LANES)))
        for column in range(ids.shape[1]):
            if column < menu_width:
                ids[row, column] = menus[owners[row], column]
            word, logit = ids[row, column], NEVER
            if 0 <= word < len(weight):
                products = splat(0.0)
                for lane in range(0, depth, LANES):
                    products = fma(
                        load(weight, word * depth + lane), load(source[0], flat(source, row) + lane), products
                    )
                logit = total(products) + bias[word]
            if column >= menu_width:
                mass += math.exp(logit - best) - math.exp(values[row, column] - best)
            values[row, column] = logit
        log_totals[row] = best + math.log(mass)
