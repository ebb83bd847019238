"""Counting n-grams by sorting.

A table of order n has uint32 rows: n words, the adjusted count and the raw count. Its rows are in *context order*:
sorted by the word before the last, then by the word before that, and so on. The rows of one context are a *group*,
and stay in the order in which they first occurred. An n-gram that would reach back past the start of its sentence
is *padded* with more `START`s.

Running text and tables are sorted and summed by the same kernels. Both are a flat array with some *places* in it,
each the last word of an n-gram.
"""

import numpy as np

from native.jit import kernel
from native.ngram.bits import prefetch
from native.ngram.words import END, START

# What a flat array holds: running text, rows of the order being counted, or rows of the next higher order.
TEXT, ROWS, LONGER_ROWS = range(3)

_AHEAD = 24


@kernel
def pad_sentences(ids: np.ndarray, order: int, flat: np.ndarray, places: np.ndarray) -> None:
    """Copy text, with a full context of `START`s after each `END`, and note where each id went."""
    at = 0
    for i in range(len(ids)):
        flat[at], places[i] = ids[i], at
        at += 1
        if ids[i] == END:
            for _ in range(order - 1):
                flat[at] = START
                at += 1


@kernel
def sort_by_word(
    flat: np.ndarray, places: np.ndarray, back: int, cursors: np.ndarray, keys: np.ndarray, out: np.ndarray
) -> None:
    """A stable counting sort of places by the word `back` before each. `cursors`, one per word, starts as zeros."""
    for i in range(len(places)):
        keys[i] = flat[np.uint64(places[i] - back)]
    for key in keys:
        cursors[key] += 1
    total = 0
    for word in range(len(cursors)):
        cursors[word], total = total, total + cursors[word]
    for i in range(len(places)):
        at = cursors[keys[i]]
        out[at] = places[i]
        cursors[keys[i]] = at + 1


@kernel
def sum_ngrams(flat: np.ndarray, places: np.ndarray, source: int, row_ends: np.ndarray, rows: np.ndarray) -> int:
    """Write a row for each distinct n-gram at `places`, which are in context order, and return their number.

    `row_ends` starts as zeros, and holds for each word one more than its latest row.
    """
    order = rows.shape[1] - 2
    count = group = 0
    previous = np.int64(places[0]) - order + 1
    for i in range(len(places)):
        prefetch(flat, places[min(i + _AHEAD, len(places) - 1)] - 1)
        place = np.int64(places[i])
        first, word = place - order + 1, flat[np.uint64(place)]
        adjusted = raw = 1
        if source != TEXT:
            adjusted, raw = flat[np.uint64(place + 1)], flat[np.uint64(place + 2)]
        if source == LONGER_ROWS:  # count the words seen before the n-gram, unless none can come before it
            adjusted = raw if flat[np.uint64(first)] == START else 1
        # Written without branches, which no processor could predict: a row is always made, and kept if it is new.
        fresh, difference = np.uint64(count), 0
        for column in range(order - 1):
            rows[fresh, column] = flat[np.uint64(first + column)]
            difference |= flat[np.uint64(first + column)] ^ flat[np.uint64(previous + column)]
        rows[fresh, np.uint64(order - 1)] = word
        rows[fresh, np.uint64(order)] = rows[fresh, np.uint64(order + 1)] = 0
        group = count if difference else group
        is_new = row_ends[word] <= group
        count += is_new
        row_ends[word] = max(row_ends[word], count * is_new)
        row = np.uint64(row_ends[word] - 1)
        rows[row, np.uint64(order)] += adjusted
        rows[row, np.uint64(order + 1)] += raw
        previous = first
    return count
