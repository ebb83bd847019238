"""Scoring many sentences at once."""

import numpy as np

from native.jit import kernel, step
from native.ngram.bits import prefetch, scramble
from native.ngram.query import (
    ENTRY_WIDTH,
    FIRST_ENTRY,
    FIRST_GROUP,
    GROUP,
    GROUPS,
    Tables,
    entry_backoff,
    entry_prob,
    extend_key,
    find,
    home_group,
)
from native.ngram.words import UNKNOWN

_AHEAD = 16


@step
def _raise_order(
    tables: Tables,
    order: int,
    words: np.ndarray,
    depths: np.ndarray,
    keys: np.ndarray,
    probs: np.ndarray,
    backoffs: np.ndarray,
) -> None:
    """Turn each word's key, probability and back-off at the order below into those at `order`."""
    row = order - 2
    first_group, groups = tables.layout[row, FIRST_GROUP], tables.layout[row, GROUPS]
    first_entry, width = tables.layout[row, FIRST_ENTRY], tables.layout[row, ENTRY_WIDTH]
    for i in range(order - 1, len(words)):
        keys[i] = extend_key(keys[i], words[i - order + 1])
    for i in range(len(words) - 1, 0, -1):  # backwards, so that the word before still has its lower back-off
        group = home_group(scramble(keys[max(i - _AHEAD, 0)]), groups)
        prefetch(tables.tags, first_group + group)
        prefetch(tables.entries, first_entry + group * GROUP * width)
        prefetch(tables.entries, first_entry + (group + 1) * GROUP * width - 1)
        if depths[i] < order:
            continue
        entry = find(tables, order, scramble(keys[i]))
        if entry < 0:
            probs[i] += backoffs[i - 1]
            backoffs[i] = 0
        else:
            probs[i] = entry_prob(tables.entries, entry)
            if width > 2:
                backoffs[i] = entry_backoff(tables.entries, entry)


@kernel
def score_sentences(
    tables: Tables,
    ids: np.ndarray,
    ends: np.ndarray,
    start_id: int,
    end_id: int,
    totals: np.ndarray,
    unknown: np.ndarray,
) -> None:
    """Write the log10 probability of each sentence, `ids[ends[i - 1]:ends[i]]`, between its two markers, and the
    number of its unknown words.

    This gives the sums of `log_prob`, but takes all words through one order at a time: each then needs one lookup
    per order, and its place in memory is known in time to fetch it.
    """
    size = len(ids) + 2 * len(ends)
    words, depths, keys = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.uint64)
    probs, backoffs = np.empty(size, np.float32), np.empty(size, np.float32)
    at = first = 0
    for end in ends:
        for i in range(first - 1, end + 1):
            word = start_id if i < first else end_id if i == end else ids[i]
            words[at], keys[at], depths[at] = word, word, i - first + 2
            probs[at], backoffs[at] = tables.unigrams[word, 0], tables.unigrams[word, 1]
            at += 1
        first = end
    for order in range(2, len(tables.layout) + 2):
        _raise_order(tables, order, words, depths, keys, probs, backoffs)
    at = 0
    for sentence in range(len(ends)):
        stop = ends[sentence] + 2 * sentence + 2
        total, missing = 0.0, 0
        for i in range(at + 1, stop):
            total += probs[i]
            missing += words[i] == UNKNOWN
        totals[sentence], unknown[sentence] = total, missing
        at = stop
