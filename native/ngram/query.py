"""Looking n-grams up.

Each order above the first is a hash table of groups of eight slots. A slot has a one-byte tag, kept apart from its
entry, so that a miss usually reads one word of a small array. An entry is 32 more bits of the hash, the log10
probability and, below the highest order, the back-off. A lookup meets the wrong entry about once in 10**11 times.
"""

from typing import NamedTuple

import numpy as np

from native.hashing import scramble
from native.jit import step
from native.ngram.bits import EACH_BYTE, bytes_below, first_marked

GROUP = 8
# The columns of `Tables.layout`.
FIRST_GROUP, GROUPS, FIRST_ENTRY, ENTRY_WIDTH = range(4)


class Tables(NamedTuple):
    unigrams: np.ndarray  # float32 (words, 2): log10 probability and back-off
    layout: np.ndarray  # int64 (order - 1, 4): a row for each order from the second
    tags: np.ndarray  # uint64: the eight tags of each group; zero marks a free slot
    entries: np.ndarray  # uint32


@step
def extend_key(key: np.uint64, earlier_word: int) -> np.uint64:
    """The key of an n-gram with one more word in front. A unigram's key is its id.

    It is the key that KenLM's probing files hold in place of the words, so that they can be converted.
    """
    return (key * np.uint64(8978948897894561157)) ^ (np.uint64(earlier_word + 1) * np.uint64(17894857484156487943))


@step
def home_group(hashed: np.uint64, groups: int) -> np.int64:
    return np.int64(((hashed >> np.uint64(32)) * np.uint64(groups)) >> np.uint64(32))


@step
def tag_of(hashed: np.uint64) -> np.uint64:
    return max((hashed >> np.uint64(32)) & np.uint64(255), np.uint64(1))


@step(inline="always")
def find(tables: Tables, order: int, hashed: np.uint64) -> int:
    """Where the entry of a scrambled key starts, or -1."""
    layout, row = tables.layout, np.uint64(order - 2)
    groups = layout[row, GROUPS]
    group = home_group(hashed, groups)
    for _ in range(groups):
        tags = tables.tags[np.uint64(layout[row, FIRST_GROUP] + group)]
        matches = bytes_below(tags ^ (tag_of(hashed) * EACH_BYTE), 1)
        while matches:
            entry = layout[row, FIRST_ENTRY] + (group * GROUP + first_marked(matches)) * layout[row, ENTRY_WIDTH]
            if tables.entries[np.uint64(entry)] == np.uint32(hashed):
                return entry
            matches &= matches - np.uint64(1)
        if tags >> np.uint64(56) == 0:  # the group never filled up, so nothing has moved on from it
            break
        group = group + 1 if group + 1 < groups else 0
    return -1


@step
def entry_prob(entries: np.ndarray, entry: int) -> np.float32:
    return np.uint32(entries[np.uint64(entry + 1)]).view(np.float32)


@step
def entry_backoff(entries: np.ndarray, entry: int) -> np.float32:
    return np.uint32(entries[np.uint64(entry + 2)]).view(np.float32)


@step(forceinline=True)
def log_prob(tables: Tables, history: np.ndarray, start: int, stop: int, word: int) -> np.float32:
    """log10 P(word | history[start:stop]), with back-off. The history is oldest first, and of any length.

    A miss does not end the search: some toolkits prune an n-gram and keep a longer one that ends with it.
    """
    prob = tables.unigrams[word, 0]
    key = context = np.uint64(word)
    for length in range(1, min(stop - start, len(tables.layout)) + 1):
        earlier = history[stop - length]
        key = extend_key(key, earlier)
        context = np.uint64(earlier) if length == 1 else extend_key(context, earlier)
        entry = find(tables, length + 1, scramble(key))
        if entry >= 0:
            prob = entry_prob(tables.entries, entry)
        elif length == 1:
            prob += tables.unigrams[earlier, 1]
        else:
            entry = find(tables, length, scramble(context))
            if entry >= 0:
                prob += entry_backoff(tables.entries, entry)
    return prob
