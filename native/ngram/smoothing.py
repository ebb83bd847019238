"""Interpolated modified Kneser-Ney over the tables of `counting` (Heafield et al. 2013, section 3).

An n-gram is pruned if its raw count is at most `threshold`, or if it has a word that `allowed` leaves out. An empty
`allowed` leaves none out.
"""

import numpy as np

from native.jit import kernel, step
from native.ngram.words import END, START, UNKNOWN

# Discounts depend on how many n-grams have each adjusted count below this.
MANY = 5


@step(forceinline=True)
def _is_padded(rows: np.ndarray, row: np.uint64) -> bool:
    return rows.shape[1] > 3 and rows[row, 1] == START


@step(forceinline=True)
def _is_kept(rows: np.ndarray, row: np.uint64, threshold: int, allowed: np.ndarray) -> bool:
    order = rows.shape[1] - 2
    kept = rows[row, np.uint64(order + 1)] > threshold
    if len(allowed):
        for column in range(order):
            kept &= allowed[rows[row, column]]
    return kept or (order == 1 and rows[row, 0] <= END)


@step(forceinline=True)
def _group_end(rows: np.ndarray, start: int) -> int:
    for row in range(start + 1, len(rows)):
        difference = 0
        for column in range(rows.shape[1] - 3):
            difference |= rows[np.uint64(row), column] ^ rows[np.uint64(start), column]
        if difference:
            return row
    return len(rows)


@kernel
def tally(rows: np.ndarray, threshold: int, allowed: np.ndarray, word: int, tallies: np.ndarray) -> tuple[int, int]:
    """Add to `tallies` the n-grams with each adjusted count, up to `MANY`.

    Returns the number that pruning keeps, and the last row that ends with `word` (-1 if none does).
    """
    order = rows.shape[1] - 2
    kept, last = 0, -1
    for row in range(len(rows)):
        if rows[row, np.uint64(order - 1)] == word:
            last = row
        if not _is_padded(rows, row):
            tallies[min(rows[row, np.uint64(order)], np.uint32(MANY))] += 1
            kept += _is_kept(rows, row, threshold, allowed)
    return kept, last


@kernel
def interpolate(
    rows: np.ndarray,
    shorter: np.ndarray,
    shorter_probs: np.ndarray,
    discounts: np.ndarray,
    threshold: int,
    allowed: np.ndarray,
    lower: np.ndarray,
    probs: np.ndarray,
    weights: np.ndarray,
    groups_by_word: np.ndarray,
) -> int:
    """Write the probability of each row of some whole groups, or zero if it is padded or pruned.

    `shorter` holds the groups of the order below that these back off to. `lower` is scratch space for one of them,
    by word; for unigrams it is the uniform distribution. Each unpadded group's back-off weight goes to `weights`,
    and is counted in `groups_by_word` under the last word of its context, less that of the first group. Returns the
    number of weights.
    """
    order = rows.shape[1] - 2
    last, count = np.uint64(order - 1), np.uint64(order)
    start = previous = shorter_start = groups = 0
    while start < len(rows):
        stop, first = _group_end(rows, start), np.uint64(start)
        difference = 0
        for column in range(1, order - 1):
            difference |= rows[first, np.uint64(column)] ^ rows[np.uint64(previous), np.uint64(column)]
        if order > 1 and (start == 0 or difference):
            shorter_stop = _group_end(shorter, shorter_start)
            for row in range(np.uint64(shorter_start), np.uint64(shorter_stop)):
                lower[shorter[row, np.uint64(order - 2)]] = shorter_probs[row]
            shorter_start = shorter_stop
        if _is_padded(rows, first):
            for row in range(first, np.uint64(stop)):
                probs[row] = 0
        else:
            total, freed = 0, 0.0
            for row in range(first, np.uint64(stop)):
                adjusted = rows[row, count]
                total += adjusted
                freed += discounts[min(adjusted, np.uint32(3))] if _is_kept(rows, row, threshold, allowed) else adjusted
            scale = 1.0 / total
            for row in range(first, np.uint64(stop)):
                adjusted = rows[row, count]
                mass = adjusted - discounts[min(adjusted, np.uint32(3))] + freed * lower[rows[row, last]]
                probs[row] = mass * scale * _is_kept(rows, row, threshold, allowed)
            weights[np.uint64(groups)] = freed * scale
            groups += 1
            if order > 1:
                groups_by_word[np.uint64(rows[first, np.uint64(order - 2)] - rows[0, order - 2])] += 1
        previous, start = start, stop
    return groups


@kernel
def fetch_backoffs(rows: np.ndarray, cursors: np.ndarray, weights: np.ndarray, backoffs: np.ndarray) -> None:
    """Give each row the weight that it has as a context in the order above, if that lies within `weights`.

    The rows that end with one word come in the same order as the contexts that end with it, so a cursor for each
    word finds them with no search.
    """
    last = np.uint64(rows.shape[1] - 3)
    for row in range(len(rows)):
        word = rows[row, last]
        if word != END and word != UNKNOWN and not _is_padded(rows, row):
            at = np.uint64(cursors[word])
            cursors[word] += 1
            if at < np.uint64(len(weights)):
                backoffs[row] = weights[at]
