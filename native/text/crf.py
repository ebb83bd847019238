"""A linear-chain CRF over hashed features. One engine serves the segmenter and the tagger."""

from typing import NamedTuple

import numpy as np

from native.hashing import expect, find
from native.jit import kernel, step
from native.ngram.bits import lowest_bit, prefetch
from native.pointers import pointer, pointers
from native.simd import LANES, largest, load, maximum, splat, store
from native.text.kinds import Units

# Features look this many units to either side, and join up to LONGEST of them.
REACH = 2
LONGEST = 3
WINDOW = 2 * REACH + 1
# Added to a key: once for each unit of the n-gram, and once more for the row that any casing falls back on.
PER_UNIT = np.uint64(0xD6E8FEB86659FD93)
ANY_CASE = np.uint64(0xA0761D6478BD642F)
# The first rows: zeros, an n-gram in title case (by its length), an integer, then a unit's distances from the two ends.
INTEGER_ROW = LONGEST + 1
EDGE_ROWS = LONGEST + 2
FIXED_ROWS = EDGE_ROWS + (REACH + 1) ** 2
PICKS = 2 * LONGEST + 2  # rows for each unit: two for each n-gram that ends there, the edges' and the integer's
TAG_WIDTH = 2 * LANES


class Crf(NamedTuple):
    """A row holds what one n-gram adds to the WINDOW units around its last unit, for each label."""

    table: np.ndarray  # key -> row
    rows: np.ndarray  # [row, WINDOW * labels, padded to whole vectors]
    arrivals: np.ndarray  # [to label, from label]
    moves: np.ndarray  # [from label, to label]


@step
def _pick_rows(crf: Crf, units: Units, first: int, end: int, picks: np.ndarray) -> None:
    """The table and the rows outgrow the processor's cache, so each is asked for a pass before it is read."""
    table, width = crf.table, crf.rows.shape[1]
    for fetched in range(2):
        for last in range(first, end):
            at = (last - first) * PICKS
            picks[at] = EDGE_ROWS + min(last - first, REACH) * (REACH + 1) + min(end - 1 - last, REACH)
            picks[at + 1] = INTEGER_ROW * (units.titled[last] > 1)
            cased = key = np.uint64(0)
            power, titled = np.uint64(1), True
            for back in range(LONGEST):
                row = titled_row = 0
                if last - back >= first:
                    cased += units.cased[last - back] * power + PER_UNIT
                    key += units.key[last - back] * power + PER_UNIT
                    power *= units.power[last - back]
                    titled &= units.titled[last - back] > 0
                    if fetched:
                        row, titled_row = find(table, cased), (back + 1) * titled
                        if cased != key and row < 0:
                            row = find(table, key + ANY_CASE)
                        row = max(row, 0)
                        for lane in range(0, width, LANES):
                            prefetch(crf.rows, row * width + lane)
                    else:
                        expect(table, cased)
                picks[at + 2 * back + 2], picks[at + 2 * back + 3] = row, titled_row


@step
def _score_labels(rows: np.ndarray, picks: np.ndarray, count: int, labels: int, scores: np.ndarray) -> None:
    """scores[(REACH + k) * labels + label] gets the score of a label for unit k."""
    width = rows.shape[1]
    for at in range(count * labels + width):
        pointer(scores)[at] = 0
    for unit in range(count):
        for lane in range(0, width, LANES):
            total = load(scores, unit * labels + lane)
            for pick in range(PICKS):
                total = total + load(rows, picks[unit * PICKS + pick] * width + lane)
            store(scores, unit * labels + lane, total)


@step
def _best_of_two(moves: np.ndarray, scores: np.ndarray, count: int, found: np.ndarray, first: int) -> None:
    """Viterbi for the segmenter's two labels."""
    zero, one = scores[2 * REACH], scores[2 * REACH + 1]
    for at in range(2 * REACH + 2, 2 * (REACH + count), 2):
        to_zero, to_one = max(zero + moves[0], one + moves[2]), max(zero + moves[1], one + moves[3])
        scores[at] = zero = scores[at] + to_zero
        scores[at + 1] = one = scores[at + 1] + to_one
    found[first + count - 1] = choice = np.int64(one > zero)
    for unit in range(count - 2, -1, -1):
        at = 2 * (REACH + unit)
        found[first + unit] = choice = np.int64(scores[at + 1] + moves[2 + choice] > scores[at] + moves[choice])


@step
def _best_tags(crf: Crf, scores: np.ndarray, count: int, found: np.ndarray, first: int) -> None:
    """Viterbi for TAG_WIDTH labels."""
    each = pointer(scores)
    for at in range((REACH + 1) * TAG_WIDTH, (REACH + count) * TAG_WIDTH, TAG_WIDTH):
        low = high = splat(-np.inf)
        for label in range(0, TAG_WIDTH, 2):  # in pairs, which halves the chain of maxima
            even, odd = splat(each[at - TAG_WIDTH + label]), splat(each[at - TAG_WIDTH + label + 1])
            row = label * TAG_WIDTH
            low = maximum(low, maximum(even + load(crf.moves, row), odd + load(crf.moves, row + 2 * LANES)))
            high = maximum(high, maximum(even + load(crf.moves, row + LANES), odd + load(crf.moves, row + 3 * LANES)))
        # Keeping the best at zero preserves float32's precision along a very long sentence.
        shift = splat(-largest(maximum(low, high)))
        store(scores, at, load(scores, at) + low + shift)
        store(scores, at + LANES, load(scores, at + LANES) + high + shift)
    low = high = splat(0)
    for unit in range(count - 1, -1, -1):
        at = (REACH + unit) * TAG_WIDTH
        low, high = low + load(scores, at), high + load(scores, at + LANES)
        store(scores, at, low)
        store(scores, at + LANES, high)
        best, marks = largest(maximum(low, high)), 0
        for label in range(TAG_WIDTH):
            marks |= (each[at + label] == best) << label
        found[first + unit] = choice = lowest_bit(marks)
        low, high = load(crf.arrivals, choice * TAG_WIDTH), load(crf.arrivals, choice * TAG_WIDTH + LANES)


@kernel
def label(crf: Crf, units: Units, bounds: np.ndarray, picks: np.ndarray, scores: np.ndarray, found: np.ndarray) -> None:
    """The best labels for each sentence. `picks` is room for the longest one, and `scores` for that plus a row."""
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        _pick_rows(crf, pointers(units), first, end, pointer(picks))
        _score_labels(crf.rows, pointer(picks), end - first, len(crf.moves), scores)
        if len(crf.moves) == TAG_WIDTH:
            _best_tags(crf, scores, end - first, pointer(found), first)
        else:
            _best_of_two(pointer(crf.moves), pointer(scores), end - first, pointer(found), first)
