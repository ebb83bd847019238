"""64-bit keys for words and phrases, and a table from keys to small numbers."""

import numpy as np

from native.jit import kernel, step
from native.ngram.bits import prefetch

# A phrase's key is a polynomial in its syllables' keys, so it does not depend on how they are grouped into words.
BASE = np.uint64(0x9E3779B97F4A7C15)
MAX_VALUE = (1 << 24) - 2
_VALUE_MASK = np.uint64((1 << 24) - 1)


@step
def scramble(value: np.uint64) -> np.uint64:
    """A one-to-one map under which each bit depends on all the others. Saved n-gram models hold its values."""
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return value ^ (value >> np.uint64(32))


@step
def _slot(table: np.ndarray, key: np.uint64) -> np.uint64:
    """A slot holds the key's top 40 bits and the value plus one, so that a look-up touches one cache line."""
    mask = np.uint64(len(table) - 1)
    slot = key & mask
    # One test for "neither free nor this key's", so that a hit and a miss take the same branch.
    while min(table[slot] << np.uint64(40), table[slot] ^ key) > _VALUE_MASK:
        slot = (slot + np.uint64(1)) & mask
    return slot


@step
def find(table: np.ndarray, key: np.uint64) -> np.int64:
    """The key's value, or -1."""
    return np.int64(table[_slot(table, key)] & _VALUE_MASK) - 1


@step
def expect(table: np.ndarray, key: np.uint64) -> None:
    """Start to fetch what `find` will read."""
    prefetch(table, key & np.uint64(len(table) - 1))


@kernel
def _fill(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    for k in range(len(keys)):
        slot = _slot(table, keys[k])
        if not table[slot]:
            table[slot] = (keys[k] & ~_VALUE_MASK) | np.uint64(values[k] + 1)


@kernel
def _find_all(table: np.ndarray, keys: np.ndarray, found: np.ndarray) -> None:
    for k in range(len(keys)):
        found[k] = find(table, keys[k])


def build_table(keys: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """A table from each key to its value, by default its index. The first of equal keys wins."""
    values = np.arange(len(keys)) if values is None else np.array(values, np.int64)
    if values.max(initial=0) > MAX_VALUE:
        raise ValueError(f"a table holds values up to {MAX_VALUE}")
    table = np.zeros(1 << (3 * len(keys)).bit_length(), np.uint64)
    _fill(table, np.ascontiguousarray(keys), values)
    return table


def find_all(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    found = np.empty(len(keys), np.int32)
    _find_all(table, keys, found)
    return found
