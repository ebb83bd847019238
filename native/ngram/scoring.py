"""Looking up many n-grams, and scoring many sentences, at once."""

import numpy as np

from native.hashing import scramble
from native.jit import kernel, step
from native.ngram.bits import EACH_BYTE, bytes_below, choose, first_marked, prefetch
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
    tag_of,
)
from native.ngram.words import UNKNOWN

_BURST = 128
_MISSING, _UNSURE = -1, -2


@step
def _find_each(tables: Tables, order: int, hashes: np.ndarray, entries: np.ndarray, count: int) -> None:
    """`find` for the first hashes, in bursts whose memory is fetched together.

    Most are settled by the first matching tag of two groups, without a branch for the processor to guess wrongly.
    """
    row = order - 2
    first_group, groups = tables.layout[row, FIRST_GROUP], tables.layout[row, GROUPS]
    first_entry, width = tables.layout[row, FIRST_ENTRY], tables.layout[row, ENTRY_WIDTH]
    for start in range(0, count, _BURST):
        burst = range(np.uint64(start), np.uint64(min(start + _BURST, count)))
        for i in burst:
            prefetch(tables.tags, first_group + home_group(hashes[i], groups))
        for i in burst:
            group, wanted = home_group(hashes[i], groups), tag_of(hashes[i]) * EACH_BYTE
            tags = tables.tags[np.uint64(first_group + group)]
            group += (bytes_below(tags ^ wanted, 1) == 0) & (tags >> np.uint64(56) != 0) & (group + 1 < groups)
            tags = tables.tags[np.uint64(first_group + group)]
            slot = first_marked(bytes_below(tags ^ wanted, 1))
            unmatched = choose(tags >> np.uint64(56) != 0, _UNSURE, _MISSING)
            entries[i] = choose(slot < GROUP, first_entry + (group * GROUP + slot) * width, unmatched)
            prefetch(tables.entries, max(entries[i], 0))
        for i in burst:
            wrong = (entries[i] >= 0) & (tables.entries[np.uint64(max(entries[i], 0))] != np.uint32(hashes[i]))
            if wrong | (entries[i] == _UNSURE):
                entries[i] = find(tables, order, hashes[i])


@kernel
def first_missing(tables: Tables, order: int, keys: np.ndarray) -> int:
    """The index of the first key that the tables lack, or -1."""
    hashes, entries = np.empty_like(keys), np.empty(len(keys), np.int64)
    for i in range(len(keys)):
        hashes[i] = scramble(keys[i])
    _find_each(tables, order, hashes, entries, len(keys))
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
    hashes, entries = np.empty(size, np.uint64), np.empty(size, np.int64)

    at = first = waiting = 0
    for end in ends:
        for i in range(first - 1, end + 1):
            word = start_id if i < first else end_id if i == end else ids[i]
            words[at], keys[at], probs[at], continues[at] = word, word, tables.unigrams[word, 0], i < end
            at += 1
            places[waiting], backoffs[waiting] = at, tables.unigrams[word, 1]
            waiting += i < end
        first = end

    top = len(tables.layout) + 1
    for order in range(2, top + 1):
        for i in range(order - 1, size):
            keys[np.uint64(i)] = extend_key(keys[np.uint64(i)], words[np.uint64(i - order + 1)])
        for i in range(waiting):
            hashes[i] = scramble(keys[places[i]])
        _find_each(tables, order, hashes, entries, waiting)
        asked, waiting = waiting, 0
        for i in range(asked):
            place, found, entry = places[i], entries[i] >= 0, max(entries[i], 0)
            probs[place] = choose(found, entry_prob(tables.entries, entry), probs[place] + backoffs[i])
            if order < top:
                places[waiting], backoffs[waiting] = place + 1, entry_backoff(tables.entries, entry)
                waiting += found & continues[place]

    at = 0
    for sentence in range(len(ends)):
        stop = ends[sentence] + 2 * sentence + 2
        total, missing = 0.0, 0
        for i in range(at + 1, stop):
            total += probs[i]
            missing += words[i] == UNKNOWN
        totals[sentence], unknown[sentence] = total, missing
        at = stop
