"""Putting n-grams into the tables that `query` reads."""

import numpy as np

from native.hashing import scramble
from native.jit import kernel
from native.ngram.bits import bytes_below, first_marked, prefetch
from native.ngram.query import (
    ENTRY_WIDTH,
    FIRST_ENTRY,
    FIRST_GROUP,
    GROUP,
    GROUPS,
    Tables,
    extend_key,
    home_group,
    tag_of,
)

_AHEAD = 16


@kernel
def extend_keys(keys: np.ndarray, earlier_words: np.ndarray) -> None:
    for i in range(len(keys)):
        keys[i] = extend_key(keys[i], earlier_words[i])


@kernel
def insert(tables: Tables, order: int, keys: np.ndarray, probs: np.ndarray, backoffs: np.ndarray) -> None:
    """Add n-grams of one order, for which the table must have room. The highest order's `backoffs` are not read."""
    row = order - 2
    first_group, groups = tables.layout[row, FIRST_GROUP], tables.layout[row, GROUPS]
    first_entry, width = tables.layout[row, FIRST_ENTRY], tables.layout[row, ENTRY_WIDTH]
    for i in range(len(keys)):
        if i + _AHEAD < len(keys):
            group = home_group(scramble(keys[i + _AHEAD]), groups)
            prefetch(tables.tags, first_group + group)
            prefetch(tables.entries, first_entry + group * GROUP * width)
            prefetch(tables.entries, first_entry + (group + 1) * GROUP * width - 1)
        hashed = scramble(keys[i])
        group = home_group(hashed, groups)
        while tables.tags[first_group + group] >> np.uint64(56):
            group = group + 1 if group + 1 < groups else 0
        slot = first_marked(bytes_below(tables.tags[first_group + group], 1))
        tables.tags[first_group + group] |= tag_of(hashed) << np.uint64(8 * slot)
        entry = first_entry + (group * GROUP + slot) * width
        tables.entries[entry] = np.uint32(hashed)
        tables.entries[entry + 1] = np.float32(probs[i]).view(np.uint32)
        if width > 2:
            tables.entries[entry + 2] = np.float32(backoffs[i]).view(np.uint32)
