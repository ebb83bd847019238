"""A linear-chain CRF over hashed features. One engine serves the segmenter and the tagger."""

from typing import NamedTuple

import numpy as np

from native.hashing import find
from native.jit import kernel, step
from native.simd import LANES, largest, load, maximum, splat, store
from native.text.kinds import Units

# Features look this many units to either side, and join up to LONGEST of them.
REACH = 2
LONGEST = 3
WINDOW = 2 * REACH + 1
# Added to a key: once for each unit of the n-gram, and once more for the row that any casing falls back on.
PER_UNIT = np.uint64(0xD6E8FEB86659FD93)
ANY_CASE = np.uint64(0xA0761D6478BD642F)
# The first rows: an n-gram in title case (rows 0 to 2), an integer, then a unit's distances from the two ends.
INTEGER_ROW = LONGEST
EDGE_ROWS = LONGEST + 1
FIXED_ROWS = EDGE_ROWS + (REACH + 1) ** 2
TAG_WIDTH = 2 * LANES


class Crf(NamedTuple):
    """A row holds what one n-gram adds to the WINDOW units around its last unit, for each label."""

    table: np.ndarray  # key -> row
    rows: np.ndarray  # [row, WINDOW * labels, padded to whole vectors]
    moves: np.ndarray  # [from label, to label]


@step(forceinline=True)
def _add_row(rows: np.ndarray, row: int, scores: np.ndarray, at: int) -> None:
    width = rows.shape[1]
    for lane in range(0, width, LANES):
        store(scores, at + lane, load(scores, at + lane) + load(rows, row * width + lane))


@step
def _score_labels(crf: Crf, units: Units, first: int, end: int, scores: np.ndarray) -> None:
    """scores[(REACH + k) * labels + label] gets the score of a label for unit first + k."""
    labels = len(crf.moves)
    for at in range((end - first) * labels + crf.rows.shape[1]):
        scores[at] = 0
    for last in range(first, end):
        at = (last - first) * labels
        _add_row(crf.rows, EDGE_ROWS + min(last - first, REACH) * (REACH + 1) + min(end - 1 - last, REACH), scores, at)
        if units.titled[last] > 1:
            _add_row(crf.rows, np.int64(INTEGER_ROW), scores, at)
        cased = key = np.uint64(0)
        power, titled = np.uint64(1), True
        for back in range(min(LONGEST, last - first + 1)):
            cased += units.cased[last - back] * power + PER_UNIT
            key += units.key[last - back] * power + PER_UNIT
            power *= units.power[last - back]
            row = find(crf.table, cased)
            if row < 0 and cased != key:
                row = find(crf.table, key + ANY_CASE)
            if row >= 0:
                _add_row(crf.rows, row, scores, at)
            titled &= units.titled[last - back] > 0
            if titled:
                _add_row(crf.rows, back, scores, at)


@step
def _forward(moves: np.ndarray, scores: np.ndarray, count: int) -> None:
    """Add to each label's score that of the best labelling before it."""
    labels = len(moves)
    for at in range((REACH + 1) * labels, (REACH + count) * labels, labels):
        if labels == 2:
            for label in range(2):
                scores[at + label] += max(scores[at - 2] + moves[0, label], scores[at - 1] + moves[1, label])
            continue
        low = high = splat(-np.inf)
        for label in range(TAG_WIDTH):
            score = splat(scores[np.uint64(at - TAG_WIDTH + label)])
            low = maximum(low, score + load(moves, label * TAG_WIDTH))
            high = maximum(high, score + load(moves, label * TAG_WIDTH + LANES))
        # Keeping the best at zero preserves float32's precision along a very long sentence.
        shift = splat(-largest(maximum(low, high)))
        store(scores, at, load(scores, at) + low + shift)
        store(scores, at + LANES, load(scores, at + LANES) + high + shift)


@kernel
def label(crf: Crf, units: Units, bounds: np.ndarray, scores: np.ndarray, found: np.ndarray) -> None:
    """The best labels for each sentence. `scores` is room for the longest one, plus a row."""
    labels = len(crf.moves)
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        _score_labels(crf, units, first, end, scores)
        _forward(crf.moves, scores, end - first)
        for unit in range(end - 1, first - 1, -1):
            at, best, choice = (REACH + unit - first) * labels, np.float32(-np.inf), 0
            following = found[unit + 1] if unit + 1 < end else 0
            weight = np.float32(unit + 1 < end)
            for candidate in range(labels):
                score = (
                    scores[np.uint64(at + candidate)] + weight * crf.moves[np.uint64(candidate), np.uint64(following)]
                )
                if score > best:
                    best, choice = score, candidate
            found[unit] = choice
