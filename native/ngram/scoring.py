"""Looking up many n-grams, and scoring many sentences, at once."""

import numpy as np

from native.hashing import scramble
from native.jit import kernel, step
from native.ngram.bits import SPAN, choose, lowest_bit, marks_between, prefetch
from native.ngram.query import (
    ENTRY_WIDTH,
    FIRST_ENTRY,
    FIRST_GROUP,
    GROUP,
    GROUPS,
    Tables,
    extend_key,
    find,
    home_group,
    tag_of,
)
from native.ngram.words import UNKNOWN
from native.pointers import pointer

_AHEAD = 64  # look-ups between asking for memory and reading it
_MISSING, _UNSURE = -1, -2


@step
def _find_each(
    tables: Tables, order: int, keys: np.ndarray, count: int, entries: np.ndarray, weights: np.ndarray
) -> None:
    """`find` for the first keys, which it scrambles. `weights` gets two for each, which mean nothing for a miss.

    Three look-ups are under way at once, each a stage on, so that none waits for memory. Most are settled by the first
    tag that matches or is free, without a branch for the processor to guess wrongly.
    """
    row = order - 2
    first_slot, groups = tables.layout[row, FIRST_GROUP] * GROUP, tables.layout[row, GROUPS]
    first_entry, width = tables.layout[row, FIRST_ENTRY], tables.layout[row, ENTRY_WIDTH]
    tags, stored = tables.tags.view(np.uint8), pointer(tables.entries)
    hashes, found, pairs = pointer(keys), pointer(entries), pointer(weights)
    for i in range(count):
        hashes[i] = scramble(hashes[i])
        found[i] = home_group(hashes[i], groups) * GROUP
    for lead in range(count + 2 * _AHEAD):
        if lead < count:
            prefetch(tags, first_slot + found[lead])
            prefetch(tags, first_slot + found[lead] + SPAN - 1)
        i = lead - _AHEAD
        if 0 <= i < count:
            slot, tag, entry = found[i], tag_of(hashes[i]), np.int64(_UNSURE)
            if slot + SPAN <= groups * GROUP:
                match = lowest_bit(marks_between(tags, first_slot + slot, tag, tag))
                free = lowest_bit(marks_between(tags, first_slot + slot, 0, 0))
                entry = choose(match < free, first_entry + (slot + match) * width, entry + (free < SPAN))
            found[i] = entry
            prefetch(tables.entries, max(entry, 0))
            prefetch(tables.entries, max(entry, 0) + width - 1)
        i -= _AHEAD
        if i >= 0:
            entry = found[i]
            if choose(entry >= 0, np.int64(stored[max(entry, 0)] ^ np.uint32(hashes[i])), entry - _MISSING):
                found[i] = entry = find(tables, order, hashes[i])
            entry = max(entry, np.int64(0))
            pairs[2 * i] = np.uint32(stored[entry + 1]).view(np.float32)
            pairs[2 * i + 1] = np.uint32(stored[entry + width - 1]).view(np.float32)


@kernel
def first_missing(tables: Tables, order: int, keys: np.ndarray) -> int:
    """The index of the first key that the tables lack, or -1. The keys are overwritten."""
    entries = np.empty(len(keys), np.int64)
    _find_each(tables, order, keys, len(keys), entries, np.empty(2 * len(keys), np.float32))
    for i in range(len(keys)):
        if entries[i] < 0:
            return i
    return -1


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
    """Write the log10 probability of each sentence, `ids[ends[i - 1]:ends[i]]`, and its number of unknown words.

    This gives the sums of `log_prob`, but takes all words through one order at a time. An n-gram is then looked up
    only if its context has just been found, and its place in memory is known in time to fetch it.
    """
    size = len(ids) + 2 * len(ends)
    words, keys, probs = np.empty(size, np.int32), np.empty(size, np.uint64), np.empty(size, np.float32)
    continues = np.empty(size, np.bool_)
    # For the words whose context is in the model: their places, and what missing at the next order would cost.
    places, backoffs = np.empty(size, np.uint32), np.empty(size, np.float32)
    asked, entries, weights = np.empty(size, np.uint64), np.empty(size, np.int64), np.empty(2 * size, np.float32)

    at = waiting = np.uint64(0)
    first, one = 0, np.uint64(1)  # unsigned indices are not tested for a sign
    for end in ends:
        for i in range(first - 1, end + 1):
            word = np.uint32(start_id if i < first else end_id if i == end else ids[np.uint64(i)])
            words[at], keys[at], probs[at], continues[at] = word, word, tables.unigrams[word, 0], i < end
            at += one
            places[waiting], backoffs[waiting] = at, tables.unigrams[word, 1]
            waiting += np.uint64(i < end)
        first = end

    for order in range(2, len(tables.layout) + 2):
        for i in range(order - 1, size):
            keys[np.uint64(i)] = extend_key(keys[np.uint64(i)], words[np.uint64(i - order + 1)])
        count, waiting = np.int64(waiting), np.uint64(0)
        for i in range(count):
            asked[i] = keys[places[i]]
        _find_each(tables, order, asked, count, entries, weights)
        for i in range(count):
            place, found = places[i], entries[i] >= 0
            probs[place] = choose(found, weights[2 * i], probs[place] + backoffs[i])
            places[waiting], backoffs[waiting] = place + 1, weights[2 * i + 1]
            waiting += np.uint64(found & continues[place])

    first = 0
    for sentence in range(len(ends)):
        stop = ends[sentence] + 2 * sentence + 2
        total, missing = 0.0, 0
        for i in range(first + 1, stop):
            total += probs[np.uint64(i)]
            missing += words[np.uint64(i)] == UNKNOWN
        totals[sentence], unknown[sentence] = total, missing
        first = stop
